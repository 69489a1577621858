use super::*;

#[tokio::test]
async fn a_fork_has_the_conversation_and_goes_its_own_way() {
    let (model, host, session) = start("").await;
    session.try_prompt_with("first", json!({ "requestId": "one" })).await.unwrap();
    session.idle().await;
    session.run("second").await;
    for (command, has_second) in [("/fork", true), ("/fork 2", false)] {
        let fork = opened(&host, &session, command).await;
        assert!(host.listed().await.iter().any(|it| it["sessionId"] == fork.id && it["title"] == "first"));
        fork.try_prompt_with("third", json!({ "requestId": "one" })).await.unwrap();
        assert_eq!(fork.idle().await.last("session/fork")["from"], session.id);
        let seen = model.requests().pop().unwrap();
        assert_eq!(
            (seen.mentions("first"), seen.mentions("second"), seen.last_text()),
            (true, has_second, "third")
        );
    }
    assert_eq!(session.log().await.count("turn/start"), 2);
}

#[tokio::test]
async fn a_fork_disarms_the_goal_and_takes_no_work_along() {
    let gate = Gate::new();
    let replies = [Reply::text("one").hold(&gate), Reply::text("two").hold(&Gate::new())];
    let model = ScriptedModel::start(replies).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("/goal ship").await;
    model.request(0).await;
    session.prompt("queued").await;
    session.prompt("queued too").await;
    gate.open();
    model.request(1).await;

    let fork = opened(&host, &session, "/fork").await;
    let goal = fork.goal().await;
    assert_eq!(json!([goal["objective"], goal["armed"], goal["hold"]]), json!(["ship", false, "fork"]));
    let state = fork.call("session.get", json!({})).await["state"].take();
    assert_eq!(
        json!([state["turns"], state["turn"], state["queue"], state["commands"]]),
        json!([1, null, [], []])
    );
    assert_eq!((&session.goal().await["armed"], model.request_count()), (&json!(true), 2));
}

/// Its log is made long with copies of an event that changes nothing.
async fn long_session() -> (ScriptedModel, Host, Session) {
    let (model, mut host, session) = start("").await;
    session.run("a haystack").await;
    host.terminate().await;
    let lengthen = r#"INSERT INTO events WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted LIMIT 30000)
        SELECT session, (SELECT max(seq) FROM events) + n, time, '{"type":"step/end","data":{}}' FROM counted, events WHERE seq = 1"#;
    host.setup.sql(lengthen).await;
    host.setup.sql("UPDATE sessions SET state = NULL").await;
    host.restart().await;
    session.run("a needle").await;
    (model, host, session)
}

#[tokio::test]
async fn a_fork_of_a_long_log_is_whole_and_searchable_once_the_original_is_deleted() {
    let (_model, host, session) = long_session().await;
    let fork = opened(&host, &session, "/fork").await;
    session.call("session.delete", json!({})).await;
    assert_eq!(host.setup.sql("SELECT 1 FROM events").await, fork.state().await["seq"]);
    for word in ["haystack", "needle"] {
        let hits = host.call("session.search", json!({ "query": word })).await["hits"].take();
        assert_eq!(json!([hits[0]["sessionId"], hits[1]]), json!([fork.id, null]));
    }
}

#[tokio::test]
async fn a_copy_or_a_deletion_that_is_cut_short_is_never_seen_and_is_swept_up() {
    let (_model, mut host, session) = long_session().await;
    let other = host.new_session().await;
    let is_hidden = "SELECT 1 FROM sessions WHERE hidden";
    let stall = "CREATE TRIGGER stall BEFORE UPDATE OF hidden ON sessions WHEN NOT new.hidden
        BEGIN SELECT RAISE(ABORT, 'never revealed'); END";
    let keep = "CREATE TRIGGER keep BEFORE DELETE ON events WHEN old.seq > 20000 BEGIN SELECT RAISE(ABORT, 'kept'); END";
    host.setup.sql(stall).await;
    host.setup.sql(keep).await;
    has(refusal(&session, "/fork").await, "never revealed");
    session.call("session.delete", json!({})).await;
    assert_eq!(host.setup.sql(is_hidden).await, 2);
    assert_eq!(host.setup.sql("SELECT 1 FROM events WHERE seq = 1").await, 0, "the first pieces are gone");

    other.run("meanwhile").await;
    assert_eq!(session.try_call("session.get", json!({})).await.unwrap_err().code, "unknown-session");
    assert_eq!(host.call("session.search", json!({ "query": "needle" })).await["hits"], json!([]));
    assert_eq!(host.listed().await.len(), 1);
    host.kill().await;
    host.setup.sql("DROP TRIGGER keep").await;
    host.restart().await;
    until("the sweep", async || host.setup.sql(is_hidden).await == 0).await;
    assert_eq!(host.setup.sql("SELECT 1 FROM events").await, other.log().await.len());
}

#[tokio::test]
async fn a_sweep_leaves_a_copy_alone_while_another_process_holds_its_lock() {
    let (_model, host, session) = start("").await;
    session.run("first").await;
    let (copy, other) = (opened(&host, &session, "/fork").await, opened(&host, &session, "/fork").await);
    let lock =
        std::fs::File::create(host.setup.data_dir().join(format!("locks/{}.hidden", copy.id))).unwrap();
    lock.lock().unwrap();
    host.setup.sql("UPDATE sessions SET hidden = 1 WHERE key = (SELECT max(key) - 1 FROM sessions)").await;
    // A deletion sweeps before it answers.
    other.call("session.delete", json!({})).await;
    let is_hidden = "SELECT 1 FROM sessions WHERE hidden";
    assert_eq!(host.setup.sql(is_hidden).await, 1);
    drop(lock);
    until("the sweep", async || host.setup.sql(is_hidden).await == 0).await;
}
