//! Methods that help a client complete what is typed, and show what is stored.

use serde::{Deserialize, Serialize};

use super::methods;
use crate::{
    ids::{Seq, SessionId},
    message::{Block, ToolCall},
    settings::ModelName,
};

methods! {
    "command.complete": CompleteCommand => Completions,
    "workspace.files": FindFiles => Completions,
    "request.get": GetRequest => SentRequest,
    "code.highlight": Highlight => Highlighted,
}

/// What the last word of a command `line` could become. After a space, that word is empty.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CompleteCommand {
    pub session_id: SessionId,
    pub line: String,
}

/// Files for an `@` mention, the best match first. Ignored files are left out.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FindFiles {
    pub session_id: SessionId,
    pub query: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Completions {
    pub words: Vec<String>,
}

/// What the model was sent for the `request/header` at `seq`, rebuilt from the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetRequest {
    pub session_id: SessionId,
    pub seq: Seq,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SentRequest {
    pub model: ModelName,
    pub system: String,
    /// Their definitions, as JSON.
    pub tools: String,
    pub messages: Vec<SentMessage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SentMessage {
    pub role: Role,
    pub content: Vec<Block>,
    pub calls: Vec<ToolCall>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    Tool,
}

/// `language` is a fence's name or a file's extension. Unknown or very long code comes back plain.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Highlight {
    pub language: String,
    pub code: String,
}

/// The code in pieces that follow each other, each with its length in bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Highlighted {
    pub pieces: Vec<(Syntax, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Plain,
    Comment,
    Keyword,
    String,
    Constant,
    Function,
    Type,
}
