//! Methods that keep many sessions in order: names, the archive, search and export.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Done, methods};
use crate::ids::{Seq, SessionId};

methods! {
    "workspace.list": ListWorkspaces => Workspaces,
    "session.rename": Rename => Done,
    "session.archive": Archive => Done,
    "session.delete": Delete => Done,
    "session.search": Search => Hits,
    "session.export": Export => Exported,
}

/// The host's own workspace, then every other that has a session. `session.blank` adds one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListWorkspaces {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Workspaces {
    pub workspaces: Vec<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Rename {
    pub session_id: SessionId,
    pub title: String,
}

/// An archived session stays in `session.list`, marked. Its next turn brings it back.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Archive {
    pub session_id: SessionId,
    pub archived: bool,
}

/// For good, with its child sessions. A running session is refused.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Delete {
    pub session_id: SessionId,
}

/// Messages and objectives that hold every word of `query`, the newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Search {
    pub query: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hits {
    pub hits: Vec<Hit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub session_id: SessionId,
    pub title: String,
    pub seq: Seq,
    /// One line around the match.
    pub excerpt: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Export {
    pub session_id: SessionId,
    pub format: ExportFormat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    /// The conversation as it stands.
    Markdown,
    /// Every event, one a line.
    Jsonl,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Exported {
    pub text: String,
}
