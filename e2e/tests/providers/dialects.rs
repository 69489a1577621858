//! What is particular to one provider.

use goalpost::model::Api;
use goalpost_e2e::*;
use shared::units::{Tokens, Usd};

use crate::rig::*;

#[tokio::test]
async fn effort_and_limits_are_sent_in_each_providers_form() {
    let thinking = "/generationConfig/thinkingConfig";
    let cases = [
        (Api::OpenaiChat, "deepseek/m", json!({"/reasoning_effort": "medium", "/max_tokens": 16000})),
        (Api::OpenaiChat, "openai/m", json!({"/max_completion_tokens": 16000, "/max_tokens": null})),
        (
            Api::OpenaiChat,
            "openrouter/anthropic/m",
            json!({"/reasoning/effort": "medium", "/cache_control/type": "ephemeral"}),
        ),
        (
            Api::OpenaiResponses,
            "openai/gpt-5",
            json!({"/reasoning/effort": "medium", "/max_output_tokens": 16000, "/store": false, "/tools/0/strict": false}),
        ),
        (Api::OpenaiResponses, "openai/gpt-4.1", json!({"/reasoning": null, "/include": null})),
        (
            Api::Anthropic,
            "anthropic/claude-opus-4-7",
            json!({"/thinking/type": "adaptive", "/output_config/effort": "medium", "/max_tokens": 16000}),
        ),
        (
            Api::Anthropic,
            "anthropic/claude-haiku-4-5",
            json!({"/thinking/budget_tokens": 8192, "/output_config": null}),
        ),
        (Api::Anthropic, "anthropic/claude-opus-4-20250514", json!({"/thinking/type": "enabled"})),
        (
            Api::Gemini,
            "gemini/gemini-3-flash",
            json!({thinking: {"includeThoughts": true, "thinkingLevel": "medium"}, "/generationConfig/maxOutputTokens": 16000}),
        ),
        (
            Api::Gemini,
            "gemini/gemini-2.5-pro",
            json!({thinking: {"includeThoughts": true, "thinkingBudget": 8192}}),
        ),
        (Api::Gemini, "gemini/gemini-2.0-flash", json!({thinking: null})),
        (
            Api::Ollama,
            "ollama/gpt-oss:20b",
            json!({"/think": "medium", "/options": {"num_ctx": 64000, "num_predict": 16000}, "/truncate": false}),
        ),
        (Api::Ollama, "ollama/qwen3", json!({"/think": true})),
    ];
    for (api, name, expected) in cases {
        let model = json!({"effort": "medium", "max_output_tokens": 16000, "context_tokens": 64000});
        let table = json!({"models": {name.split_once('/').unwrap().1: model}});
        let mut rig = Rig::with(api, name, table, [Reply::text("ok")]).await;
        rig.hello().await.unwrap();
        let body = rig.last_request().json();
        for (pointer, value) in expected.as_object().unwrap() {
            assert_eq!(body.pointer(pointer).unwrap_or(&Value::Null), value, "{pointer}");
        }
    }
}

#[tokio::test]
async fn the_key_travels_in_each_protocols_header() {
    for api in Api::ALL {
        let mut rig = Rig::new(api, [Reply::text("ok")]).await;
        rig.hello().await.unwrap();
        let (header, scheme) = match api {
            Api::Anthropic => ("x-api-key", ""),
            Api::Gemini => ("x-goog-api-key", ""),
            _ => ("authorization", "Bearer "),
        };
        assert_eq!(rig.last_request().headers[header], format!("{scheme}{KEY}"));
    }
}

