use goalpost_e2e::*;

fn update(status: &str, reason: &str) -> Reply {
    Reply::call("update_goal", json!({ "status": status, "reason": reason }))
}

#[tokio::test]
async fn rounds_go_on_until_the_model_reports_completion() {
    let model = ScriptedModel::start([Reply::text("All done!"), update("complete", "shipped")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    let log = session.run("/goal --no-judge ship <it> & \"say\"\nso").await;
    let goal = session.goal().await;
    assert_eq!(json!([goal["phase"], goal["armed"], goal["rounds"]]), json!(["complete", false, 2]));
    assert!(log.all("user/message").iter().all(|message| message["source"] == "goal"));
    let first = model.request(0).await;
    assert!(first.last_text().starts_with("<goal_state>") && first.mentions("ship <it> & \"say\"\nso"));
    assert!(!first.mentions("--no-judge") && !first.mentions("Goal created"));
    assert_eq!(host.listed().await[0]["title"], "ship <it> & \"say\"");
}

#[tokio::test]
async fn the_round_cap_blocks_the_goal_until_it_is_raised() {
    let model = ScriptedModel::responding(|_| Reply::text("working")).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("/goal --rounds 1 ship").await;
    assert_eq!(session.goal().await["blocker"]["code"], "rounds");
    assert!(session.try_prompt("/goal resume").await.unwrap_err().message.contains("1 round is spent"));
    session.prompt("/goal edit --rounds 2").await;
    assert_eq!(session.goal().await["phase"], "blocked");
    session.run("/goal resume").await;
    assert_eq!((&session.goal().await["rounds"], model.requests().len()), (&json!(2), 2));
}

#[tokio::test]
async fn pause_clear_and_cancel_end_the_round_with_no_further_request() {
    for (stop, phase) in
        [("/goal pause", json!("paused")), ("/goal clear", json!(null)), ("", json!("paused"))]
    {
        let gate = Gate::new();
        let model =
            ScriptedModel::start([Reply::text("hm").hold(&gate).and_call("teleport", json!({}))]).await;
        let host = Host::with(&model).await;
        let session = host.new_session().await;
        session.prompt("/goal ship").await;
        model.request(0).await;
        if stop.is_empty() {
            session.cancel().await;
        } else {
            session.prompt(stop).await;
        }
        gate.open();
        assert_eq!(session.idle().await.count("turn/start"), 1);
        assert_eq!((&session.goal().await["phase"], model.requests().len()), (&phase, 1));
    }
}

#[tokio::test]
async fn a_queued_message_goes_before_the_next_round() {
    let gate = Gate::new();
    let model =
        ScriptedModel::start([Reply::text("a").hold(&gate), Reply::text("b"), Reply::text("c")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("/goal --rounds 2 ship").await;
    session.prompt("one question").await;
    gate.open();
    let log = session.idle().await;
    let sources: Vec<_> = log.all("turn/start").iter().map(|turn| &turn["source"]).collect();
    assert_eq!(sources, ["goal", "user", "goal"]);
    assert_eq!(model.request(1).await.last_text(), "one question");
}

#[tokio::test]
async fn the_model_hears_of_a_clear_once_and_only_during_a_turn() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("/goal --rounds 1 ship").await;
    assert_eq!(session.run("/goal clear").await.count("user/message"), 1);
    session.run("hello").await;
    session.run("again").await;
    assert!(model.request(1).await.last_text().contains("phase: cleared"));
    assert_eq!(model.request(2).await.last_text(), "again");
}

#[tokio::test]
async fn a_claim_made_before_an_edit_does_not_complete_the_new_objective() {
    let gate = Gate::new();
    let model = ScriptedModel::start([update("complete", "did A").hold(&gate), Reply::text("oh")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("/goal --rounds 1 do A").await;
    model.request(0).await;
    session.prompt("/goal edit do B").await;
    gate.open();
    session.idle().await;
    assert_eq!(session.goal().await["phase"], "blocked");
    assert!(model.request(1).await.last_text().contains("do B"));
}

#[tokio::test]
async fn a_question_blocks_the_goal_and_the_answer_resumes_it() {
    let model =
        ScriptedModel::start([update("blocked", "Which port?"), Reply::text("ok"), Reply::text("on it")])
            .await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("/goal --rounds 2 serve it").await;
    assert_eq!(session.goal().await["blocker"], json!({ "code": "needs-input", "message": "Which port?" }));
    assert_eq!(model.requests().len(), 1);
    session.run("8080").await;
    assert_eq!(session.goal().await["rounds"], 2);
}

#[tokio::test]
async fn a_lasting_provider_failure_blocks_the_goal_with_its_cause() {
    let model = ScriptedModel::start([Reply::status(401, "key revoked")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("/goal ship").await;
    let blocker = session.goal().await["blocker"].take();
    assert!(
        blocker["code"] == "provider" && blocker["message"].as_str().unwrap().contains("key revoked"),
        "{blocker}"
    );
}

#[tokio::test]
async fn a_message_that_was_queued_before_the_question_does_not_answer_it() {
    let gate = Gate::new();
    let model =
        ScriptedModel::start([update("blocked", "Drop the table?").hold(&gate), Reply::text("ok")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("/goal migrate").await;
    model.request(0).await;
    session.prompt("also update the docs").await;
    gate.open();
    session.idle().await;
    assert_eq!(
        (&session.goal().await["blocker"]["code"], model.requests().len()),
        (&json!("needs-input"), 2)
    );
}
