//! Methods on the host and its sessions.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Done, methods};
use crate::{
    command::{Client, CommandInfo, CommandKind},
    event::{Event, PromptMode},
    ids::{BlobId, RequestId, Seq, SessionId},
    message::Block,
    settings::{ModelName, Permissions},
    state::SessionState,
    units::{Tokens, UnixMillis},
};

methods! {
    "host.info": GetHostInfo => HostInfo,
    "session.create": CreateSession => SessionRef,
    "session.blank": OpenBlankSession => SessionRef,
    "session.open": OpenSession => OpenedSession,
    "session.get": GetSession => SessionView,
    "session.list": ListSessions => SessionList,
    "session.prompt": Prompt => Accepted,
    "session.configure": Configure => Done,
    "session.cancel": Cancel => Done,
    "session.history": GetHistory => History,
    "queue.remove": RemoveQueued => Done,
    "queue.release": ReleaseQueue => Done,
    "command.list": ListCommands => CommandList,
    "blob.get": GetBlob => Blob,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GetHostInfo {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HostInfo {
    pub version: String,
    /// The name of the page's wasm file, which changes with every build of it.
    pub page: String,
    /// Where a session starts unless it names another folder.
    pub workspace: PathBuf,
    /// `None`: there is no model adapter.
    pub model: Option<ModelName>,
    /// The models of every provider that `provider.list` gives.
    pub models: Vec<ModelName>,
    pub permissions: Permissions,
    /// The model is a script.
    pub demo: bool,
    /// Where the host reads its configuration, whether or not the file exists.
    pub config_file: PathBuf,
    /// The views that the page is to be composed without.
    pub without: Vec<View>,
}

/// A part of the page that can be left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum View {
    #[serde(rename = "goal-view")]
    Goal,
}

/// Always makes a new session.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CreateSession {
    pub workspace: Option<PathBuf>,
    /// Work in a new git worktree and branch of the workspace's repository.
    #[serde(default)]
    pub worktree: bool,
}

/// The newest blank session that this method made for the workspace, or else a new one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenBlankSession {
    pub workspace: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionRef {
    pub session_id: SessionId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetSession {
    pub session_id: SessionId,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionView {
    pub workspace: PathBuf,
    pub state: SessionState,
    /// Says which other process owns the session, while one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_only: Option<String>,
    /// The context size of the model that it uses, if that is known.
    pub context_tokens: Option<Tokens>,
}

/// All that it takes to show a session, in one round trip.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OpenSession {
    /// Without one, the blank session of `workspace`, as `session.blank` finds it.
    pub session_id: Option<SessionId>,
    pub workspace: Option<PathBuf>,
    /// How many of the newest events.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OpenedSession {
    pub session_id: SessionId,
    pub view: SessionView,
    /// It may end before or after the state in `view`.
    pub history: History,
    pub commands: Vec<CommandInfo>,
    pub host: HostInfo,
}

/// The most recently changed first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct ListSessions {
    pub include_blank: bool,
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SessionList {
    pub sessions: Vec<SessionSummary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub session_id: SessionId,
    pub title: String,
    pub blank: bool,
    pub running: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attention: Option<Attention>,
    pub archived: bool,
    pub workspace: PathBuf,
    pub updated: UnixMillis,
}

/// Why a session needs its person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Attention {
    /// For an approval or an answer.
    Waiting,
    Blocked,
}

/// A command for the host or a message for the model: the host alone decides which.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub session_id: SessionId,
    pub content: Vec<Block>,
    #[serde(default)]
    pub mode: PromptMode,
    /// Never a command, whatever it starts with.
    #[serde(default)]
    pub literal: bool,
    pub request_id: Option<RequestId>,
    #[serde(default)]
    pub source: Client,
}

impl Prompt {
    pub fn text(session_id: SessionId, text: impl Into<String>, source: Client) -> Self {
        let content = vec![Block::text(text)];
        Self { session_id, content, mode: PromptMode::Queue, literal: false, request_id: None, source }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Accepted {
    pub accepted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<CommandAnswer>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CommandAnswer {
    pub kind: CommandKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The session that the client should now show, as after `/new`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open: Option<SessionId>,
}

/// Sets what is given, as `/model` and `/permissions` do, with no command in the transcript.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Configure {
    pub session_id: SessionId,
    pub model: Option<ModelName>,
    pub permissions: Option<Permissions>,
}

/// Stops the running turn and every running command. Queued prompts go next.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Cancel {
    pub session_id: SessionId,
}

/// The newest `limit` events before `before`, oldest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetHistory {
    pub session_id: SessionId,
    pub before: Option<Seq>,
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct History {
    pub events: Vec<Event>,
    pub has_more: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RemoveQueued {
    pub session_id: SessionId,
    pub queued: Seq,
}

/// Lets a queue that a restart held go on.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReleaseQueue {
    pub session_id: SessionId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListCommands {
    pub session_id: SessionId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CommandList {
    pub commands: Vec<CommandInfo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GetBlob {
    pub blob: BlobId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Blob {
    /// Base64.
    pub data: String,
}
