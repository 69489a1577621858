//! Reading an answer: text, reasoning, calls, usage and cost.

use std::collections::HashSet;

use goalpost::model::{Api, Request};
use goalpost_e2e::*;
use shared::{
    live::Channel,
    message::{StopReason, Usage},
    units::{Tokens, Usd},
};

use crate::rig::*;

#[tokio::test]
async fn reasoning_text_and_parallel_calls_arrive_whole() {
    for api in Api::ALL {
        let reply = Reply::deltas(["Grüß ", "\"世界\"\n"])
            .reasoning("Two files.")
            .and_call("read", json!({"path": "a"}))
            .and_call("read", json!({"path": "b"}));
        let mut rig = Rig::new(api, [reply]).await;
        let answer = rig.hello().await.unwrap();
        assert_eq!([&answer.message.text, &rig.streamed(Channel::Text)], ["Grüß \"世界\"\n"; 2]);
        assert_eq!([&answer.message.reasoning, &rig.streamed(Channel::Reasoning)], ["Two files."; 2]);
        assert_eq!(calls(&answer), [r#"read {"path":"a"}"#, r#"read {"path":"b"}"#]);
        assert_eq!(answer.message.stop, StopReason::Finished);
        let seen = rig.last_request();
        assert_eq!([&seen.model, &seen.system, seen.last_text()], ["model", "Be brief.", "hello"]);
        assert_eq!(seen.tools, ["read"]);
    }
}

#[tokio::test]
async fn a_delta_is_shown_before_the_answer_ends() {
    for api in Api::ALL {
        let gate = Gate::new();
        let rig = Rig::new(api, [Reply::text("partial").hold(&gate).then_text(" rest")]).await;
        let request = Request { system: "", tools: &[], messages: &[user("hi")], effort: None };
        let answer = rig.model.stream(&request, &mut |_, _| gate.open()).await.unwrap();
        assert_eq!(answer.message.text, "partial rest");
    }
}

#[tokio::test]
async fn twenty_thousand_deltas_arrive_in_order() {
    let pieces: Vec<_> = (0..20_000).map(|n| format!("{n}é ")).collect();
    for api in Api::ALL {
        let mut rig = Rig::new(api, [Reply::deltas(&pieces)]).await;
        assert_eq!(rig.hello().await.unwrap().message.text, pieces.concat());
        assert_eq!(rig.deltas.len(), pieces.len());
    }
}

#[tokio::test]
async fn usage_is_priced_only_when_the_price_is_known() {
    let price =
        json!({"models": {"model": {"usd_per_million": {"input": 2, "cached_input": 0.5, "output": 10}}}});
    for api in Api::ALL {
        let reply = Reply::text("hi").usage(3_000_000, 100_000).cached(2_000_000);
        let mut rig = Rig::with(api, "test/model", price.clone(), [reply.clone(), reply]).await;
        // Ollama has no cache counter.
        let (cached, cost) = if api == Api::Ollama { (0, 7.0) } else { (2_000_000, 4.0) };
        let usage = Usage {
            input: Tokens(3_000_000),
            cached_input: Tokens(cached),
            output: Tokens(100_000),
            cost: None,
            estimated: false,
        };
        assert!(rig.model.is_priced());
        assert_eq!(rig.hello().await.unwrap().message.usage, Some(Usage { cost: Some(Usd(cost)), ..usage }));
        rig.switch_to("test/unpriced");
        assert!(!rig.model.is_priced());
        assert_eq!(rig.hello().await.unwrap().message.usage, Some(usage));
    }
}

#[tokio::test]
async fn empty_arguments_become_an_empty_object() {
    for api in Api::ALL {
        let answer = Rig::new(api, [Reply::raw_call("read", "")]).await.hello().await.unwrap();
        assert_eq!(calls(&answer), ["read {}"]);
    }
}

#[tokio::test]
async fn the_output_limit_is_reported() {
    for api in Api::ALL {
        let answer = Rig::new(api, [Reply::text("and th").at_output_limit()]).await.hello().await.unwrap();
        assert_eq!((answer.message.stop, &*answer.message.text), (StopReason::Length, "and th"));
    }
}

#[tokio::test]
async fn calls_stay_apart_however_a_chat_server_numbers_them() {
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: &str| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (a, b, open, close_a, close_b) = (r#"{"p":1}"#, r#"{"p":2}"#, r#"{"p":"#, "1}", "2}");
    let (first, second) = (Some(0), Some(1));
    let cases: [(&str, &[_]); 8] = [
        (
            "interleaved",
            &[
                (first, "a", "f", open),
                (second, "b", "f", open),
                (first, "", "", close_a),
                (second, "", "", close_b),
            ],
        ),
        (
            "always index 0",
            &[
                (first, "a", "f", open),
                (first, "", "", close_a),
                (first, "b", "f", open),
                (first, "", "", close_b),
            ],
        ),
        (
            "no index",
            &[
                (None, "a", "f", open),
                (None, "b", "f", open),
                (None, "a", "", close_a),
                (None, "b", "", close_b),
            ],
        ),
        ("no index or id", &[(None, "", "f", a), (None, "", "f", b)]),
        ("one id for both", &[(first, "a", "f", a), (second, "a", "f", b)]),
        (
            "id and name repeated",
            &[(first, "a", "f", open), (first, "a", "f", close_a), (second, "b", "f", b)],
        ),
        (
            "a new id on each piece",
            &[(first, "a", "f", open), (first, "x", "", close_a), (second, "b", "f", b)],
        ),
        (
            "the name comes late",
            &[(first, "a", "", ""), (first, "", "f", a), (second, "b", "f", b), (Some(2), "", "", "")],
        ),
    ];
    for (case, pieces) in cases {
        let deltas = pieces.iter().map(|&(index, id, name, arguments)| piece(index, id, name, arguments));
        let answer = Rig::new(Api::OpenaiChat, [chat_deltas(deltas)]).await.hello().await.unwrap();
        assert_eq!(calls(&answer), [format!("f {a}"), format!("f {b}")], "{case}");
        let ids: HashSet<_> = answer.calls.iter().map(|call| call.call_id.as_str()).collect();
        assert!(ids.len() == 2 && !ids.contains(""), "{case}");
    }
}

#[tokio::test]
async fn odd_but_valid_streams_are_read() {
    let streams = [
        (
            Api::OpenaiChat,
            vec![
                r#"{"choices":[{"delta":{"content":"hi","tool_calls":null},"finish_reason":"stop"}],"usage":null}"#,
                r#"{"usage":{"prompt_tokens":5,"completion_tokens":2}}"#,
            ],
        ),
        (
            Api::OpenaiResponses,
            vec![
                r#"{"type":"response.output_text.delta","delta":"hi"}"#,
                r#"{"type":"response.completed","response":{"usage":{"input_tokens":5,"output_tokens":2}}}"#,
            ],
        ),
        (
            Api::Anthropic,
            vec![
                r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"hi"}}"#,
                r#"{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":5,"output_tokens":2}}"#,
            ],
        ),
        (
            Api::Gemini,
            vec![
                r#"{"candidates":[{"content":{"parts":[{"text":"hi"}]},"finishReason":"STOP"}]}"#,
                r#"{"usageMetadata":{"promptTokenCount":5,"candidatesTokenCount":2}}"#,
            ],
        ),
        (
            Api::Ollama,
            vec![r#"{"message":{"content":"hi"}}"#, r#"{"done":true,"prompt_eval_count":5,"eval_count":2}"#],
        ),
    ];
    let unknown = r#"{"type":"novelty","delta":[1]}"#;
    for (api, frames) in streams {
        // A byte order mark, a comment, CRLF, no space after `data:`, and no line break at the end.
        let body = match api {
            Api::Ollama => format!("\u{feff}{unknown}\r\n\r\n{}", frames.join("\r\n")),
            _ => format!(
                "\u{feff}: hi\n\nevent: new\ndata:{unknown}\n\ndata: ping\n\ndata:{}",
                frames.join("\r\n\r\ndata:")
            ),
        };
        let message = Rig::new(api, [Reply::raw(body)]).await.hello().await.unwrap().message;
        assert_eq!((&*message.text, message.usage.unwrap().total()), ("hi", Tokens(7)));
    }
}

#[tokio::test]
async fn usage_that_was_not_reported_is_unknown() {
    let mut rig = Rig::new(Api::OpenaiChat, [chat_deltas([json!({"content": "hi"})])]).await;
    assert_eq!(rig.hello().await.unwrap().message.usage, None);
}
