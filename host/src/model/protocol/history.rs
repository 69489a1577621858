//! What every protocol needs in order to send the conversation so far.

use std::{borrow::Cow, collections::HashSet};

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use shared::{
    ids::CallId,
    message::{AssistantMessage, Block, ImageType, ToolCall},
    settings::Effort,
};

use crate::model::{Model, ToolSpec};

/// The ids that calls are sent under. Some servers reuse ids from step to step, or put any character
/// in them, and others refuse a conversation that does.
pub struct CallIds<'a> {
    model: &'a Model,
    used: HashSet<&'a str>,
    /// The renamed calls that still wait for their result.
    renamed: Vec<(&'a CallId, String)>,
    renames: usize,
}

impl<'a> CallIds<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, used: HashSet::new(), renamed: Vec::new(), renames: 0 }
    }

    pub fn of_call(&mut self, message: &AssistantMessage, call: &'a ToolCall) -> Cow<'a, str> {
        let id = call.call_id.as_str();
        let is_portable =
            || id.len() <= 40 && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
        if self.used.insert(id) && (message.model == self.model.name || is_portable()) {
            return id.into();
        }
        self.renames += 1;
        let renamed = format!("renamed_call_{}", self.renames);
        self.renamed.push((&call.call_id, renamed.clone()));
        renamed.into()
    }

    pub fn of_result(&mut self, id: &'a CallId) -> Cow<'a, str> {
        match self.renamed.iter().position(|(original, _)| *original == id) {
            Some(position) => self.renamed.remove(position).1.into(),
            None => id.as_str().into(),
        }
    }
}

/// Servers refuse an answer with nothing in it, so it is left out.
pub fn is_empty_answer(message: &AssistantMessage, calls: &[ToolCall]) -> bool {
    calls.is_empty() && is_blank(&message.text)
}

/// A call's arguments if they are a JSON object of a sane depth, else an empty one: servers refuse anything else.
pub fn arguments(call: &ToolCall) -> &RawValue {
    let is_taken =
        |json: &&RawValue| json.get().starts_with('{') && !crate::json::is_too_deep(json.get().as_bytes());
    let object = serde_json::from_str(&call.arguments).ok().filter(is_taken);
    object.unwrap_or_else(|| serde_json::from_str("{}").expect("an empty object is JSON"))
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// The text blocks, a blank line between them.
pub fn text(content: &[Block]) -> Cow<'_, str> {
    let texts = content.iter().filter_map(|block| match block {
        Block::Text { text } => Some(Cow::from(text)),
        Block::Image { .. } => None,
    });
    texts.reduce(|all, next| format!("{all}\n\n{next}").into()).unwrap_or_default()
}

pub fn images(content: &[Block]) -> impl Iterator<Item = Image<'_>> {
    content.iter().filter_map(|block| match block {
        Block::Image { media_type, data } => Some(Image { media_type: *media_type, data }),
        Block::Text { .. } => None,
    })
}

/// Plain text where it can be, because a server with no vision may refuse a list.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Content<'a, Part> {
    Text(Cow<'a, str>),
    Parts(Vec<Part>),
}

impl<'a, Part> Content<'a, Part> {
    pub fn of(
        blocks: &'a [Block],
        text_part: fn(&'a str) -> Part,
        image_part: fn(Image<'a>) -> Part,
    ) -> Self {
        if images(blocks).next().is_none() {
            return Self::Text(text(blocks));
        }
        let parts = blocks.iter().map(|block| match block {
            Block::Text { text } => text_part(text),
            Block::Image { media_type, data } => image_part(Image { media_type: *media_type, data }),
        });
        Self::Parts(parts.collect())
    }
}

/// Serializes as a `data:` URL.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub media_type: ImageType,
    pub data: &'a str,
}

impl Serialize for Image<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("data:{};base64,{}", self.media_type.mime(), self.data))
    }
}

/// A tool as the chat protocol and Ollama declare it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct FunctionTool<'a> {
    function: &'a ToolSpec,
}

pub fn function_tools(tools: &[ToolSpec]) -> Vec<FunctionTool<'_>> {
    tools.iter().map(|function| FunctionTool { function }).collect()
}

/// Goes before a tool's image where the protocol carries it outside the result.
pub fn image_caption(tool: &str) -> String {
    format!("An image from the `{tool}` tool:")
}

/// Asks Anthropic to cache the prompt up to here.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum CacheControl {
    Ephemeral,
}

/// For models that take a number of thinking tokens instead of an effort.
pub fn thinking_budget(effort: Effort) -> u64 {
    match effort {
        Effort::Low => 2048,
        Effort::Medium => 8192,
        Effort::High => 24_000,
    }
}
