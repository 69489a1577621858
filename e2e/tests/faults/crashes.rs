//! The end of a process, by `kill -9` or by SIGTERM.

use std::process::Stdio;

use goalpost_e2e::*;

#[tokio::test]
async fn whatever_was_acknowledged_survives_a_kill() {
    let mut host = Host::keyless().await;
    let session = host.new_session().await;
    session.prompt("/goal version 0").await;
    for version in 1..=13 {
        session.prompt(&format!("/goal edit version {version}")).await;
        host.restart().await;
        assert_eq!(session.goal().await["objective"], format!("version {version}"));
    }
}

#[tokio::test]
async fn a_crash_closes_open_work_and_keeps_the_answer_and_the_queue() {
    let replies = [Reply::text("So far").hold(&Gate::new()), Reply::text("ok")];
    let model = ScriptedModel::start(replies).await;
    let mut host = Host::setup().model(&model).probes().start().await;
    let session = host.new_session().await;
    session.prompt("go").await;
    session.prompt("then this").await;
    let forever = json!({ "sessionId": session.id, "content": [{ "type": "text", "text": "/forever" }] });
    let _running = tokio::spawn(host.request("session.prompt").json(&forever).send());
    session.logged("command/run").await;
    until("the answer to be saved", async || host.setup.sql("SELECT 1 FROM partial_answers").await > 0).await;
    host.restart().await;

    let log = session.log().await;
    assert!(log.last("command/done")["text"].as_str().unwrap().starts_with("Interrupted"));
    assert_eq!(log.last("assistant/message")["text"], "So far");
    assert_eq!((log.count("step/end"), log.last("turn/end")), (1, &json!({ "outcome": "interrupted" })));
    assert_eq!((&host.listed().await[0]["running"], model.requests().len()), (&json!(false), 1));

    session.call("queue.release", json!({})).await;
    assert_eq!(model.request(1).await.last_text(), "then this");
}

#[tokio::test]
async fn a_restart_disarms_the_goal_until_it_is_resumed() {
    for clean in [false, true] {
        let model = ScriptedModel::start([Reply::text("hm").hold(&Gate::new()), Reply::text("again")]).await;
        let mut host = Host::with(&model).await;
        let session = host.new_session().await;
        session.prompt("/goal --rounds 2 ship").await;
        model.request(0).await;
        if clean {
            assert!(host.terminate().await.success());
        }
        host.restart().await;
        let goal = session.goal().await;
        assert_eq!(json!([goal["phase"], goal["armed"], goal["hold"]]), json!(["active", false, "restart"]));
        assert!(session.prompt("/goal").await.contains("not armed. The host restarted."));
        assert_eq!(session.log().await.all("turn/end"), [&json!({ "outcome": "interrupted" })]);
        session.run("/goal resume").await;
        assert_eq!(session.goal().await["rounds"], 2);
    }
}

#[tokio::test]
async fn sigterm_closes_all_work_before_it_exits_and_leaves_one_file() {
    let model = ScriptedModel::responding(|seen| match seen.last_text() {
        "talk" => Reply::text("So far").hold(&Gate::new()),
        "ask" => Reply::call("question", json!({ "question": "Which?" })),
        _ => Reply::call("bash", json!({ "command": "setsid sleep 600 & touch started; sleep 600" })),
    })
    .await;
    let mut host = Host::with(&model).await;
    let (talking, asking, running) =
        (host.new_session().await, host.new_session().await, host.new_session().await);
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": talking.id })).await;
    for (session, prompt) in [(&talking, "talk"), (&talking, "queued"), (&asking, "ask"), (&running, "run")] {
        session.prompt(prompt).await;
    }
    socket.next_of("delta").await;
    asking.logged("question/ask").await;
    until("the command", async || host.setup.workspace().join("started").exists()).await;

    assert!(host.terminate().await.success());
    host.setup.until_no_process().await;
    assert!(!host.setup.data_dir().join("goalpost.db-wal").exists());
    assert_eq!(
        (host.setup.sql("SELECT 1 FROM sessions WHERE running").await, host.setup.log()),
        (0, String::new())
    );
    host.restart().await;
    for session in [&talking, &asking, &running] {
        assert_eq!(session.log().await.all("turn/end"), [&json!({ "outcome": "interrupted" })]);
    }
    assert_eq!(talking.log().await.last("assistant/message")["text"], "So far");
    assert_eq!(talking.state().await["queue"][0]["content"][0]["text"], "queued");
}

#[tokio::test]
async fn the_work_of_another_process_that_dies_is_closed_unasked_and_every_client_hears() {
    let model = ScriptedModel::start([Reply::text("hm").hold(&Gate::new()), Reply::text("ok")]).await;
    let host = Host::with(&model).await;
    let mut socket = host.socket().await;
    let mut owner = host
        .setup
        .command()
        .args(["run", "/goal ship"])
        .stderr(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    model.request(0).await;
    let listed = socket.next_of("summary").await;
    assert_eq!(listed["running"], true);
    let session = host.session(listed["sessionId"].as_str().unwrap());

    owner.kill().await.unwrap();
    assert_eq!(socket.next_of("summary").await["running"], false);
    assert_eq!(session.log().await.last("turn/end")["outcome"], "interrupted");
    assert_eq!(
        json!([host.listed().await[0]["running"], session.goal().await["armed"]]),
        json!([false, false])
    );
    let lock = host.setup.data_dir().join("locks").join(&session.id);
    until("the session to be free", async || !lock.exists()).await;
    assert_eq!(host.setup.goalpost(&["run", "--continue", "more"]).await.0, 0);
}
