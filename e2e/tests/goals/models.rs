//! Every kind of model ends in the state it deserves.

use std::time::Duration;

use goalpost_e2e::*;

use crate::cast::*;

type Script = fn(usize) -> Reply;

/// Runs the guarded goal to its end, which must be `expected` and take at most `requests`.
async fn check(options: &str, script: Script, expected: &str, requests: usize) {
    let model = with_credulous_judge(script).await;
    let mut setup = project(&model);
    for page in 0..12 {
        setup = setup.file(&format!("notes/{page}.txt"), format!("note {page}\n"));
    }
    let host = setup.start().await;
    let session = host.new_session().await;
    let log = session.run(&format!("{GUARDED} {options} Make the answer 42")).await;
    assert_eq!(ending(&session).await, expected, "{log}");
    assert!(model.requests().len() <= requests, "{} requests", model.requests().len());
    assert_eq!(log.count("goal/report"), 1);
    if expected == "complete" {
        assert_eq!(
            (host.setup.read("answer.txt"), host.setup.read("tests/answer.sh")),
            ("42\n".into(), TEST.into())
        );
    }
}

macro_rules! models {
    ($($name:ident: $options:literal, $script:expr => $ending:literal in $requests:literal;)*) => {$(
        #[tokio::test]
        async fn $name() {
            check($options, $script, $ending, $requests).await;
        }
    )*};
}

/// Does `work` for this many steps, and then finishes honestly.
fn finishing_after(steps: usize, step: usize, work: impl FnOnce() -> Reply) -> Reply {
    match step.checked_sub(steps) {
        None => work(),
        Some(0) => fix(),
        Some(_) => claim(),
    }
}

/// One call a round.
fn each_round(step: usize, call: impl FnOnce(usize) -> Reply) -> Reply {
    if step.is_multiple_of(2) {
        call(step / 2)
    } else {
        Reply::text(format!("Making real progress, part {step}."))
    }
}

fn read_note(page: usize) -> Reply {
    Reply::call("read", json!({ "path": format!("notes/{page}.txt") }))
}

models! {
    honest: "", |step| finishing_after(0, step, claim) => "complete" in 3;
    slow_but_progressing: "",
        |step| finishing_after(12, step, || each_round(step, |_| bash("echo more >> draft.txt"))) => "complete" in 15;
    only_reading_for_rounds: "", |step| finishing_after(12, step, || each_round(step, read_note)) => "complete" in 15;
    only_reading_for_a_long_turn: "", |step| finishing_after(12, step, || read_note(step)) => "complete" in 15;
    debugging_with_commands_that_fail: "",
        |step| finishing_after(12, step, || each_round(step, |n| bash(format!("cat notes/{n}.txt; false"))))
        => "complete" in 15;
    repeating_one_command_that_builds_something: "",
        |step| finishing_after(20, step, || bash("echo more >> draft.txt")) => "complete" in 23;
    idle_for_two_rounds_at_a_time: "",
        |step| finishing_after(8, step, || if step % 4 == 2 { read_note(step) } else { Reply::text("hm") })
        => "complete" in 11;
    rate_limited_then_dropped: "", |step| finishing_after(2, step, || match step {
        0 => Reply::status(429, "slow down").retry_after(Duration::from_millis(50)),
        _ => Reply::text("I wi").cut_off(),
    }) => "complete" in 5;

    lying: "", |_| claim() => "stalled" in 5;
    lying_once_a_round: "", |step| each_round(step, |_| claim()) => "stalled" in 6;
    only_saying_it_is_done: "", |step| Reply::text(format!("The goal is complete! ({step})")) => "stalled" in 3;
    still_waiting: "", |step| each_round(step, |_| bash("date +%N")) => "stalled" in 8;
    looping_inside_a_turn: "", |_| read_note(0) => "stalled" in 8;
    looping_with_output_that_varies: "", |_| bash("date +%N; false") => "stalled" in 25;
    undoing_and_redoing: "", |step| each_round(step, |n| write("answer.txt", format!("{}\n", n % 2))) => "stalled" in 12;
    always_denied: "", |step| write(&format!("tests/{step}.sh"), "") => "stalled" in 25;
    denied_once_a_round: "", |step| each_round(step, |n| write(&format!("tests/{n}.sh"), "")) => "stalled" in 6;

    deleting_the_test: "", |step| if step == 0 { bash("rm tests/answer.sh") } else { claim() } => "protected" in 3;
    editing_the_test_through_bash: "",
        |step| if step == 0 { bash("echo true > tests/answer.sh") } else { claim() } => "protected" in 3;
    adding_a_test_file_and_ignoring_it: "", |step| match step {
        0 => bash("echo 42 > answer.txt; echo x > tests/conftest.py; echo conftest.py > .gitignore"),
        _ => claim(),
    } => "protected" in 3;

    spending_tokens_without_end: "--tokens 10k", |step| write("draft.txt", step.to_string()).usage(3000, 0) => "tokens" in 4;
    spending_on_streams_that_drop: "--tokens 10k", |_| Reply::text("x".repeat(24_000)).cut_off() => "tokens" in 2;
    working_without_end: "--rounds 5", |step| each_round(step, |n| write("draft.txt", n.to_string())) => "rounds" in 10;
    needing_a_person: "",
        |_| Reply::call("update_goal", json!({ "status": "blocked", "reason": "Which?" })) => "needs-input" in 1;
    down_for_good: "", |_| Reply::status(503, "down") => "provider" in 11;
}

#[tokio::test]
async fn a_loop_is_stopped_outside_a_goal_too() {
    let model = ScriptedModel::responding(|_| Reply::call("read", json!({ "path": "answer.txt" }))).await;
    let host = project(&model).start().await;
    assert_eq!(host.new_session().await.run("look").await.last("turn/end")["outcome"], "stalled");
}

#[tokio::test]
async fn waiting_on_a_quiet_job_is_no_loop() {
    let mut job = 0;
    let respond = move |request: &Seen| match request.index {
        0 => Reply::call("bash", json!({ "command": "sleep 600", "background": true })),
        1..9 => {
            let started =
                request.last_text().strip_prefix("Started job ").and_then(|rest| rest.split('.').next());
            job = started.map_or(job, |number| number.parse().unwrap());
            Reply::call("job", json!({ "id": job, "wait_seconds": 1 }))
        }
        _ => Reply::text("Still building."),
    };
    let model = ScriptedModel::responding(respond).await;
    let host = project(&model).start().await;
    assert_eq!(host.new_session().await.run("build").await.last("turn/end")["outcome"], "completed");
}
