//! The same commands and the same goal, whichever client they are typed in.

use std::process::Stdio;

use goalpost_e2e::{page::*, *};
use rustix::process::{Pid, Signal, kill_process};

use crate::{editor::Editor, *};

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Success,
    Refused(&'static str),
    Cancelled,
}

struct Case {
    line: &'static str,
    outcome: Outcome,
    says: &'static str,
    /// The `kind` of its `command/done`. `None`: nothing is logged.
    logged: Option<&'static str>,
}

const CASES: [Case; 4] = [
    Case {
        line: "/goal",
        outcome: Outcome::Success,
        says: "No goal is currently set.",
        logged: Some("success"),
    },
    Case {
        line: "/goal edit",
        outcome: Outcome::Refused("command-error"),
        says: "Nothing to change",
        logged: Some("error"),
    },
    Case {
        line: "/nope",
        outcome: Outcome::Refused("unknown-command"),
        says: "Unknown command: /nope",
        logged: None,
    },
    Case { line: "/forever", outcome: Outcome::Cancelled, says: "Cancelled.", logged: Some("error") },
];

/// A model is connected, so that a line which wrongly went to it would be seen.
async fn host() -> (ScriptedModel, Host) {
    let model = ScriptedModel::responding(|_| Reply::text("A model answered.")).await;
    let host = project(&model).probes().start().await;
    (model, host)
}

/// `enter` sends a case's line through a client, cancels it if it is to be, and checks what the client shows.
async fn check(source: &str, session: &Session, model: &ScriptedModel, mut enter: impl AsyncFnMut(&Case)) {
    for case in &CASES {
        let before = session.log().await.len();
        enter(case).await;
        let log = Log(session.idle().await.0.split_off(before));
        match case.logged {
            Some(kind) => {
                assert_eq!(log.types(), ["command/run", "command/done"], "{}", case.line);
                assert_eq!(
                    json!([log.last("command/run")["source"], log.last("command/done")["kind"]]),
                    json!([source, kind])
                );
            }
            None => assert!(log.is_empty(), "{log}"),
        }
    }
    assert!(!session.log().await.has_model_surface() && model.requests().is_empty());
}

async fn command_running(session: &Session) {
    session.until("a running command", |log| log.count("command/run") > log.count("command/done")).await;
}

#[tokio::test]
async fn the_command_cases_pass_in_the_web_page() {
    let (model, host) = host().await;
    let page = Page::open(&host).await;
    let session = only_session(&host).await;
    check("web", &session, &model, async |case| {
        page.send(case.line).await;
        if case.outcome == Outcome::Cancelled {
            page.click(STOP).await;
        }
        page.shows(if case.outcome == Outcome::Success { RESULT } else { ERROR }, case.says).await;
        if case.outcome != Outcome::Success {
            page.has_draft(case.line).await;
            page.type_into(COMPOSER, &fantoccini::key::Key::Backspace.repeat(case.line.len())).await;
        }
    })
    .await;
}

#[tokio::test]
async fn the_command_cases_pass_in_the_terminal() {
    let (model, host) = host().await;
    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    check("tui", &only_session(&host).await, &model, async |case| {
        terminal.send(case.line);
        if case.outcome == Outcome::Cancelled {
            terminal.shows("Running a command").await;
            terminal.press(&["Escape"]);
        }
        let mark = if case.outcome == Outcome::Success { " " } else { "!" };
        terminal.shows(&format!("{mark} {}", case.says)).await;
        if case.outcome != Outcome::Success {
            terminal.has_draft(case.line).await;
            terminal.press(&["C-c"]);
        }
    })
    .await;
}

#[tokio::test]
async fn the_command_cases_pass_over_acp() {
    let (model, host) = host().await;
    let mut editor = Editor::open(&host.setup, &[]).await;
    let session = host.session(&editor.session);
    check("acp", &session, &model, async |case| {
        let prompt = editor.begin_prompt(case.line).await;
        match case.outcome {
            Outcome::Success => {
                assert_eq!(editor.ending(prompt).await, "end_turn");
                assert!(editor.text("agent_message_chunk").contains(case.says));
            }
            Outcome::Refused(code) => {
                let error = editor.answer(prompt).await.unwrap_err();
                assert!(
                    error["data"]["code"] == code && error["message"].as_str().unwrap().contains(case.says),
                    "{error}"
                );
            }
            Outcome::Cancelled => {
                command_running(&session).await;
                editor.cancel().await;
                assert_eq!(editor.ending(prompt).await, "cancelled");
            }
        }
    })
    .await;
}

#[tokio::test]
async fn the_command_cases_pass_in_run() {
    let (model, host) = host().await;
    let session = host.new_session().await;
    check("run", &session, &model, async |case| {
        let mut command = host.setup.command();
        command
            .args(["run", "--session", &session.id, case.line])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let run = command.spawn().unwrap();
        if case.outcome == Outcome::Cancelled {
            command_running(&session).await;
            kill_process(Pid::from_raw(run.id().unwrap().cast_signed()).unwrap(), Signal::INT).unwrap();
        }
        let output = run.wait_with_output().await.unwrap();
        let (code, printed) =
            if case.outcome == Outcome::Success { (0, &output.stdout) } else { (1, &output.stderr) };
        assert!(
            output.status.code() == Some(code) && String::from_utf8_lossy(printed).contains(case.says),
            "{output:?}"
        );
    })
    .await;
}

#[tokio::test]
async fn a_goal_from_the_terminal_is_paused_in_the_web_page_and_resumed_over_acp() {
    let model =
        ScriptedModel::start([Reply::text("On it").then_keep_alive(), edit(), claim(), Reply::text("Done.")])
            .await;
    let host = project(&model).start().await;
    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    terminal.send("/goal --no-judge --check 'grep two count.txt' count to two");
    terminal.shows("On it").await;
    let session = only_session(&host).await;

    let page = Page::open_at(&host, &format!("/s/{}", session.id)).await;
    page.choose("Pause goal").await;
    terminal.shows("◆ Goal paused: count to two").await;
    session.idle().await;
    assert_eq!(model.requests().len(), 1);

    let mut editor = Editor::start(&host.setup, &["--attach"]).await;
    editor.load(&session.id).await.unwrap();
    editor.reads("You paused it.").await;
    assert_eq!(editor.prompt("/goal resume").await, "end_turn");
    assert!(editor.text("agent_message_chunk").contains("## Goal complete"));
    terminal.shows("◆ Goal complete: count to two").await;
    page.sees(&format!("{GOAL_BAR}[data-goal-phase=complete]")).await;
    assert_eq!(host.setup.read("count.txt"), "two\n");
}

#[tokio::test]
async fn every_client_is_told_of_a_commit_that_fails_in_mid_turn() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let host = Host::with(&model).await;
    let trigger = "CREATE TRIGGER broken BEFORE INSERT ON events WHEN new.body LIKE '%step/end%'
        BEGIN SELECT RAISE(ROLLBACK, 'worn out'); END";
    host.setup.sql(trigger).await;

    let page = page::Page::open(&host).await;
    page.send("go").await;
    page.shows(page::ERROR, "worn out").await;

    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    terminal.send("go");
    terminal.shows("worn out").await;

    let mut editor = Editor::open(&host.setup, &["--attach"]).await;
    let prompt = editor.begin_prompt("go").await;
    has(editor.answer(prompt).await.unwrap_err().to_string(), "worn out");
}
