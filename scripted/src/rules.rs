//! What every provider refuses, whatever its protocol.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::Value;

use crate::{Role, Seen, SeenCall};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Violation {
    #[error("the body does not follow the protocol: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("{0}")]
    Rule(&'static str),
    #[error("the tool call `{0}` is not followed by its result")]
    Unanswered(String),
    #[error("the tool result `{0}` does not follow a call with that id")]
    Unasked(String),
    #[error("the arguments of `{0}` are not a JSON object")]
    Arguments(String),
    #[error("the reasoning that came with the call `{0}` must be passed back unchanged")]
    Reasoning(String),
}

pub(crate) fn require(holds: bool, rule: &'static str) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation::Rule(rule)) }
}

pub(crate) fn check(seen: &Seen) -> Result<(), Violation> {
    require(!seen.messages.is_empty(), "at least one message is required")?;
    let mut ids = HashSet::new();
    let mut open: Vec<&SeenCall> = Vec::new();
    for message in &seen.messages {
        if message.role == Role::Tool {
            let id = message.call_id.as_deref().unwrap_or_default();
            let position = open.iter().position(|call| call.id == id);
            open.remove(position.ok_or_else(|| Violation::Unasked(id.into()))?);
            continue;
        }
        if let Some(call) = open.first() {
            return Err(Violation::Unanswered(call.id.clone()));
        }
        for call in &message.calls {
            require(ids.insert(&call.id), "tool call ids must be unique")?;
            if !call.arguments.is_object() {
                return Err(Violation::Arguments(call.name.clone()));
            }
            if !carries_its_reasoning(&call.id, &seen.model, &message.reasoning) {
                return Err(Violation::Reasoning(call.id.clone()));
            }
            open.push(call);
        }
    }
    open.first().map_or(Ok(()), |call| Err(Violation::Unanswered(call.id.clone())))
}

/// Names the model and its reasoning, if any, so that `check` needs no memory of earlier answers.
pub(crate) fn call_id(seen: &Seen, position: usize, reasoning: Option<&str>) -> String {
    let seal = reasoning.map(|text| format!("-{}-{}", digest(&seen.model), digest(text)));
    format!("call_{}_{position}{}", seen.index, seal.unwrap_or_default())
}

fn carries_its_reasoning(call_id: &str, model: &str, reasoning: &str) -> bool {
    let mut seal = call_id.split('-').skip(1);
    seal.next().is_none_or(|author| author != digest(model)) || seal.next() == Some(&digest(reasoning))
}

/// Holds only for this model and this text.
pub(crate) fn signature(model: &str, reasoning: &str) -> String {
    format!("signed{}", digest((model, reasoning)))
}

fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:08x}", hasher.finish() as u32)
}

/// Arguments that travel as a string. Anything but JSON becomes `null`, which `check` refuses.
pub(crate) fn parse_arguments(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap_or_default()
}

/// The base64 of a `data:` URL.
pub(crate) fn image_data(url: &str) -> Result<String, Violation> {
    let data = url.strip_prefix("data:image/").and_then(|rest| rest.split_once(";base64,"));
    Ok(data.ok_or(Violation::Rule("an image must be a base64 data URL"))?.1.into())
}
