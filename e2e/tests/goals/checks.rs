use goalpost_e2e::*;

use crate::cast::*;

#[tokio::test]
async fn checks_run_at_the_start_after_each_round_and_at_each_claim() {
    let model = ScriptedModel::start([claim(), Reply::text("oh"), fix(), claim()]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    let log = session.run(r#"/goal --no-judge --check "cat answer.txt; sh tests/answer.sh" fix it"#).await;
    let runs: Vec<_> =
        log.all("goal/check").iter().map(|run| json!([run["occasion"], run["exitCode"]])).collect();
    assert_eq!(json!(runs), json!([["start", 1], ["claim", 1], ["round", 1], ["claim", 0]]));
    for request in 0..3 {
        assert!(
            model.request(request).await.last_text().contains("exit code 1.\n<output>\n41\n"),
            "{request}"
        );
    }
    let files = &log.last("goal/report")["changes"]["files"];
    assert_eq!(files, &json!([{ "path": "answer.txt", "kind": "modified", "added": 1, "removed": 1 }]));
    assert_eq!(ending(&session).await, "complete");
}

#[tokio::test]
async fn a_check_that_cannot_start_blocks_the_goal_before_any_request() {
    let model = ScriptedModel::start([fix(), claim()]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal --no-judge --check 'carg0 test' fix it").await;
    let goal = session.goal().await;
    assert!(goal["blocker"]["message"].as_str().unwrap().contains("carg0: command not found"), "{goal}");
    assert_eq!(
        (ending(&session).await, &goal["rounds"], model.requests().len()),
        ("check".into(), &json!(0), 0)
    );
    session.prompt("/goal edit --check \"grep it's answer.txt\"").await;
    session.run("/goal resume").await;
    assert_eq!((ending(&session).await, model.requests().len()), ("check".into(), 0));
    session.prompt("/goal edit --check 'sh tests/answer.sh'").await;
    session.run("/goal resume").await;
    assert_eq!(ending(&session).await, "complete");
}

#[tokio::test]
async fn a_check_that_hangs_fails_at_its_time_limit() {
    let model = ScriptedModel::start([claim(), Reply::text("oh")]).await;
    let host = project(&model).table("[goal]\ncheck_timeout = \"100ms\"").start().await;
    let log = host.new_session().await.run("/goal --rounds 1 --check 'sleep 600' fix it").await;
    assert!(log.results()[0].contains("timed out"), "{log}");
}

#[tokio::test]
async fn a_pause_ends_a_running_check() {
    let model = ScriptedModel::start([]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.prompt("/goal --check 'sleep 600' fix it").await;
    session.logged("goal/checking").await;
    assert_eq!(session.run("/goal pause").await.count("request/header"), 0);
}

#[tokio::test]
async fn what_a_check_writes_is_not_the_models_progress() {
    let model = ScriptedModel::responding(|_| Reply::text("waiting")).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal --check 'date +%N > last-run.txt; false' fix it").await;
    assert_eq!((ending(&session).await, model.requests().len()), ("stalled".into(), 3));
}

#[tokio::test]
async fn a_check_is_suggested_and_an_empty_one_is_refused() {
    let host = Host::setup().file("Cargo.toml", "").start().await;
    let session = host.new_session().await;
    assert!(session.try_prompt("/goal --check '' ship").await.unwrap_err().message.contains("empty value"));
    assert!(session.prompt("/goal ship").await.ends_with("/goal edit --check \"cargo test\""));
    session.prompt("/goal edit --check a --check b").await;
    assert!(session.prompt("/goal edit --check c").await.contains("Checks: a, b → c"));
}

#[tokio::test]
async fn any_failing_line_of_a_check_refuses_the_claim() {
    let model = ScriptedModel::start([claim(), fix(), claim()]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    let log =
        session.run("/goal --no-judge --check 'cd tests\ngrep 42 ../answer.txt && ls\ntrue' fix it").await;
    assert!(log.results()[0].contains("Line 2 of the check failed."), "{log}");
    assert_eq!((ending(&session).await, model.requests().len()), ("complete".into(), 3));
}

#[tokio::test]
async fn what_a_rounds_checks_write_is_undone_with_the_round() {
    let model = ScriptedModel::start([fix(), Reply::text("Done for now.")]).await;
    let host = project(&model).file("lock", "41\n").start().await;
    let session = host.new_session().await;
    session.run("/goal --check 'cp answer.txt lock' --rounds 1 fix it").await;
    assert_eq!(host.setup.read("lock"), "42\n");
    session.prompt("/undo").await;
    assert_eq!([host.setup.read("answer.txt"), host.setup.read("lock")], ["41\n"; 2]);
}
