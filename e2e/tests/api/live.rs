use goalpost_e2e::*;

#[tokio::test]
async fn a_subscriber_resumes_after_any_event_and_misses_none() {
    let model = ScriptedModel::start([Reply::text("hi")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("/help").await;
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": session.id, "after": 1 })).await;
    session.prompt("hello").await;
    assert_eq!(socket.events_through("turn/end").await, session.log().await[1..]);
}

#[tokio::test]
async fn a_late_subscriber_gets_the_answer_so_far() {
    let (first, second) = (Gate::new(), Gate::new());
    let model =
        ScriptedModel::start([Reply::text("So far").hold(&first).then_text(", so good").hold(&second)]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("go").await;
    let mut sockets = Vec::new();
    for _ in 0..2 {
        let mut socket = host.socket().await;
        socket.send(json!({ "subscribe": session.id, "after": 0 })).await;
        let delta = socket.next_of("delta").await;
        assert_eq!((&delta["text"], &delta["replace"]), (&json!("So far"), &json!(true)));
        sockets.push(socket);
    }
    first.open();
    for socket in &mut sockets {
        let delta = socket.next_of("delta").await;
        assert_eq!((&delta["text"], &delta["replace"]), (&json!(", so good"), &json!(false)));
    }
}

#[tokio::test]
async fn every_client_hears_when_the_list_changes() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("hi").hold(&gate)]).await;
    let host = Host::with(&model).await;
    let mut socket = host.socket().await;
    host.new_session().await.prompt("Name me").await;
    let summary = socket.next_of("summary").await;
    assert_eq!((&summary["title"], &summary["running"]), (&json!("Name me"), &json!(true)));
    gate.open();
    assert_eq!(socket.next_of("summary").await["running"], false);
}

#[tokio::test]
async fn an_unknown_session_is_refused_and_the_socket_stays_open() {
    let host = Host::keyless().await;
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": "nope", "after": 0 })).await;
    assert_eq!(socket.next_of("refused").await["code"], "unknown-session");
    assert_eq!(socket.next_of("heartbeat").await, json!({ "kind": "heartbeat" }));
}

#[tokio::test]
async fn a_long_answer_takes_about_its_own_size_on_disk() {
    let model = ScriptedModel::start([Reply::deltas(vec!["x".repeat(100); 10_000])]).await;
    let mut host = Host::with(&model).await;
    let log = host.new_session().await.run("go").await;
    assert_eq!(log.last("assistant/message")["text"].as_str().unwrap().len(), 1_000_000);
    host.terminate().await;
    let bytes = std::fs::metadata(host.setup.data_dir().join("goalpost.db")).unwrap().len();
    assert!(bytes < 1_400_000, "{bytes}");
}
