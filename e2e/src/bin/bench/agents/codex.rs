//! `codex app-server`: JSON-RPC on stdio. `codex app-server generate-json-schema` describes it.

use std::{env, fs, path::PathBuf};

use goalpost_e2e::*;
use tokio::process::Command;

use super::{Agent, Step, package, peer};
use crate::{
    json_rpc::{JsonRpc, Message},
    text,
};

/// Its defaults, but for asking a person and for all that would use the network.
const CONFIG: &str = r#"
model = "scripted"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
plugins = false
remote_plugin = false

[model_providers.scripted]
name = "scripted"
wire_api = "responses"
"#;

pub(super) struct Codex {
    server: JsonRpc,
    home: Setup,
}

/// The native program, without npm's wrapper and its Node.
fn command(home: &Setup) -> Command {
    let program = format!("vendor/{}-unknown-linux-musl/bin/codex", env::consts::ARCH);
    peer(Codex::installed().join(program), home)
}

async fn serve(home: &Setup) -> JsonRpc {
    let mut server = JsonRpc::start(command(home).args(["app-server", "--strict-config"]));
    server.call("initialize", json!({ "clientInfo": { "name": "bench", "version": "1" } })).await;
    server
}

impl Agent for Codex {
    fn installed() -> PathBuf {
        package("@openai/codex-{}")
    }

    fn new_home(model: &ScriptedModel) -> Setup {
        let home = Host::setup();
        let folder = home.home().join(".codex");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("config.toml"), format!("{CONFIG}base_url = \"{}\"\n", model.base_url()))
            .unwrap();
        home
    }

    fn headless(home: &Setup, prompt: &str) -> Command {
        let mut command = command(home);
        command.args(["exec", prompt]);
        command
    }

    /// It offers this model no file tools.
    fn call(step: Step) -> Reply {
        let command = match step {
            Step::Write { file, line } => format!("echo '{line}' > '{}'", file.display()),
            Step::Read { file } => format!("cat '{}'", file.display()),
            Step::Run { command } => command,
        };
        Reply::call("exec_command", json!({ "cmd": command }))
    }

    async fn start(home: Setup) -> Self {
        Self { server: serve(&home).await, home }
    }

    async fn stop(&mut self) {
        self.server.stop().await;
    }

    async fn restart(&mut self) {
        self.server = serve(&self.home).await;
    }

    fn home(&self) -> &Setup {
        &self.home
    }

    fn pid(&self) -> u32 {
        self.server.pid()
    }

    async fn create(&mut self) -> String {
        text(&self.server.call("thread/start", json!({})).await["thread"]["id"])
    }

    /// Not `thread/resume`, which would also load all that the model is sent.
    async fn open(&mut self, session: &str) -> String {
        self.server.call("thread/read", json!({ "threadId": session })).await;
        self.server.call("thread/turns/list", json!({ "threadId": session, "limit": 25 })).await.to_string()
    }

    async fn turns(&mut self, sessions: &[String], prompt: &str) -> Vec<String> {
        for session in sessions {
            let input = json!([{ "type": "text", "text": prompt }]);
            self.server.send("turn/start", json!({ "threadId": session, "input": input })).await;
        }
        let (mut accepted, mut answers) = (0, Vec::new());
        while accepted.min(answers.len()) < sessions.len() {
            match self.server.next().await {
                Message::Result(_) => accepted += 1,
                Message::Notification { method, line } if method == "turn/completed" => {
                    let turn = &serde_json::from_str::<Value>(&line).unwrap()["params"]["turn"];
                    assert_eq!(turn["status"], "completed", "{turn}");
                    answers.push(text(&turn["items"][0]["text"]));
                }
                Message::Notification { .. } => {}
            }
        }
        answers
    }

    async fn show_goal(&mut self, session: &str) -> bool {
        assert_eq!(
            self.server.call("thread/goal/get", json!({ "threadId": session })).await,
            json!({ "goal": null })
        );
        true
    }

    async fn set_goal(&mut self, session: &str, objective: &str) -> bool {
        let goal = json!({ "threadId": session, "objective": objective, "status": "paused" });
        assert_eq!(self.server.call("thread/goal/set", goal).await["goal"]["objective"], objective);
        true
    }
}
