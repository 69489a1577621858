//! The scripted server refuses what a provider refuses. Without that, the other tests would prove little.

use goalpost::model::{Api, Message};
use goalpost_e2e::*;

use crate::rig::*;

/// A rig, and a conversation that ends in a reasoned call and its result.
async fn after_a_call(api: Api) -> (Rig, Vec<Message>) {
    let mut rig = Rig::new(api, [read("a").reasoning("the plan"), Reply::text("ok")]).await;
    let mut messages = vec![user("go")];
    rig.step(&mut messages).await;
    (rig, messages)
}

#[tokio::test]
async fn an_unpaired_call_or_result_is_refused() {
    for api in Api::ALL {
        let (mut rig, messages) = after_a_call(api).await;
        let [prompt, call, result] = messages.try_into().unwrap();
        rig.ask(&[prompt.clone(), call.clone(), prompt.clone()]).await.unwrap_err();
        rig.ask(&[prompt.clone(), call, prompt.clone(), result.clone()]).await.unwrap_err();
        rig.ask(&[prompt, result]).await.unwrap_err();
        assert_eq!(rig.server.violations().len(), 3);
    }
}

#[tokio::test]
async fn missing_or_altered_reasoning_is_refused() {
    for api in Api::ALL {
        for is_missing in [true, false] {
            let (mut rig, mut messages) = after_a_call(api).await;
            let Message::Assistant { message, .. } = &mut messages[1] else { unreachable!() };
            message.reasoning = if is_missing { String::new() } else { "a plan".into() };
            message.replay =
                message.replay.take().filter(|_| !is_missing).map(|json| json.replace("the plan", "a plan"));
            rig.ask(&messages).await.unwrap_err();
            assert_eq!(rig.server.violations().len(), 1);
        }
    }
}

#[tokio::test]
async fn bad_arguments_and_empty_content_are_refused() {
    let (user, blank) =
        (json!({"role": "user", "content": "hi"}), json!({"role": "assistant", "content": ""}));
    let chat = |messages| json!({"model": "m", "stream": true, "stream_options": {"include_usage": true}, "messages": messages});
    let call = json!({"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{"}}]});
    let gemini = "models/m:streamGenerateContent?alt=sse";
    let unsigned =
        json!({"role": "model", "parts": [{"functionCall": {"id": "c", "name": "f", "args": {}}}]});
    let item = json!({"type": "function_call", "call_id": "c", "name": "f", "arguments": "{"});
    let cases = [
        ("chat/completions", chat(json!([user, call])), "not a JSON object"),
        ("chat/completions", chat(json!([user, blank, user])), "needs `content`"),
        ("responses", json!({"model": "m", "stream": true, "input": [item]}), "not a JSON object"),
        (
            "messages",
            json!({"model": "m", "stream": true, "max_tokens": 9, "messages": [user, blank, user]}),
            "blank",
        ),
        (gemini, json!({"contents": [{"parts": []}]}), "must not be empty"),
        (gemini, json!({"contents": [unsigned]}), "missing its thought signature"),
    ];
    let server = ScriptedModel::start([]).await;
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    for (route, body, words) in cases {
        let request =
            http.post(format!("{}/{route}", server.base_url())).header("anthropic-version", "2023-06-01");
        let response = request.json(&body).send().await.unwrap();
        assert_eq!(response.status(), 400);
        let text = response.text().await.unwrap();
        assert!(text.contains(words), "{route}: {text}");
    }
}

#[tokio::test]
async fn a_script_that_runs_out_says_so() {
    let error = Rig::new(Api::OpenaiChat, []).await.hello().await.unwrap_err();
    assert!(error.message.contains("the script ran out before request 0"), "{error}");
}
