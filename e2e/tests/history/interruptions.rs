use super::*;

#[tokio::test]
async fn a_cancelled_or_crashed_call_can_be_undone() {
    for crash in [false, true] {
        let (_model, mut host, session) = start("echo 0 > a").await;
        session.prompt("$ echo 1 > a; touch ../started; sleep 60").await;
        until("the command to start", async || host.setup.home().join("started").exists()).await;
        if crash {
            host.restart().await
        } else {
            session.cancel().await
        }
        session.logged("checkpoint/end").await;
        sh(&host, "echo me > mine");
        session.prompt("/undo").await;
        assert_eq!(sh(&host, "cat a mine | xargs"), "0 me");
    }
}

#[tokio::test]
async fn a_failed_turn_can_be_undone() {
    let write = Reply::call("write", json!({ "path": "a", "content": "1" }));
    let model = ScriptedModel::start([write, Reply::status(401, "bad key")]).await;
    let host = Host::setup().key("permissions = \"full\"").model(&model).start().await;
    let session = host.new_session().await;
    assert_eq!(
        (&session.run("go").await.last("turn/end")["outcome"], sh(&host, "ls")),
        (&json!("failed"), "a".into())
    );
    session.prompt("/undo").await;
    assert_eq!(sh(&host, "ls"), "");
}

#[tokio::test]
async fn what_changed_while_the_host_was_down_is_asked_about() {
    let (model, mut host, session) = start("echo 0 > a; echo 0 > mine").await;
    session.prompt("$ echo 1 > a # hang").await;
    model.request(1).await;
    host.kill().await;
    // File times are a few milliseconds coarser than the log's.
    sh(&host, "for _ in $(seq 20); do cp a mine; done; echo me > mine");
    host.restart().await;
    assert!(refusal(&session, "/undo").await.contains("Changed since:\n  mine\n"));
    session.prompt("/undo --keep").await;
    assert_eq!(sh(&host, "cat a mine | xargs"), "0 me");
}

#[tokio::test]
async fn a_rewind_that_a_crash_cut_short_can_be_finished_or_undone() {
    for (command, expected) in [("/undo", "0 0"), ("/redo", "1 1")] {
        let (_model, mut host, session) = start("echo 0 > a; echo 0 > b").await;
        session.run("$ echo 1 > a; echo 1 > b").await;
        session.prompt("/undo").await;
        host.kill().await;
        // The log and the files as they stood between the two writes.
        host.setup
            .sql("DELETE FROM events WHERE seq > (SELECT seq FROM events WHERE body LIKE '%rewind/start%'); UPDATE sessions SET state = NULL, running = 1")
            .await;
        sh(&host, "echo 1 > b");
        host.restart().await;
        session.prompt(command).await;
        assert_eq!(sh(&host, "cat a b | xargs"), expected);
    }
}
