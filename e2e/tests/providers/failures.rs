//! Each failure is sorted by whether a retry can help, and says what to fix.

use std::time::Duration;

use goalpost::model::{
    Api, ModelError,
    ModelErrorKind::{Lasting, Overflow, RateLimited, Transient},
};
use goalpost_e2e::*;

use crate::rig::*;

async fn failure(api: Api, reply: Reply) -> ModelError {
    Rig::new(api, [reply]).await.hello().await.unwrap_err()
}

#[tokio::test]
async fn every_protocol_sorts_and_explains_its_failures() {
    let cases = [
        (
            Reply::status(401, format!("Wrong key: {KEY}")),
            Lasting,
            "Wrong key: [key]. Check the key in TEST_KEY.",
        ),
        (Reply::status(404, "No such model"), Lasting, "Check the model's name"),
        (Reply::status(402, "Insufficient Balance"), Lasting, "Add credit"),
        (Reply::status(400, "Bad \u{1b}[2Jschema"), Lasting, "Bad [2Jschema"),
        (Reply::status(429, "Slow down"), RateLimited, "Slow down"),
        (Reply::status(529, "Overloaded"), Transient, "Overloaded"),
        (Reply::raw_status(502, "<h1>Bad Gateway</h1>"), Transient, "502"),
        (Reply::overflow(), Overflow, "400"),
        (Reply::text("so").then_error(format!("Lost {KEY}")), Transient, "Lost [key]"),
        (Reply::text("so").cut_off(), Transient, "before it was complete"),
        (read("a").cut_off(), Transient, "before it was complete"),
        (Reply::raw(""), Transient, "before it was complete"),
        (Reply::raw(r#"{"error":{"message":"Busy","code":429}}"#), RateLimited, "Busy"),
        (Reply::raw("<!doctype html>\n\n<p>Welcome</p>\n\n"), Lasting, "Check `api` and `base_url`"),
    ];
    for api in Api::ALL {
        for (reply, kind, words) in cases.clone() {
            let error = failure(api, reply).await;
            assert!(error.kind == kind && error.message.contains(words), "{words}: {error:?}");
        }
    }
}

#[tokio::test]
async fn servers_are_understood_in_their_own_words() {
    let cases = [
        (
            400,
            json!({"type": "exceed_context_size_error", "message": "request (9000 tokens) exceeds the available context size"}),
            Overflow,
        ),
        (
            400,
            json!(
                "Trying to keep the first 9000 tokens when context overflows. The model is loaded with context length of only 4096"
            ),
            Overflow,
        ),
        (
            400,
            json!({"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}),
            Overflow,
        ),
        (400, json!({"message": "input length and `max_tokens` exceed context limit"}), Overflow),
        (400, json!({"message": "This model's maximum prompt length is 131072"}), Overflow),
        (500, json!({"message": "Context size has been exceeded."}), Overflow),
        (413, json!({"type": "request_too_large"}), Overflow),
        (429, json!({"code": "insufficient_quota", "message": "You exceeded your current quota"}), Lasting),
        (
            429,
            json!({"status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota"}),
            RateLimited,
        ),
        (400, json!({"message": "Your credit balance is too low"}), Lasting),
        (400, json!({"message": "API key not valid."}), Lasting),
    ];
    for (status, error, kind) in cases {
        let body = json!({ "error": error });
        assert_eq!(
            failure(Api::OpenaiChat, Reply::raw_status(status, body.to_string())).await.kind,
            kind,
            "{body}"
        );
    }
    let failed =
        json!({"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}});
    assert_eq!(failure(Api::OpenaiResponses, events([failed])).await.kind, Overflow);
    assert_eq!(failure(Api::Gemini, Reply::raw_call("read", "{")).await.kind, Transient);
}

#[tokio::test]
async fn retry_after_is_read_as_seconds_or_a_date() {
    let wait = async |api, value| {
        failure(api, Reply::status(429, "Wait").header("retry-after", value)).await.retry_after
    };
    for api in Api::ALL {
        assert_eq!(wait(api, "7").await, Some(Duration::from_secs(7)));
        assert_eq!(wait(api, "Sun, 06 Nov 1994 08:49:37 GMT").await, Some(Duration::ZERO));
        assert!(wait(api, "Fri, 31 Dec 9999 23:59:59 GMT").await > Some(Duration::from_secs(86_400)));
        for nonsense in ["soon", "-1", "1e400"] {
            assert_eq!(wait(api, nonsense).await, None);
        }
    }
    let body = json!({"error": {"code": 429, "details": [{}, {"retryDelay": "1.5s"}]}});
    let error = failure(Api::Gemini, Reply::raw_status(429, body.to_string())).await;
    assert_eq!(error.retry_after, Some(Duration::from_millis(1500)));
}

#[tokio::test]
async fn keep_alives_do_not_put_off_the_idle_time_out() {
    for api in Api::ALL {
        for reply in [Reply::text("so").then_keep_alive(), Reply::default().hold(&Gate::new())] {
            let mut rig = Rig::with(api, "test/model", json!({"idle_timeout": "200ms"}), [reply]).await;
            let error = rig.hello().await.unwrap_err();
            assert!(error.kind == Transient && error.message.contains("no progress for 200ms"), "{error:?}");
        }
    }
}

#[tokio::test]
async fn a_runaway_stream_is_given_up() {
    let flood = "x".repeat(1 << 18);
    for api in Api::ALL {
        for reply in [Reply::text("").then_repeat(&flood), Reply::raw("data: ").then_repeat(&flood)] {
            let error = failure(api, reply).await;
            assert!(error.kind == Lasting && error.message.contains("too large"), "{error:?}");
        }
        let error = failure(api, Reply::raw_status(500, "").then_repeat(&flood)).await;
        assert!(error.kind == Transient && error.message.len() < 1000);
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed_with_the_key() {
    let elsewhere = ScriptedModel::start([]).await;
    let redirect =
        Reply::raw_status(307, "").header("location", format!("{}/messages", elsewhere.base_url()));
    let error = failure(Api::Anthropic, redirect).await;
    assert!(error.kind == Lasting && error.message.contains("redirects to"), "{error:?}");
    assert_eq!(elsewhere.request_count(), 0);
}

#[tokio::test]
async fn a_server_that_is_down_is_named_without_its_password() {
    let not_listening = tokio::net::TcpSocket::new_v4().unwrap();
    not_listening.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = not_listening.local_addr().unwrap();
    let base_url = format!("http://me:hunter2@{address}/v1?token=hunter2");
    let error = models(json!({"test": {"api": "openai-chat", "base_url": base_url}}))
        .connect("test", None, None)
        .await
        .map(drop)
        .unwrap_err();
    assert_eq!(error.kind, Transient);
    assert!(error.message.contains(&format!("http://{address}/v1 is running")), "{error}");
    assert!(!error.message.contains("hunter2"), "{error}");
}
