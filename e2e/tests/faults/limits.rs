//! The limits in `docs/rpc.md`. What is just within one is taken, and what is just over it is refused by name.

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::{StreamExt, stream};
use goalpost_e2e::*;

use crate::bystander::Bystander;

const MIB: usize = 1 << 20;

/// The figure in the manual's table.
fn stated(what: &str) -> usize {
    let manual = include_str!("../../../docs/rpc.md");
    let row = manual.lines().find_map(|line| line.strip_prefix(&format!("| {what} | ")));
    row.expect(what).split(' ').next().unwrap().parse().unwrap()
}

#[track_caller]
fn assert_too_large(outcome: Result<Value, Refusal>, figure: String) {
    let refusal = outcome.expect_err(&figure);
    assert_eq!((refusal.status, refusal.code.as_str()), (413, "too-large"), "{refusal:?}");
    has(refusal.message, &figure);
}

/// A session in mid-turn, so that prompts are only queued.
async fn busy() -> (ScriptedModel, Host, Session) {
    let bystander = Bystander::default();
    let model = bystander.model(|_| Reply::text("ok")).await;
    let host = Host::with(&model).await;
    let session = bystander.begin(&host).await;
    (model, host, session)
}

#[tokio::test]
async fn a_prompts_text_and_the_text_in_a_queue_are_limited() {
    let (_model, _host, session) = busy().await;
    let (prompt, queue) = (stated("A prompt's text"), stated("The text of a session's queued prompts"));
    let longest = "x".repeat(prompt * MIB);
    assert_too_large(session.try_prompt(&format!("{longest}x")).await, format!("{prompt} MiB"));
    for _ in 0..queue / prompt {
        session.prompt(&longest).await;
    }
    assert_too_large(session.try_prompt("x").await, format!("{queue} MiB"));
}

#[tokio::test]
async fn the_prompts_in_a_queue_are_limited_and_commands_still_run() {
    let (_model, _host, session) = busy().await;
    let limit = stated("A session's queued prompts");
    for _ in 0..limit {
        session.prompt("more").await;
    }
    assert_too_large(session.try_prompt("more").await, format!("{limit} prompts"));
    has(session.prompt("/goal").await, "No goal");
    assert_eq!(session.log().await.count("queue/add"), limit);
}

#[tokio::test]
async fn an_image_is_limited() {
    let (_model, _host, session) = busy().await;
    let limit = stated("An image");
    let send = async |bytes| {
        let image = json!({ "type": "image", "mediaType": "image/png", "data": BASE64_STANDARD.encode(vec![0; bytes]) });
        session.try_call("session.prompt", json!({ "content": [image] })).await
    };
    assert_too_large(send(limit * MIB + 1).await, format!("{limit} MiB"));
    send(limit * MIB).await.unwrap();
}

#[tokio::test]
async fn a_requests_size_and_nesting_are_limited() {
    let host = Host::keyless().await;
    let (size, depth) = (stated("A request"), stated("Nesting in a request"));
    let send = async |body: String| Api::outcome(host.request("session.list").body(body)).await;
    let padded = |bytes: usize| "{}".to_owned() + &" ".repeat(bytes - 2);
    send(padded(size * MIB)).await.unwrap();
    // The refusal does not wait for the body's end.
    let endless = stream::iter([std::io::Result::Ok(padded(size * MIB + 1))]).chain(stream::pending());
    let endless = host.request("session.list").body(reqwest::Body::wrap_stream(endless));
    assert_too_large(Api::outcome(endless).await, format!("{size} MiB"));

    let nested = |levels: usize| {
        format!(r#"{{"a":"\"{}","b":{}{}}}"#, "[".repeat(99), "[".repeat(levels - 1), "]".repeat(levels - 1))
    };
    send(nested(depth)).await.unwrap();
    for levels in [depth + 1, 1_000_000] {
        assert_too_large(send(nested(levels)).await, format!("{depth} levels"));
    }
}

#[tokio::test]
async fn a_clients_frame_is_limited() {
    let host = Host::keyless().await;
    let (limit, mut socket) = (stated("A WebSocket frame from a client"), host.socket().await);
    let frame = |bytes: usize| json!({ "subscribe": "x".repeat(bytes - r#"{"subscribe":""}"#.len()) });
    socket.send(frame(limit << 10)).await;
    assert_eq!(socket.next_of("refused").await["code"], "unknown-session");
    socket.send(frame((limit << 10) + 1)).await;
    has(socket.next_of("refused").await["message"].as_str().unwrap(), &format!("{limit} KiB"));
}

#[tokio::test]
async fn endless_nesting_from_a_model_or_in_a_file_crashes_nothing() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let call = Reply::raw_call("todo", format!(r#"{{"items":{deep}}}"#));
    let model = ScriptedModel::start([call, Reply::text("ok")]).await;
    let host = Host::setup()
        .model(&model)
        .file(".mcp.json", format!(r#"{{"mcpServers":{{"a":{deep}}}}}"#))
        .start()
        .await;
    host.setup.write(".goalpost/commands/a/b/c/d.md", "Too deep");
    let session = host.new_session().await;
    has(session.prompt("/help").await, "commands/a/b/c cannot be read: it is more than 3 folders deep");
    let log = session.run("go").await;
    has(log.results()[0], "not valid");
    assert_eq!(log.last("turn/end")["outcome"], "completed");
    has(session.prompt("/mcp").await, "recursion limit");
    let (code, said) = Host::setup().key(&format!("model = {deep}")).goalpost(&["run", "/help"]).await;
    assert!(code == 1 && said.contains("config.toml, line 1"), "{said}");
}
