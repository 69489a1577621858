//! Checkpoints of the workspace, what changed between them, and rewinds to them.

use serde::{Deserialize, Serialize};

use crate::{
    event::{Event, EventBody, TurnOutcome},
    ids::{BlobId, Seq, SnapshotId},
    units::UnixMillis,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileChange {
    /// From the workspace's root. Bytes that are not UTF-8 are replaced.
    pub path: String,
    pub kind: ChangeKind,
    /// Lines. Both are zero for a binary file, and for one whose content was not saved.
    pub added: u64,
    pub removed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

impl std::fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        })
    }
}

/// The workspace just before the turn's first tool call that could change it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckpointStart {
    pub turn: u64,
    pub snapshot: SnapshotId,
    /// What a snapshot cannot hold: the paths that it left out, empty folders and unusual modes.
    pub notes: BlobId,
}

/// A file tool is about to write a file that snapshots may not cover.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "file", rename_all = "lowercase")]
pub enum CheckpointFile {
    New {
        path: String,
    },
    /// `saved` holds this file alone.
    Ignored {
        path: String,
        saved: SnapshotId,
        mode: u32,
    },
    Outside {
        path: String,
    },
}

/// The turn changed `before` into `after`. Both hold the ignored files that its file tools wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckpointEnd {
    pub turn: u64,
    pub before: SnapshotId,
    pub after: SnapshotId,
    pub notes: BlobId,
    /// How many files differ.
    pub files: u64,
    /// Perhaps changed by the person, or the only copy of a file that no checkpoint holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubtful: Vec<String>,
    /// Written or deleted where no checkpoint reaches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
}

/// Stored before a rewind touches a file. Both snapshots hold only the files that it is to change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RewindStart {
    /// It goes back to just before this turn.
    pub turn: u64,
    pub from: SnapshotId,
    pub to: SnapshotId,
    pub notes: BlobId,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RewindEnd {
    /// The turns whose changes to files it took back.
    pub undone: Vec<u64>,
    /// Its `history/rewind`, unless it left the conversation alone.
    pub conversation: Option<Seq>,
}

/// The checkpoints' share of a session's state.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckpointState {
    /// The checkpoint that has no end yet. After a cancel or a crash it outlasts its turn.
    pub open: Option<OpenCheckpoint>,
    /// Why the last attempt at one failed.
    pub unavailable: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OpenCheckpoint {
    pub seq: Seq,
    pub turn: u64,
    /// A file that changed later may not be the turn's work.
    pub busy_until: UnixMillis,
    pub turn_ended: bool,
}

/// Nobody knows how long a call ran before a crash. What it wrote this soon is surely its own.
const CALL_GRACE_MILLIS: u64 = 2000;

impl CheckpointState {
    pub(crate) fn apply(&mut self, event: &Event) {
        let with_grace = UnixMillis(event.time.0 + CALL_GRACE_MILLIS);
        let running = self.open.as_mut().filter(|open| !open.turn_ended);
        match (&event.body, running) {
            (EventBody::CheckpointStart(start), _) => {
                let open = OpenCheckpoint {
                    seq: event.seq,
                    turn: start.turn,
                    busy_until: with_grace,
                    turn_ended: false,
                };
                *self = Self { open: Some(open), unavailable: None };
            }
            (EventBody::CheckpointUnavailable { reason, .. }, _) => {
                *self = Self { open: None, unavailable: Some(reason.clone()) };
            }
            (EventBody::CheckpointEnd(_) | EventBody::SessionFork { .. }, _) => self.open = None,
            (
                EventBody::ToolCall(_)
                | EventBody::ToolResult(_)
                | EventBody::CheckpointFile(_)
                | EventBody::GoalChecking { .. }
                | EventBody::GoalCheck(_),
                Some(open),
            ) => {
                open.busy_until = with_grace;
            }
            (EventBody::StepStart {}, Some(open)) => open.busy_until = event.time,
            (EventBody::TurnEnd(outcome), Some(open)) => {
                open.turn_ended = true;
                if *outcome != TurnOutcome::Interrupted {
                    open.busy_until = event.time;
                }
            }
            _ => {}
        }
    }
}
