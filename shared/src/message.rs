//! The content of a conversation: what people, the model and its tools said.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    ids::{BlobId, CallId, Seq},
    settings::ModelName,
    units::{Tokens, Usd},
};

pub const MAX_IMAGE_MIB: usize = 20;

/// Content with its bytes in place, as a client sends it and a provider receives it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    /// `data` is base64.
    Image {
        media_type: ImageType,
        data: String,
    },
}

impl Block {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

/// Content as it is logged: an image's bytes are stored once, outside the event.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Part {
    Text { text: String },
    Image { media_type: ImageType, blob: BlobId },
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text { text } => Some(text),
            Self::Image { .. } => None,
        }
    }
}

/// The text parts, a blank line between them.
pub fn text_of(content: &[Part]) -> String {
    content.iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n\n")
}

/// The image formats that providers accept. None can carry a script, as SVG can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum ImageType {
    #[serde(rename = "image/png")]
    Png,
    #[serde(rename = "image/jpeg")]
    Jpeg,
    #[serde(rename = "image/gif")]
    Gif,
    #[serde(rename = "image/webp")]
    Webp,
}

impl ImageType {
    pub fn mime(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Gif => "image/gif",
            Self::Webp => "image/webp",
        }
    }
}

/// Who wrote a `user/message`, or set a turn off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Author {
    User,
    Goal,
    /// The parent of a child session.
    Agent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UserMessage {
    pub content: Vec<Part>,
    pub source: Author,
    /// The `queue/add` event that it waited in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued: Option<Seq>,
}

/// One answer. The calls it made follow it at once, as `tool/call` events.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AssistantMessage {
    pub text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    pub model: ModelName,
    pub stop: StopReason,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// What the provider must be sent back, such as signed thinking. Only its own protocol reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum StopReason {
    /// The model ended it, with or without tool calls.
    Finished,
    /// It reached the output limit.
    Length,
    /// The provider's filter ended it.
    Filtered,
    /// A cancel, a failure or a crash ended it.
    Interrupted,
}

/// What one request used. `input` counts the whole prompt, the cached part included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: Tokens,
    pub cached_input: Tokens,
    pub output: Tokens,
    /// Absent when the model's price is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Usd>,
    /// The server reported nothing, so the counts come from the text's length.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

impl Usage {
    pub fn total(&self) -> Tokens {
        Tokens(self.input.0.saturating_add(self.output.0))
    }
}

/// The sum of many requests.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spend {
    pub tokens: Tokens,
    /// `None` once any request had no known price: unknown is never shown as zero.
    pub cost: Option<Usd>,
}

impl Default for Spend {
    fn default() -> Self {
        Self { tokens: Tokens(0), cost: Some(Usd(0.0)) }
    }
}

impl Spend {
    pub fn add(&mut self, usage: &Usage) {
        self.tokens += usage.total();
        self.cost = self.cost.zip(usage.cost).map(|(sum, cost)| Usd(sum.0 + cost.0));
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub call_id: CallId,
    pub name: String,
    /// As the model wrote them, so not always valid JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    /// The `tool/call` event that this answers.
    pub call: Seq,
    pub call_id: CallId,
    pub content: Vec<Part>,
    pub is_error: bool,
    /// The change to a file, as a unified diff. The model is not sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// A file whose content the model now knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<SeenFile>,
}

impl ToolResult {
    pub fn error(call: Seq, call_id: CallId, content: Vec<Part>) -> Self {
        Self { call, call_id, content, is_error: true, diff: None, file: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SeenFile {
    pub path: PathBuf,
    pub hash: BlobId,
}
