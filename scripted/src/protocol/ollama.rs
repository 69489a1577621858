//! Ollama's own chat protocol: one JSON object a line.

use axum::http::Uri;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{FunctionTool, Protocol, Usage, Writer, halves};
use crate::{
    Role, Seen, SeenCall, SeenMessage,
    rules::{Violation, require},
};

pub struct Ollama;

#[derive(Deserialize)]
struct Body {
    model: String,
    stream: Option<bool>,
    #[serde(default)]
    tools: Vec<FunctionTool>,
    messages: Vec<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    role: String,
    content: String,
    thinking: String,
    images: Vec<String>,
    tool_calls: Vec<Call>,
    tool_call_id: Option<String>,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: Value,
}

impl Protocol for Ollama {
    fn read(&self, _: &Uri, body: &str, seen: &mut Seen) -> Result<(), Violation> {
        let body: Body = serde_json::from_str(body)?;
        seen.model = body.model;
        require(body.stream != Some(false), "this server only streams")?;
        seen.tools = body.tools.into_iter().map(|tool| tool.function.name).collect();
        for Message { role, content: text, thinking: reasoning, images, tool_calls, tool_call_id: call_id } in
            body.messages
        {
            let role = match &*role {
                "system" => {
                    seen.system += &text;
                    continue;
                }
                "user" => Role::User,
                "assistant" => Role::Assistant,
                "tool" => Role::Tool,
                _ => return Err(Violation::Rule("a role must be system, user, assistant or tool")),
            };
            require(images.iter().all(|image| !image.starts_with("data:")), "an image must be plain base64")?;
            let calls = tool_calls.into_iter().map(|Call { id, function }| SeenCall {
                id,
                name: function.name,
                arguments: function.arguments,
            });
            seen.messages.push(SeenMessage {
                role,
                text,
                reasoning,
                calls: calls.collect(),
                call_id,
                images,
            });
        }
        Ok(())
    }

    fn writer(&self, _: &Seen) -> Box<dyn Writer> {
        Box::new(Self)
    }

    fn error(&self, _: u16, message: &str) -> Value {
        json!({"error": message})
    }

    fn overflow(&self) -> Value {
        json!({"error": "the input length exceeds the context length"})
    }

    fn content_type(&self) -> &'static str {
        "application/x-ndjson"
    }
}

fn line(field: &str, value: Value) -> String {
    let mut message = json!({"role": "assistant", "content": ""});
    message[field] = value;
    format!("{}\n", json!({"message": message, "done": false}))
}

impl Writer for Ollama {
    fn reasoning(&mut self, text: &str) -> String {
        halves(text).map(|half| line("thinking", half.into())).concat()
    }

    fn text(&mut self, text: &str) -> String {
        line("content", text.into())
    }

    fn call(&mut self, id: &str, name: &str, arguments: &str) -> String {
        // Arguments travel as an object, so the server itself gives up on bad ones.
        match serde_json::from_str::<Value>(if arguments.is_empty() { "null" } else { arguments }) {
            Ok(arguments) => {
                line("tool_calls", json!([{"id": id, "function": {"name": name, "arguments": arguments}}]))
            }
            Err(error) => Writer::error(self, &format!("error parsing tool call: {error}")),
        }
    }

    fn finish(&mut self, at_limit: bool, usage: Usage) -> String {
        let last = json!({
            "message": {"role": "assistant", "content": ""},
            "done": true,
            "done_reason": if at_limit { "length" } else { "stop" },
            "prompt_eval_count": usage.input,
            "eval_count": usage.output,
        });
        format!("{last}\n")
    }

    fn error(&mut self, message: &str) -> String {
        format!("{}\n", json!({"error": message}))
    }

    fn keep_alive(&self) -> String {
        line("content", "".into())
    }
}
