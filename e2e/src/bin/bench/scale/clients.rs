//! The terminal, an editor and `run`, each with a host in its own process.

use std::{process::Stdio, time::Duration};

use goalpost_e2e::*;

use super::trial::{Interface, Sample, Trial};
use crate::{Driven, inputs::ending, json_rpc::JsonRpc, memory, peak_memory, timed};

const MEMORY_POLL: Duration = Duration::from_millis(2);

impl Trial {
    /// The same turn through every interface, each of which has the session open already, except `run`.
    /// Returns what ACP took to load it.
    pub async fn turn_everywhere(&mut self, feature: &'static str, start: &str) -> Sample {
        self.repeat(feature, Interface::Rpc, async |trial| trial.turn(start).await).await;
        self.repeat(feature, Interface::Tui, async |trial| {
            let prompt = trial.prompt(start);
            let turn = async |terminal: &Terminal| {
                terminal.send(&prompt);
                terminal.shows(&ending(&prompt)).await;
            };
            trial.in_terminal(turn).await.1
        })
        .await;
        let (load, turn) = self.load_and_prompt(start).await;
        self.record(feature, Interface::Acp, turn);
        self.run_turn(feature, start).await;
        load
    }

    pub async fn turn(&mut self, start: &str) -> Sample {
        let prompt = self.prompt(start);
        self.cold(async |driven: &mut Driven| {
            let answer = driven.answer(&prompt).await;
            assert!(answer.ends_with(&ending(&prompt)), "{answer:.500}");
        })
        .await
    }

    /// A slash command, once through each client. Its result must hold `expected`, and the command `then` clears the way for the next.
    pub async fn command_in_clients(
        &mut self,
        feature: &'static str,
        line: &str,
        expected: &str,
        then: Option<&str>,
    ) {
        for through in [Interface::Tui, Interface::Acp, Interface::Run] {
            self.turn("Change 3").await;
            // They push every earlier result off the terminal's screen.
            for _ in 0..3 {
                self.host.session(&self.session).prompt("/help").await;
            }
            let send = async |terminal: &Terminal| {
                assert!(!terminal.screen().contains(expected), "{line}: the screen shows its result already");
                terminal.send(line);
                terminal.shows(expected).await;
            };
            let sample = match through {
                Interface::Tui => self.in_terminal(send).await.1,
                Interface::Acp => self.in_editor(json!([{ "type": "text", "text": line }]), expected).await.1,
                _ => self.program(&["run", "--session", &self.session.clone(), line], expected).await,
            };
            self.record(feature, through, sample);
            if let Some(then) = then {
                let answer = self.host.session(&self.session).try_prompt(then).await.unwrap();
                self.session = answer["command"]["open"].as_str().unwrap_or(&self.session).into();
            }
        }
    }

    async fn run_turn(&mut self, feature: &'static str, start: &str) {
        self.repeat(feature, Interface::Run, async |trial| {
            let (prompt, session) = (trial.prompt(start), trial.session.clone());
            trial.program(&["run", "--session", &session, &prompt], &ending(&prompt)).await
        })
        .await;
    }

    /// The time from launch to the session's first screen, and that of `work`.
    pub async fn in_terminal(&mut self, work: impl AsyncFnOnce(&Terminal)) -> (Sample, Sample) {
        self.free_the_session().await;
        let mut opened = None;
        let open =
            async { opened = Some(Terminal::open(&self.host.setup, &["--session", &self.session]).await) };
        let opening = timed(open).await;
        let terminal = opened.unwrap();
        let peak = || peak_memory(terminal.pid().as_raw_pid().cast_unsigned());
        let samples = ((opening, peak()), (timed(work(&terminal)).await, peak()));
        terminal.signal(rustix::process::Signal::TERM);
        terminal.exited().await;
        samples
    }

    pub async fn editor(&mut self) -> JsonRpc {
        self.free_the_session().await;
        let mut editor = JsonRpc::start(self.host.setup.command().arg("acp"));
        editor.call("initialize", json!({ "protocolVersion": 1 })).await;
        editor
    }

    pub async fn load_and_prompt(&mut self, start: &str) -> (Sample, Sample) {
        let prompt = self.prompt(start);
        self.in_editor(json!([{ "type": "text", "text": prompt }]), &ending(&prompt)).await
    }

    /// The time of ACP's load, which replays the whole conversation, and that of a prompt.
    pub async fn in_editor(&mut self, prompt: Value, expected: &str) -> (Sample, Sample) {
        let mut editor = self.editor().await;
        let load = json!({ "sessionId": self.session, "cwd": self.host.setup.workspace(), "mcpServers": [] });
        let loading = (timed(editor.call("session/load", load)).await, peak_memory(editor.pid()));
        let (params, mut answered) = (json!({ "sessionId": self.session, "prompt": prompt }), false);
        let turn = editor.call_hearing("session/prompt", params, |line| answered |= line.contains(expected));
        let turn = (timed(turn).await, peak_memory(editor.pid()));
        assert!(answered, "the editor was not sent the answer");
        editor.stop().await;
        (loading, turn)
    }

    /// Runs the binary to its end. It must print `expected`.
    pub async fn program(&mut self, args: &[&str], expected: &str) -> Sample {
        self.free_the_session().await;
        let mut command = self.host.setup.command();
        command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut peak = 0.0;
        let time = timed(async {
            let process = command.spawn().unwrap();
            let pid = process.id().unwrap();
            let watch = async {
                loop {
                    peak = memory(pid, "VmHWM").unwrap_or(peak);
                    tokio::time::sleep(MEMORY_POLL).await;
                }
            };
            let output = tokio::select! { output = process.wait_with_output() => output.unwrap(), never = watch => never };
            let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(printed.contains(expected), "{args:?}: {printed:.2000}");
        });
        (time.await, peak)
    }

    /// A host that has just started owns no session.
    async fn free_the_session(&mut self) {
        self.host.restart().await;
    }
}
