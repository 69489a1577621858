//! The wire protocols: each reads requests into a `Seen`, and writes a `Reply` in its own frames.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use std::time::Duration;

use axum::http::Uri;
use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor, value::SeqAccessDeserializer},
};
use serde_json::{Value, json};

use crate::{
    Gate, Reply, Seen,
    reply::{Ending, Step},
    rules::{self, Violation},
};

pub(crate) trait Protocol: Sync {
    /// Fills in `seen`, and applies the rules that are this protocol's own.
    fn read(&self, uri: &Uri, body: &str, seen: &mut Seen) -> Result<(), Violation>;

    fn writer(&self, seen: &Seen) -> Box<dyn Writer>;

    fn error(&self, status: u16, message: &str) -> Value;

    fn overflow(&self) -> Value;

    fn content_type(&self) -> &'static str {
        "text/event-stream"
    }
}

/// Writes one answer. Each method returns the frames to send.
pub(crate) trait Writer {
    fn start(&mut self, _usage: Usage) -> String {
        String::new()
    }

    fn reasoning(&mut self, text: &str) -> String;

    fn text(&mut self, text: &str) -> String;

    fn call(&mut self, id: &str, name: &str, arguments: &str) -> String;

    fn finish(&mut self, at_limit: bool, usage: Usage) -> String;

    fn error(&mut self, message: &str) -> String;

    fn keep_alive(&self) -> String {
        ": keep-alive\n\n".into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// With the cached part.
    input: u64,
    cached: u64,
    output: u64,
}

pub(crate) enum Piece {
    Send(String),
    Pause(Duration),
    Hold(Gate),
    Forever(String, Option<Duration>),
}

pub(crate) fn at(path: &str) -> Option<&'static dyn Protocol> {
    match path {
        "/v1/chat/completions" => Some(&chat::Chat),
        "/v1/responses" => Some(&responses::Responses),
        "/v1/messages" => Some(&anthropic::Anthropic),
        "/api/chat" => Some(&ollama::Ollama),
        _ if gemini::model_in(path).is_some() => Some(&gemini::Gemini),
        _ => None,
    }
}

pub(crate) fn pieces(protocol: &dyn Protocol, seen: &Seen, reply: &Reply) -> Vec<Piece> {
    let usage = usage(seen, reply);
    let mut writer = protocol.writer(seen);
    let mut pieces = vec![Piece::Send(writer.start(usage))];
    pieces.extend(reply.reasoning.iter().map(|text| Piece::Send(writer.reasoning(text))));
    let mut calls = 0;
    for step in &reply.steps {
        pieces.extend(reply.pace.map(Piece::Pause));
        pieces.push(match step {
            Step::Text(text) => Piece::Send(writer.text(text)),
            Step::Call { name, arguments } => {
                calls += 1;
                Piece::Send(writer.call(
                    &rules::call_id(seen, calls, reply.reasoning.as_deref()),
                    name,
                    arguments,
                ))
            }
            Step::Hold(gate) => Piece::Hold(gate.clone()),
        });
    }
    pieces.extend(match &reply.ending {
        Ending::Finished => Some(Piece::Send(writer.finish(false, usage))),
        Ending::OutputLimit => Some(Piece::Send(writer.finish(true, usage))),
        Ending::CutOff => None,
        Ending::Error(message) => Some(Piece::Send(writer.error(message))),
        Ending::KeepAlive => Some(Piece::Forever(writer.keep_alive(), Some(Duration::from_millis(10)))),
        Ending::Repeat(text) => Some(Piece::Forever(writer.text(text), reply.pace)),
    });
    pieces
}

fn usage(seen: &Seen, reply: &Reply) -> Usage {
    let (input, output) = reply.usage.unwrap_or_else(|| {
        let written = reply.steps.iter().map(|step| match step {
            Step::Text(text) => text.len(),
            Step::Call { name, arguments } => name.len() + arguments.len(),
            Step::Hold(_) => 0,
        });
        let written = written.chain(reply.reasoning.iter().map(String::len)).sum::<usize>();
        (seen.body.len().div_ceil(4) as u64, written.div_ceil(4) as u64)
    });
    Usage { input, cached: reply.cached.min(input), output }
}

fn data(json: &Value) -> String {
    format!("data: {json}\n\n")
}

/// An event that names its type twice, as Anthropic and Responses do.
fn event(kind: &str, mut json: Value) -> String {
    json["type"] = kind.into();
    format!("event: {kind}\n{}", data(&json))
}

/// The models on offer, in the form of whichever protocol asks.
pub(crate) fn listing(uri: &Uri, models: &[String]) -> Value {
    let list = |entry: fn(&String) -> Value| models.iter().map(entry).collect::<Vec<_>>();
    if uri.path() == "/api/tags" {
        json!({"models": list(|name| json!({"name": name, "model": name}))})
    } else if uri.query().is_some_and(|query| query.contains("pageSize")) {
        let mut models = list(
            |name| json!({"name": format!("models/{name}"), "supportedGenerationMethods": ["generateContent"]}),
        );
        models.push(json!({"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]}));
        json!({"models": models})
    } else {
        json!({"object": "list", "data": list(|name| json!({"id": name, "object": "model"}))})
    }
}

/// Real servers send reasoning and arguments in pieces.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// Content that is a string or a list of parts. `untagged` would copy it and hide why it is malformed.
enum Content<Part> {
    Text(String),
    Parts(Vec<Part>),
}

impl<Part> Content<Part> {
    fn into_parts(self, text_part: fn(String) -> Part) -> Vec<Part> {
        match self {
            Self::Text(text) => vec![text_part(text)],
            Self::Parts(parts) => parts,
        }
    }
}

impl<'de, Part: Deserialize<'de>> Deserialize<'de> for Content<Part> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<Part>(std::marker::PhantomData<Part>);

        impl<'de, Part: Deserialize<'de>> Visitor<'de> for Either<Part> {
            type Value = Content<Part>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a string or a list of parts")
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Content::Text(text.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(parts)).map(Content::Parts)
            }
        }

        deserializer.deserialize_any(Either(std::marker::PhantomData))
    }
}

/// A tool, where only its name matters.
#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct FunctionTool {
    function: Named,
}
