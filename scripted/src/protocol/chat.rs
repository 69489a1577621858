//! OpenAI's chat completions, with DeepSeek's reasoning and cache counter.

use axum::http::Uri;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Content, FunctionTool, Protocol, Usage, Writer, data, halves};
use crate::{
    Role, Seen, SeenCall, SeenMessage,
    rules::{self, Violation, require},
};

pub struct Chat;

#[derive(Deserialize)]
struct Body {
    model: String,
    #[serde(default)]
    stream: bool,
    stream_options: Option<StreamOptions>,
    tools: Option<Vec<FunctionTool>>,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Deserialize)]
struct Message {
    role: Speaker,
    content: Option<Content<Part>>,
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<Call>>,
    tool_call_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    Text { text: String },
    ImageUrl { image_url: ImageUrl },
}

#[derive(Deserialize)]
struct ImageUrl {
    url: String,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: String,
}

impl Protocol for Chat {
    fn read(&self, _: &Uri, body: &str, seen: &mut Seen) -> Result<(), Violation> {
        let body: Body = serde_json::from_str(body)?;
        seen.model = body.model;
        require(body.stream, "this server only streams")?;
        require(body.stream_options.is_some_and(|options| options.include_usage), "usage was not asked for")?;
        require(
            body.tools.as_ref().is_none_or(|tools| !tools.is_empty()),
            "`tools` cannot be an empty list",
        )?;
        seen.tools = body.tools.into_iter().flatten().map(|tool| tool.function.name).collect();
        for message in body.messages {
            match message.role {
                Speaker::System => seen.system += &message.read(Role::User)?.text,
                Speaker::User => seen.messages.push(message.read(Role::User)?),
                Speaker::Assistant => seen.messages.push(message.read(Role::Assistant)?),
                Speaker::Tool => seen.messages.push(message.read(Role::Tool)?),
            }
        }
        Ok(())
    }

    fn writer(&self, _: &Seen) -> Box<dyn Writer> {
        Box::new(Chunks { calls: 0 })
    }

    fn error(&self, status: u16, message: &str) -> Value {
        let kind = if status >= 500 { "server_error" } else { "invalid_request_error" };
        json!({"error": {"message": message, "type": kind, "param": null, "code": null}})
    }

    fn overflow(&self) -> Value {
        self.error(
            400,
            "This model's maximum context length is 131072 tokens. However, you requested 140000 tokens.",
        )
    }
}

impl Message {
    fn read(self, role: Role) -> Result<SeenMessage, Violation> {
        let mut seen = SeenMessage::new(role);
        seen.reasoning = self.reasoning_content.unwrap_or_default();
        seen.call_id = self.tool_call_id;
        match self.content {
            Some(Content::Text(text)) => seen.text = text,
            Some(Content::Parts(parts)) => {
                for part in parts {
                    match part {
                        Part::Text { text } => seen.push_text(text),
                        Part::ImageUrl { image_url } => seen.images.push(rules::image_data(&image_url.url)?),
                    }
                }
            }
            None => require(role == Role::Assistant, "`content` is required")?,
        }
        require(role == Role::User || seen.images.is_empty(), "only a user message can hold images")?;
        require(
            self.tool_calls.as_ref().is_none_or(|calls| !calls.is_empty()),
            "`tool_calls` cannot be empty",
        )?;
        for Call { id, function } in self.tool_calls.into_iter().flatten() {
            seen.calls.push(SeenCall {
                id,
                name: function.name,
                arguments: rules::parse_arguments(&function.arguments),
            });
        }
        let is_empty = role == Role::Assistant && seen.text.is_empty() && seen.calls.is_empty();
        require(!is_empty, "an assistant message needs `content` or `tool_calls`")?;
        Ok(seen)
    }
}

struct Chunks {
    calls: usize,
}

/// Written out by hand: a benchmark sends tens of thousands.
fn chunk(delta: impl std::fmt::Display, finish_reason: &str) -> String {
    format!(
        "data: {{\"id\":\"chatcmpl-scripted\",\"object\":\"chat.completion.chunk\",\
         \"choices\":[{{\"index\":0,\"delta\":{delta},\"finish_reason\":{finish_reason}}}]}}\n\n"
    )
}

impl Writer for Chunks {
    fn start(&mut self, _: Usage) -> String {
        chunk(json!({"role": "assistant", "content": ""}), "null")
    }

    fn reasoning(&mut self, text: &str) -> String {
        halves(text).map(|half| chunk(json!({"content": null, "reasoning_content": half}), "null")).concat()
    }

    fn text(&mut self, text: &str) -> String {
        chunk(format_args!("{{\"content\":{}}}", Value::from(text)), "null")
    }

    fn call(&mut self, id: &str, name: &str, arguments: &str) -> String {
        let index = self.calls;
        self.calls += 1;
        let head = json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}});
        let rest = halves(arguments).map(|half| json!({"index": index, "function": {"arguments": half}}));
        [head].into_iter().chain(rest).map(|call| chunk(json!({"tool_calls": [call]}), "null")).collect()
    }

    fn finish(&mut self, at_limit: bool, usage: Usage) -> String {
        let reason = match (at_limit, self.calls) {
            (true, _) => "\"length\"",
            (false, 0) => "\"stop\"",
            (false, _) => "\"tool_calls\"",
        };
        let usage = json!({"choices": [], "usage": {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_cache_hit_tokens": usage.cached,
            "prompt_cache_miss_tokens": usage.input - usage.cached,
        }});
        chunk("{}", reason) + &data(&usage) + "data: [DONE]\n\n"
    }

    fn error(&mut self, message: &str) -> String {
        data(&Chat.error(500, message))
    }
}
