use goalpost_e2e::*;

#[tokio::test]
async fn a_session_is_hidden_and_reused_until_its_first_turn() {
    let model = ScriptedModel::start([Reply::text("hi")]).await;
    let host = Host::with(&model).await;
    let open_blank =
        async || host.call("session.blank", json!({})).await["sessionId"].as_str().unwrap().to_owned();
    let (id, twin) = tokio::join!(open_blank(), open_blank());
    let session = host.session(&id);
    session.prompt("/goal").await;
    let scripts = host.new_session().await;
    assert_eq!((&twin, &open_blank().await, host.listed().await), (&id, &id, vec![]));

    session.run("Explain the build\nin detail").await;
    let listed = host.listed().await;
    let shown = ["sessionId", "title", "blank", "running"].map(|field| listed[0][field].clone());
    assert_eq!((listed.len(), json!(shown)), (1, json!([id, "Explain the build", false, false])));
    assert!(![id, scripts.id].contains(&open_blank().await));
    let all = host.call("session.list", json!({ "includeBlank": true })).await;
    assert_eq!(all["sessions"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn history_pages_backwards_without_gaps() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    for _ in 0..101 {
        session.prompt("/help").await;
    }
    for (body, first, last, has_more) in [
        (json!({}), 3, 202, true),
        (json!({ "before": 3 }), 1, 2, false),
        (json!({ "before": 11, "limit": 10 }), 1, 10, false),
        (json!({ "before": u64::MAX, "limit": 1 }), 202, 202, true),
    ] {
        let page = session.call("session.history", body).await;
        let seqs: Vec<_> =
            page["events"].as_array().unwrap().iter().map(|event| event["seq"].clone()).collect();
        assert_eq!(
            (json!(seqs), &page["hasMore"]),
            (json!((first..=last).collect::<Vec<_>>()), &json!(has_more))
        );
    }
}

#[tokio::test]
async fn the_stored_state_can_be_rebuilt_from_the_log() {
    let model = ScriptedModel::responding(|_| Reply::text("working")).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("/goal --rounds 2 ship it").await;
    let stored = session.call("session.get", json!({})).await;
    host.setup.sql("UPDATE sessions SET state = NULL").await;
    assert_eq!(session.call("session.get", json!({})).await, stored);
}
