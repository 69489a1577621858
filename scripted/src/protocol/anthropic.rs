//! Anthropic's Messages API.

use axum::http::Uri;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Content, Named, Protocol, Usage, Writer, event, halves};
use crate::{
    Role, Seen, SeenCall, SeenMessage,
    rules::{self, Violation, require},
};

pub struct Anthropic;

#[derive(Deserialize)]
struct Body {
    model: String,
    #[serde(default)]
    stream: bool,
    max_tokens: u64,
    thinking: Option<Thinking>,
    system: Option<Content<Block>>,
    #[serde(default)]
    tools: Vec<Named>,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Thinking {
    budget_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Message {
    role: Speaker,
    content: Content<Block>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    User,
    Assistant,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text { text: String },
    Image { source: Source },
    Thinking { thinking: String, signature: String },
    RedactedThinking,
    ToolUse { id: String, name: String, input: Value },
    ToolResult { tool_use_id: String, content: Option<Content<Block>> },
}

#[derive(Deserialize)]
struct Source {
    data: String,
}

fn blocks(content: Content<Block>) -> Vec<Block> {
    content.into_parts(|text| Block::Text { text })
}

impl Protocol for Anthropic {
    fn read(&self, _: &Uri, json: &str, seen: &mut Seen) -> Result<(), Violation> {
        let body: Body = serde_json::from_str(json)?;
        seen.model = body.model;
        require(seen.headers.contains_key("anthropic-version"), "the anthropic-version header is required")?;
        require(body.stream, "this server only streams")?;
        require(
            json.matches("\"cache_control\":").count() <= 4,
            "at most 4 blocks can have `cache_control`",
        )?;
        let budget = body.thinking.and_then(|thinking| thinking.budget_tokens);
        let fits = budget.is_none_or(|budget| (1024..body.max_tokens).contains(&budget));
        require(fits, "`budget_tokens` must be at least 1024 and less than `max_tokens`")?;
        seen.tools = body.tools.into_iter().map(|tool| tool.name).collect();
        seen.system = read_plain(SeenMessage::default(), body.system)?.text;
        let ends_with_user = body.messages.last().is_none_or(|message| message.role == Speaker::User);
        require(ends_with_user, "the conversation must end with a user message")?;
        body.messages.into_iter().try_for_each(|message| read_message(message, seen))
    }

    fn writer(&self, seen: &Seen) -> Box<dyn Writer> {
        Box::new(Events { model: seen.model.clone(), index: 0, is_in_text: false, has_calls: false })
    }

    fn error(&self, status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "authentication_error",
            404 => "not_found_error",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        json!({"type": "error", "error": {"type": kind, "message": message}})
    }

    fn overflow(&self) -> Value {
        self.error(400, "prompt is too long: 210000 tokens > 200000 maximum")
    }
}

fn read_message(message: Message, seen: &mut Seen) -> Result<(), Violation> {
    let blocks = blocks(message.content);
    require(!blocks.is_empty(), "a message cannot be empty")?;
    require(!matches!(blocks.last(), Some(Block::Thinking { .. })), "a message cannot end in thinking")?;
    for block in blocks {
        match (message.role, block) {
            (Speaker::User, Block::ToolResult { tool_use_id, content }) => {
                seen.messages.push(read_plain(SeenMessage::result(tool_use_id), content)?);
            }
            // A message for each text, so that what was sent apart is seen apart in every protocol.
            (Speaker::User, block @ Block::Text { .. }) => {
                seen.messages
                    .push(read_plain(SeenMessage::new(Role::User), Some(Content::Parts(vec![block])))?);
            }
            (Speaker::User, block) => read_block(seen.continuing(Role::User), block)?,
            (Speaker::Assistant, Block::Thinking { thinking, signature }) => {
                require(
                    signature == rules::signature(&seen.model, &thinking),
                    "invalid `signature` in `thinking` block",
                )?;
                seen.continuing(Role::Assistant).reasoning += &thinking;
            }
            (Speaker::Assistant, Block::RedactedThinking) => {}
            (Speaker::Assistant, Block::ToolUse { id, name, input }) => {
                let is_plain = id.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
                require(is_plain && !id.is_empty(), "a `tool_use` id must match ^[a-zA-Z0-9_-]+$")?;
                seen.continuing(Role::Assistant).calls.push(SeenCall { id, name, arguments: input });
            }
            (Speaker::Assistant, block) => read_block(seen.continuing(Role::Assistant), block)?,
        }
    }
    Ok(())
}

fn read_plain(mut message: SeenMessage, content: Option<Content<Block>>) -> Result<SeenMessage, Violation> {
    content.into_iter().flat_map(blocks).try_for_each(|block| read_block(&mut message, block))?;
    Ok(message)
}

fn read_block(message: &mut SeenMessage, block: Block) -> Result<(), Violation> {
    match block {
        Block::Text { text } if text.trim().is_empty() => {
            return Err(Violation::Rule("a text block cannot be blank"));
        }
        Block::Text { text } => message.push_text(text),
        Block::Image { source } => message.images.push(source.data),
        _ => return Err(Violation::Rule("a block of this type cannot be here")),
    }
    Ok(())
}

struct Events {
    model: String,
    /// Of the open block, or the next one.
    index: usize,
    is_in_text: bool,
    has_calls: bool,
}

impl Events {
    fn open(&mut self, block: Value) -> String {
        self.close_text()
            + &event("content_block_start", json!({"index": self.index, "content_block": block}))
    }

    fn delta(&self, delta: Value) -> String {
        event("content_block_delta", json!({"index": self.index, "delta": delta}))
    }

    fn close(&mut self) -> String {
        self.index += 1;
        event("content_block_stop", json!({"index": self.index - 1}))
    }

    fn close_text(&mut self) -> String {
        if std::mem::take(&mut self.is_in_text) { self.close() } else { String::new() }
    }
}

impl Writer for Events {
    fn start(&mut self, usage: Usage) -> String {
        let usage = json!({
            "input_tokens": usage.input - usage.cached,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": 0,
            "output_tokens": 0,
        });
        let message = json!({"id": "msg_scripted", "role": "assistant", "model": self.model, "content": [], "usage": usage});
        event("message_start", json!({"message": message})) + &self.keep_alive()
    }

    fn reasoning(&mut self, text: &str) -> String {
        self.open(json!({"type": "thinking", "thinking": "", "signature": ""}))
            + &halves(text)
                .map(|half| self.delta(json!({"type": "thinking_delta", "thinking": half})))
                .concat()
            + &self
                .delta(json!({"type": "signature_delta", "signature": rules::signature(&self.model, text)}))
            + &self.close()
    }

    fn text(&mut self, text: &str) -> String {
        let start =
            if self.is_in_text { String::new() } else { self.open(json!({"type": "text", "text": ""})) };
        self.is_in_text = true;
        start + &self.delta(json!({"type": "text_delta", "text": text}))
    }

    fn call(&mut self, id: &str, name: &str, arguments: &str) -> String {
        self.has_calls = true;
        self.open(json!({"type": "tool_use", "id": id, "name": name, "input": {}}))
            + &halves(arguments)
                .map(|half| self.delta(json!({"type": "input_json_delta", "partial_json": half})))
                .concat()
            + &self.close()
    }

    fn finish(&mut self, at_limit: bool, usage: Usage) -> String {
        let reason = match (at_limit, self.has_calls) {
            (true, _) => "max_tokens",
            (false, true) => "tool_use",
            (false, false) => "end_turn",
        };
        self.close_text()
            + &event(
                "message_delta",
                json!({"delta": {"stop_reason": reason}, "usage": {"output_tokens": usage.output}}),
            )
            + &event("message_stop", json!({}))
    }

    fn error(&mut self, message: &str) -> String {
        event("error", Anthropic.error(529, message))
    }

    fn keep_alive(&self) -> String {
        event("ping", json!({}))
    }
}
