//! Google's Gemini API, with the signature rules of Gemini 3.

use axum::http::Uri;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Named, Protocol, Usage, Writer, halves};
use crate::{
    Role, Seen, SeenCall, SeenMessage,
    rules::{self, Violation, require},
};

pub struct Gemini;

/// What Google lets a client put on a call that the model did not make.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    system_instruction: Option<Entry>,
    #[serde(default)]
    tools: Vec<Tools>,
    contents: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tools {
    function_declarations: Vec<Named>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    role: Speaker,
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    #[default]
    User,
    Model,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    #[serde(flatten)]
    data: Payload,
    thought_signature: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Payload {
    Text(String),
    InlineData { data: String },
    FunctionCall { id: String, name: String, args: Value },
    FunctionResponse { id: String, response: Map<String, Value> },
}

pub fn model_in(path: &str) -> Option<&str> {
    path.strip_prefix("/v1/models/")?.strip_suffix(":streamGenerateContent")
}

impl Protocol for Gemini {
    fn read(&self, uri: &Uri, body: &str, seen: &mut Seen) -> Result<(), Violation> {
        seen.model = model_in(uri.path()).unwrap_or_default().into();
        require(uri.query().is_some_and(|query| query.contains("alt=sse")), "this server only sends events")?;
        let body: Body = serde_json::from_str(body)?;
        seen.tools = body
            .tools
            .into_iter()
            .flat_map(|tools| tools.function_declarations)
            .map(|tool| tool.name)
            .collect();
        for part in body.system_instruction.into_iter().flat_map(|entry| entry.parts) {
            let Payload::Text(text) = part.data else {
                return Err(Violation::Rule("a system instruction is text"));
            };
            seen.system += &text;
        }
        let mut calls = 0;
        for entry in body.contents {
            let count =
                |is_it: fn(&Payload) -> bool| entry.parts.iter().filter(|part| is_it(&part.data)).count();
            let responses = count(|data| matches!(data, Payload::FunctionResponse { .. }));
            require(
                responses == calls,
                "a turn needs as many function responses as the one before has calls",
            )?;
            calls = count(|data| matches!(data, Payload::FunctionCall { .. }));
            read_entry(entry, seen)?;
        }
        Ok(())
    }

    fn writer(&self, seen: &Seen) -> Box<dyn Writer> {
        Box::new(Chunks { model: seen.model.clone(), unsigned: Some(String::new()), is_malformed: false })
    }

    fn error(&self, code: u16, message: &str) -> Value {
        let status = match code {
            401 => "UNAUTHENTICATED",
            404 => "NOT_FOUND",
            429 => "RESOURCE_EXHAUSTED",
            500.. => "UNAVAILABLE",
            _ => "INVALID_ARGUMENT",
        };
        json!({"error": {"code": code, "message": message, "status": status}})
    }

    fn overflow(&self) -> Value {
        self.error(
            400,
            "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        )
    }
}

fn read_entry(entry: Entry, seen: &mut Seen) -> Result<(), Violation> {
    require(!entry.parts.is_empty(), "`parts` must not be empty")?;
    let mut message =
        SeenMessage::new(if entry.role == Speaker::Model { Role::Assistant } else { Role::User });
    let mut is_results = false;
    for Part { data, thought_signature } in entry.parts {
        let is_signed = thought_signature.is_some();
        if let Some(signature) = thought_signature.filter(|signature| signature != NO_SIGNATURE) {
            let reasoning = signature.split_once('.').map_or("", |(_, reasoning)| reasoning);
            require(signature == seal(&seen.model, reasoning), "corrupted thought signature")?;
            message.reasoning += reasoning;
        }
        match data {
            Payload::Text(text) if text.is_empty() => require(is_signed, "a text part cannot be empty")?,
            Payload::Text(text) => message.push_text(text),
            Payload::InlineData { data } => message.images.push(data),
            Payload::FunctionCall { id, name, args } => {
                require(
                    is_signed || !message.calls.is_empty(),
                    "a function call is missing its thought signature",
                )?;
                message.calls.push(SeenCall { id, name, arguments: args });
            }
            Payload::FunctionResponse { id, response } => {
                is_results = true;
                let text = response.values().filter_map(Value::as_str).collect();
                seen.messages.push(SeenMessage { text, ..SeenMessage::result(id) });
            }
        }
    }
    if !is_results || message != SeenMessage::new(Role::User) {
        seen.messages.push(message);
    }
    Ok(())
}

/// The thoughts themselves are never sent back, so the signature carries them.
fn seal(model: &str, reasoning: &str) -> String {
    format!("{}.{reasoning}", rules::signature(model, reasoning))
}

struct Chunks {
    model: String,
    /// The reasoning, until the first call or the end of the answer carries its signature.
    unsigned: Option<String>,
    is_malformed: bool,
}

fn frame(json: &Value) -> String {
    format!("data: {json}\r\n\r\n")
}

fn chunk(part: Value) -> String {
    frame(&json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}))
}

impl Chunks {
    fn signed(&mut self, mut part: Value) -> Value {
        if let Some(reasoning) = self.unsigned.take() {
            part["thoughtSignature"] = seal(&self.model, &reasoning).into();
        }
        part
    }
}

impl Writer for Chunks {
    fn reasoning(&mut self, text: &str) -> String {
        self.unsigned = Some(text.into());
        halves(text).map(|half| chunk(json!({"text": half, "thought": true}))).concat()
    }

    fn text(&mut self, text: &str) -> String {
        chunk(json!({"text": text}))
    }

    fn call(&mut self, id: &str, name: &str, arguments: &str) -> String {
        let mut call = json!({"id": id, "name": name});
        if !arguments.is_empty() {
            // Arguments travel as an object, so the server itself gives up on bad ones.
            let Ok(arguments) = serde_json::from_str(arguments) else {
                self.is_malformed = true;
                return String::new();
            };
            call["args"] = arguments;
        }
        chunk(self.signed(json!({"functionCall": call})))
    }

    fn finish(&mut self, at_limit: bool, usage: Usage) -> String {
        let reason = match (at_limit, self.is_malformed) {
            (true, _) => "MAX_TOKENS",
            (false, true) => "MALFORMED_FUNCTION_CALL",
            (false, false) => "STOP",
        };
        let thoughts = usage.output / 2;
        frame(&json!({
            "candidates": [{"content": {"role": "model", "parts": [self.signed(json!({"text": ""}))]}, "finishReason": reason}],
            "usageMetadata": {
                "promptTokenCount": usage.input,
                "cachedContentTokenCount": usage.cached,
                "candidatesTokenCount": usage.output - thoughts,
                "thoughtsTokenCount": thoughts,
            },
        }))
    }

    fn error(&mut self, message: &str) -> String {
        frame(&Gemini.error(503, message))
    }
}
