use std::process::Stdio;

use futures::future::join_all;
use goalpost_e2e::*;
use rustix::process::{Pid, Signal, kill_process};
use tokio::{io::AsyncWriteExt, process::Child};

use crate::cast::*;

fn start(setup: &Setup, args: &[&str]) -> Child {
    let mut command = setup.command();
    command
        .arg("run")
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The exit code, stdout and stderr.
async fn finish(run: Child) -> (i32, String, String) {
    let output = run.wait_with_output().await.unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

async fn run(setup: &Setup, args: &[&str]) -> (i32, String, String) {
    finish(start(setup, args)).await
}

#[tokio::test]
async fn a_met_goal_puts_its_report_on_stdout_and_its_progress_on_stderr() {
    let model =
        ScriptedModel::start([claim(), fix().with_text("Fixing."), claim(), verdict(true, "It is 42.")])
            .await;
    let (code, report, progress) = run(&project(&model), &[&format!("{GUARDED} fix it")]).await;
    assert_eq!(code, 0, "{progress}");
    let evidence = "- Check `sh tests/answer.sh` passed.\n- Protected files unchanged: 1.\n- The judge found it met: It is 42.";
    assert!(report.starts_with("## Goal complete\n\n> fix it\n") && report.contains(evidence), "{report}");
    assert!(report.contains("- `answer.txt` modified, +1 −1") && !report.contains("Fixing."), "{report}");
    assert!(
        ["Round 1", "failed with exit code 1", "write: answer.txt"].iter().all(|it| progress.contains(it)),
        "{progress}"
    );
}

#[tokio::test]
async fn the_exit_code_tells_how_it_went() {
    let respond = |request: &Seen| {
        if request.last_text() == "break" { Reply::status(401, "bad key") } else { Reply::text("hi") }
    };
    let model = ScriptedModel::responding(respond).await;
    let setup = project(&model);
    for (args, code, printed) in [
        (&["--continue", "hello"][..], 1, "no session to continue"),
        (&["hello"], 0, "hi\n"),
        (&["/goal"], 0, "No goal is currently set."),
        (&["--bogus", "hello"], 2, "--bogus"),
        (&["--permissions", "all", "hello"], 2, "not a permission level"),
        (&["/nope"], 1, "Unknown command"),
        (&["/goal edit"], 1, "Nothing to change"),
        (&["--session", "gone", "hello"], 1, "no session gone"),
        (&["--attach", "hello"], 1, "no `goalpost serve`"),
        (&["break"], 1, "bad key"),
        (&["/goal --rounds 1 ship"], 3, "## Goal blocked"),
        (&["--continue", "/goal status"], 0, "Goal: ship"),
    ] {
        let (exited, stdout, stderr) = run(&setup, args).await;
        assert!(
            exited == code && (stdout.clone() + &stderr).contains(printed),
            "{args:?}: {exited}\n{stdout}\n{stderr}"
        );
    }
    assert_eq!(run(&Host::setup(), &["/goal ship"]).await.0, 3);
}

#[tokio::test]
async fn a_piped_prompt_is_read_as_saved_and_json_prints_every_event() {
    let setup = Host::setup();
    let mut running = start(&setup, &["--json"]);
    running.stdin.take().unwrap().write_all("\u{feff}/goal a\r\nb\r\n".as_bytes()).await.unwrap();
    let log = Log(finish(running).await.1.lines().map(|line| serde_json::from_str(line).unwrap()).collect());
    assert_eq!(log.types(), ["command/run", "goal/change", "command/done"]);
    assert_eq!(
        json!([log.last("command/run")["source"], log.last("goal/change")["goal"]["objective"]]),
        json!(["run", "a\nb"])
    );
}

#[tokio::test]
async fn the_models_text_cannot_drive_the_terminal() {
    let model = ScriptedModel::start([bash("echo \u{1b}[2J"), Reply::text("\u{1b}]0;mine\u{7}done")]).await;
    let (_, stdout, stderr) = run(&project(&model), &["go"]).await;
    assert!(stdout.ends_with("done\n") && !(stdout + &stderr).contains(['\u{1b}', '\u{7}']));
}

#[tokio::test]
async fn an_action_that_needs_approval_is_denied() {
    let model = ScriptedModel::start([fix(), Reply::text("Denied, then.")]).await;
    let setup = project(&model);
    let (code, stdout, _) = run(&setup, &["--permissions", "ask", "go"]).await;
    assert_eq!((code, stdout.as_str(), setup.read("answer.txt").as_str()), (0, "Denied, then.\n", "41\n"));
}

#[tokio::test]
async fn ctrl_c_pauses_the_goal_and_continue_takes_it_up() {
    let model = ScriptedModel::start([Reply::text("hm").hold(&Gate::new()), claim()]).await;
    let setup = project(&model);
    let running = start(&setup, &["/goal --no-judge fix it"]);
    model.request(0).await;
    kill_process(Pid::from_raw(running.id().unwrap().cast_signed()).unwrap(), Signal::INT).unwrap();
    assert_eq!(finish(running).await.0, 3);
    assert!(run(&setup, &["--continue", "/goal"]).await.1.contains("Status: paused. You stopped its work."));
    assert_eq!((run(&setup, &["--continue", "/goal resume"]).await.0, model.requests().len()), (0, 2));
}

#[tokio::test]
async fn a_session_that_another_process_owns_is_read_live_and_not_written() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("mine").hold(&gate), Reply::text("attached")]).await;
    let mut host = project(&model).start().await;
    let running = start(&host.setup, &["go"]);
    model.request(0).await;
    host.restart().await;
    let session = host.session(host.listed().await[0]["sessionId"].as_str().unwrap());
    assert_eq!(session.try_prompt("/help").await.unwrap_err().code, "session-busy");
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": session.id, "after": 0 })).await;
    gate.open();
    assert_eq!(socket.events_through("turn/end").await.last().unwrap()["data"]["outcome"], "completed");
    assert_eq!(finish(running).await.1, "mine\n");
    assert_eq!(run(&host.setup, &["--attach", "--continue", "more"]).await.1, "attached\n");
    assert_eq!(session.log().await.count("turn/end"), 2);
}

#[tokio::test]
async fn eight_processes_start_at_once_on_an_empty_data_folder() {
    let setup = Host::setup();
    let runs: Vec<Child> = (0..8).map(|n| start(&setup, &[&format!("/goal number {n}")])).collect();
    for (code, stdout, stderr) in join_all(runs.into_iter().map(finish)).await {
        assert!(code == 3 && stdout.starts_with("Goal created"), "{code}\n{stderr}");
    }
    assert_eq!(setup.sql("SELECT 1 FROM events").await, 8 * 3);
}

#[tokio::test]
async fn with_no_sandbox_it_stops_before_any_request_and_names_the_way_out() {
    let model = ScriptedModel::start([Reply::text("hi")]).await;
    let setup = project(&model).env("PATH", "");
    for prompt in ["go", "/goal ship"] {
        let (code, _, stderr) = run(&setup, &[prompt]).await;
        assert!(
            code == 1 && stderr.contains("--permissions full") && model.requests().is_empty(),
            "{stderr}"
        );
    }
    assert_eq!(run(&setup, &["--permissions", "full", "go"]).await.0, 0);
}

#[tokio::test]
async fn an_answer_that_was_cut_short_is_said_to_be() {
    let model = ScriptedModel::start([Reply::text("Half").at_output_limit()]).await;
    let (code, answer, progress) = run(&project(&model), &["hello"]).await;
    assert_eq!((code, answer.as_str()), (0, "Half\n"));
    has(progress, "output limit");
}