#[tokio::test]
async fn anthropic_gets_its_blocks_back_in_order_and_is_asked_to_cache() {
    let blocks = [
        json!({"type": "redacted_thinking", "data": "one"}),
        json!({"type": "text", "text": "First."}),
        json!({"type": "tool_use", "id": "t1", "name": "read", "input": {"path": "a"}}),
        json!({"type": "redacted_thinking", "data": "two"}),
        json!({"type": "text", "text": "Second."}),
    ];
    let starts = blocks
        .iter()
        .zip(0..)
        .map(|(block, index)| json!({"type": "content_block_start", "index": index, "content_block": block}));
    let usage = json!({"input_tokens": 1_000_000, "cache_creation_input_tokens": 2_000_000, "cache_read_input_tokens": 4_000_000});
    let end = json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage});
    let price = json!({"input": 4, "cache_write": 5, "cached_input": 0.25, "output": 20});
    let table = json!({"models": {"model": {"usd_per_million": price}}});
    let mut rig =
        Rig::with(Api::Anthropic, "test/model", table, [events(starts.chain([end])), Reply::text("ok")])
            .await;
    let mut messages = vec![user("go")];
    let usage = rig.step(&mut messages).await.message.usage.unwrap();
    assert_eq!((usage.input, usage.cost), (Tokens(7_000_000), Some(Usd(15.0))));
    rig.step(&mut messages).await;
    let body = rig.last_request().json();
    assert_eq!(body["messages"][1]["content"], json!(blocks));
    for marked in [&body["system"][0], &body["messages"][0]["content"][0], &body["messages"][2]["content"][0]]
    {
        assert_eq!(marked["cache_control"], json!({"type": "ephemeral"}));
    }
}

#[tokio::test]
async fn openrouter_reports_its_cost_and_gets_its_reasoning_details_back() {
    let detail = |text: &str, signature: Option<&str>| json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
    let encrypted = json!({"type": "reasoning.encrypted", "index": 0, "data": "xyz"});
    let deltas = [
        json!({"reasoning": "Hm", "reasoning_details": [detail("Hm", None)]}),
        json!({"reasoning": "m.", "reasoning_details": [detail("m.", Some("sig")), encrypted], "content": "Hi"}),
    ];
    let end = json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 9, "cost": 0.25}});
    let reply = events(deltas.map(|delta| json!({"choices": [{"delta": delta}]})).into_iter().chain([end]));
    let mut rig = Rig::with(Api::OpenaiChat, "openrouter/a/b", json!({}), [reply, Reply::text("ok")]).await;
    let message = {
        let mut messages = vec![user("go")];
        let message = rig.step(&mut messages).await.message;
        messages.push(user("more"));
        rig.step(&mut messages).await;
        message
    };
    assert!(rig.model.is_priced());
    assert_eq!((&*message.reasoning, message.usage.unwrap().cost), ("Hmm.", Some(Usd(0.25))));
    let sent = &rig.last_request().json()["messages"][2];
    assert_eq!(sent["reasoning_details"], json!([detail("Hmm.", Some("sig")), encrypted]));
}

#[tokio::test]
async fn deepseek_gets_a_reasoning_field_on_another_models_call() {
    let mut messages = vec![user("go")];
    Rig::new(Api::Anthropic, [Reply::call("read", json!({}))]).await.step(&mut messages).await;
    let mut rig = Rig::with(Api::OpenaiChat, "deepseek/m", json!({}), [Reply::text("ok")]).await;
    rig.step(&mut messages).await;
    assert_eq!(rig.last_request().json()["messages"][2]["reasoning_content"], "");
}

#[tokio::test]
async fn openai_gets_the_phase_of_its_text_back() {
    let reply = events([
        json!({"type": "response.output_text.delta", "delta": "On it."}),
        json!({"type": "response.output_item.done", "item": {"type": "message", "phase": "commentary"}}),
        json!({"type": "response.completed", "response": {}}),
    ]);
    let mut rig = Rig::new(Api::OpenaiResponses, [reply, Reply::text("ok")]).await;
    let mut messages = vec![user("go")];
    rig.step(&mut messages).await;
    messages.push(user("more"));
    rig.step(&mut messages).await;
    let expected =
        json!({"type": "message", "role": "assistant", "content": "On it.", "phase": "commentary"});
    assert_eq!(rig.last_request().json()["input"][1], expected);
}
