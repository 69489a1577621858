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
