//! OpenAI's Responses API. It stores nothing, so reasoning must come back encrypted.

use axum::http::Uri;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Content, Named, Protocol, Usage, Writer, chat::Chat, event, halves};
use crate::{
    Role, Seen, SeenCall, SeenMessage,
    rules::{self, Violation, require},
};

pub struct Responses;

const ENCRYPTED: &str = "reasoning.encrypted_content";

#[derive(Deserialize)]
struct Body {
    model: String,
    #[serde(default)]
    stream: bool,
    #[serde(default)]
    instructions: String,
    #[serde(default)]
    tools: Vec<Named>,
    input: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    Message { role: Speaker, content: Content<Part> },
    Reasoning { summary: Vec<Summary>, encrypted_content: Option<String> },
    FunctionCall { call_id: String, name: String, arguments: String },
    FunctionCallOutput { call_id: String, output: Content<Part> },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    Developer,
    User,
    Assistant,
}

#[derive(Deserialize)]
struct Summary {
    text: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    #[serde(alias = "output_text")]
    InputText {
        text: String,
    },
    InputImage {
        image_url: String,
    },
}

impl Protocol for Responses {
    fn read(&self, _: &Uri, body: &str, seen: &mut Seen) -> Result<(), Violation> {
        let body: Body = serde_json::from_str(body)?;
        seen.model = body.model;
        require(body.stream, "this server only streams")?;
        seen.system = body.instructions;
        seen.tools = body.tools.into_iter().map(|tool| tool.name).collect();
        body.input.into_iter().try_for_each(|item| read_item(item, seen))?;
        let is_bare = |message: &SeenMessage| {
            !message.reasoning.is_empty() && message.text.is_empty() && message.calls.is_empty()
        };
        require(!seen.messages.iter().any(is_bare), "a reasoning item needs the item that followed it")
    }

    fn writer(&self, seen: &Seen) -> Box<dyn Writer> {
        let encrypts = seen.body.contains(ENCRYPTED);
        Box::new(Events { model: seen.model.clone(), encrypts, output: Vec::new(), text: None })
    }

    fn error(&self, status: u16, message: &str) -> Value {
        Chat.error(status, message)
    }

    fn overflow(&self) -> Value {
        let mut error = self.error(400, "Your input exceeds the context window of this model.");
        error["error"]["code"] = "context_length_exceeded".into();
        error
    }
}

fn read_item(item: Item, seen: &mut Seen) -> Result<(), Violation> {
    let content = match item {
        Item::Message { role: Speaker::Developer | Speaker::User, content } => {
            seen.messages.push(SeenMessage::new(Role::User));
            content
        }
        Item::Message { role: Speaker::Assistant, content } => {
            seen.continuing(Role::Assistant);
            content
        }
        Item::FunctionCallOutput { call_id, output } => {
            seen.messages.push(SeenMessage::result(call_id));
            output
        }
        Item::Reasoning { summary, encrypted_content } => {
            let text: String = summary.into_iter().map(|part| part.text).collect();
            let is_intact = encrypted_content == Some(rules::signature(&seen.model, &text));
            seen.continuing(Role::Assistant).reasoning += &text;
            return require(is_intact, "the encrypted content of a reasoning item could not be verified");
        }
        Item::FunctionCall { call_id, name, arguments } => {
            let is_short = call_id.len() <= 64;
            let arguments = rules::parse_arguments(&arguments);
            seen.continuing(Role::Assistant).calls.push(SeenCall { id: call_id, name, arguments });
            return require(is_short, "`call_id` is longer than 64 characters");
        }
    };
    let message = seen.messages.last_mut().expect("the item began a message");
    for part in content.into_parts(|text| Part::InputText { text }) {
        match part {
            Part::InputText { text } => message.push_text(text),
            Part::InputImage { image_url } => message.images.push(rules::image_data(&image_url)?),
        }
    }
    Ok(())
}

struct Events {
    model: String,
    encrypts: bool,
    /// The finished items.
    output: Vec<Value>,
    /// Of the open message.
    text: Option<String>,
}

impl Events {
    fn event(&self, kind: &str, mut json: Value) -> String {
        json["output_index"] = self.output.len().into();
        event(&format!("response.{kind}"), json)
    }

    fn open(&mut self, item: Value) -> String {
        self.close_text() + &self.event("output_item.added", json!({"item": item}))
    }

    fn deltas(&self, kind: &str, text: &str) -> String {
        halves(text).map(|half| self.event(kind, json!({"delta": half}))).concat()
    }

    fn close(&mut self, item: Value) -> String {
        let done = self.event("output_item.done", json!({"item": item}));
        self.output.push(item);
        done
    }

    fn close_text(&mut self) -> String {
        let Some(text) = self.text.take() else { return String::new() };
        self.close(json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}))
    }
}

impl Writer for Events {
    fn start(&mut self, _: Usage) -> String {
        event(
            "response.created",
            json!({"response": {"id": "resp_scripted", "status": "in_progress", "error": null}}),
        )
    }

    fn reasoning(&mut self, text: &str) -> String {
        let encrypted = self.encrypts.then(|| rules::signature(&self.model, text));
        let summary = json!([{"type": "summary_text", "text": text}]);
        self.open(json!({"type": "reasoning", "id": "rs_scripted", "summary": []}))
            + &self.event("reasoning_summary_part.added", json!({"summary_index": 0}))
            + &self.deltas("reasoning_summary_text.delta", text)
            + &self.close(json!({"type": "reasoning", "id": "rs_scripted", "summary": summary, "encrypted_content": encrypted}))
    }

    fn text(&mut self, text: &str) -> String {
        let start = match self.text {
            Some(_) => String::new(),
            None => self.open(json!({"type": "message", "role": "assistant", "content": []})),
        };
        self.text.get_or_insert_default().push_str(text);
        start + &self.event("output_text.delta", json!({"delta": text}))
    }

    fn call(&mut self, id: &str, name: &str, arguments: &str) -> String {
        let item =
            |arguments| json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
        self.open(item(""))
            + &self.deltas("function_call_arguments.delta", arguments)
            + &self.close(item(arguments))
    }

    fn finish(&mut self, at_limit: bool, usage: Usage) -> String {
        let last = self.close_text();
        let status = if at_limit { "incomplete" } else { "completed" };
        let response = json!({
            "id": "resp_scripted",
            "status": status,
            "incomplete_details": at_limit.then(|| json!({"reason": "max_output_tokens"})),
            "output": self.output,
            "usage": {
                "input_tokens": usage.input,
                "input_tokens_details": {"cached_tokens": usage.cached},
                "output_tokens": usage.output,
                "total_tokens": usage.input + usage.output,
            },
        });
        last + &event(&format!("response.{status}"), json!({"response": response}))
    }

    fn error(&mut self, message: &str) -> String {
        let error = json!({"code": "server_error", "message": message});
        event("response.failed", json!({"response": {"status": "failed", "error": error}}))
    }
}
