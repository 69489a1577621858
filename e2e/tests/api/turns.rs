use std::time::Duration;

use goalpost_e2e::*;

fn said(request: Seen) -> Vec<String> {
    request.messages.into_iter().map(|message| message.text).collect()
}

#[tokio::test]
async fn a_turn_logs_its_surface_and_the_header_names_what_was_sent() {
    let model = ScriptedModel::start([Reply::deltas(["Hel", "lo"]).usage(12, 3)]).await;
    let host = Host::with(&model).await;
    let log = host.new_session().await.run("hi").await;
    let surface = [
        "turn/start",
        "user/message",
        "step/start",
        "request/header",
        "assistant/message",
        "step/end",
        "turn/end",
    ];
    assert_eq!(log.types(), surface);
    assert_eq!(
        log.last("user/message"),
        &json!({ "content": [{ "type": "text", "text": "hi" }], "source": "user" })
    );
    assert_eq!(log.last("assistant/message")["text"], "Hello");
    assert_eq!(log.last("assistant/message")["usage"]["input"], 12);
    let system = host.call("blob.get", json!({ "blob": log.last("request/header")["system"] })).await;
    let sent = model.request(0).await.system;
    assert_eq!(system["data"].as_str().unwrap().len(), sent.len().div_ceil(3) * 4);
}

#[tokio::test]
async fn steering_joins_the_turn_and_queued_prompts_follow_in_order() {
    let gate = Gate::new();
    let replies = [Reply::text("a").hold(&gate), Reply::text("b"), Reply::text("c"), Reply::text("d")];
    let model = ScriptedModel::start(replies).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("start").await;
    model.request(0).await;
    for text in ["later", "never", "last"] {
        session.prompt(text).await;
    }
    session.try_prompt_with("now", json!({ "mode": "steer" })).await.unwrap();
    let queue = session.state().await["queue"].take();
    session.call("queue.remove", json!({ "queued": queue[1]["seq"] })).await;
    gate.open();
    assert_eq!(session.idle().await.count("turn/start"), 3);
    assert_eq!(said(model.request(3).await), ["start", "a", "now", "b", "later", "c", "last"]);
}

#[tokio::test]
async fn cancel_keeps_the_partial_answer() {
    let model = ScriptedModel::start([Reply::text("So far").hold(&Gate::new()), Reply::text("ok")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": session.id, "after": 0 })).await;
    session.prompt("go").await;
    socket.next_of("delta").await;
    session.cancel().await;
    let log = session.log().await;
    assert_eq!(log.types()[4..], ["request/usage", "assistant/message", "step/end", "turn/end"]);
    assert_eq!(log.last("assistant/message")["stop"], "interrupted");
    assert_eq!(log.last("turn/end")["outcome"], "cancelled");
    session.run("again").await;
    assert_eq!(said(model.request(1).await), ["go", "So far", "again"]);
}

#[tokio::test]
async fn a_bad_call_gets_an_error_and_the_turn_goes_on() {
    let calls = Reply::raw_call("update_goal", "{\"status\": \"comp")
        .and_call("teleport", json!({}))
        .and_call("a.b<|c|>", json!({}));
    let model = ScriptedModel::start([calls, Reply::text("sorry")]).await;
    let host = Host::with(&model).await;
    let log = host.new_session().await.run("go").await;
    let results = log.results();
    assert!(results[0].contains("cut off") && results[1].contains("no tool `teleport`"), "{results:?}");
    assert_eq!(model.request(1).await.messages[1].calls[2].name, "a_b__c__");
    assert_eq!(log.last("turn/end")["outcome"], "completed");
}

#[tokio::test]
async fn each_request_starts_with_the_one_before() {
    let replies =
        [Reply::call("teleport", json!({ "b": 1, "a": 2 })), Reply::text("one"), Reply::text("two")];
    let model = ScriptedModel::start(replies).await;
    let mut host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("first").await;
    host.restart().await;
    session.run("second").await;
    let bodies: Vec<Value> = model.requests().iter().map(Seen::json).collect();
    assert_eq!(bodies.len(), 3);
    for pair in bodies.windows(2) {
        let [earlier, later] = [0, 1].map(|at| pair[at]["messages"].as_array().unwrap());
        assert!(later.starts_with(earlier) && pair[0]["tools"] == pair[1]["tools"]);
    }
}

#[tokio::test]
async fn passing_failures_are_retried_visibly_and_their_text_is_dropped() {
    let replies = [Reply::status(502, "bad gateway"), Reply::text("half").cut_off(), Reply::text("whole")];
    let model = ScriptedModel::start(replies).await;
    let host = Host::with(&model).await;
    let log = host.new_session().await.run("go").await;
    assert!(log.all("request/retry")[0]["reason"].as_str().unwrap().contains("bad gateway"));
    assert_eq!((log.count("request/retry"), log.count("assistant/message")), (2, 1));
    assert_eq!(log.last("assistant/message")["text"], "whole");
}

#[tokio::test]
async fn retries_are_bounded_and_a_lasting_failure_gets_none() {
    for (status, requests) in [(502, 6), (401, 1)] {
        let model = ScriptedModel::responding(move |_| Reply::status(status, "no luck")).await;
        let host = Host::with(&model).await;
        let log = host.new_session().await.run("go").await;
        assert_eq!(log.last("turn/end")["outcome"], "failed");
        assert!(log.last("turn/end")["message"].as_str().unwrap().contains("no luck"));
        assert_eq!(model.requests().len(), requests);
    }
}

#[tokio::test]
async fn retry_after_is_shown_and_its_wait_can_be_cancelled() {
    let model =
        ScriptedModel::start([Reply::status(429, "slow down").retry_after(Duration::from_secs(600))]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("go").await;
    assert_eq!(session.logged("request/retry").await.last("request/retry")["wait"], "10m");
    session.cancel().await;
    assert_eq!(session.log().await.last("turn/end")["outcome"], "cancelled");
    assert_eq!(model.requests().len(), 1);
}
