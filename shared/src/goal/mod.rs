//! The goal: its state, the `/goal` grammar, and the rules for changing it.

mod evidence;
pub mod grammar;
mod report;
pub mod rounds;
pub mod rows;
mod state;
mod terms;
pub mod transition;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::{
    evidence::{Baseline, CheckRun, CheckStatus, Evidence, Occasion, Protection, Tampered, Verdict},
    report::{Changes, Report},
    state::GoalState,
    terms::{Budget, Limit, TermsPatch},
};
use crate::{ids::GoalId, message::Spend, units::Span};

pub const COMMAND: &str = "goal";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    pub id: GoalId,
    /// Counts `goal/change` events. Rounds and spend do not move it.
    pub revision: u32,
    pub objective: String,
    /// Commands that must all succeed before it is complete.
    pub checks: Vec<String>,
    /// Patterns, as in a `.gitignore`, for files that must not change.
    pub protect: Vec<String>,
    pub judge: bool,
    pub budget: Budget,
    pub phase: Phase,
    /// Whether it starts a round when the session is idle. Only an active goal is armed.
    pub armed: bool,
    /// Rounds started so far.
    pub rounds: u32,
    pub spend: Spend,
    /// Time spent in turns while it was armed.
    pub worked: Span,
    /// Why a blocked goal stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocker: Option<Blocker>,
    /// Why a paused or unarmed goal is not running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// The model's account of a complete goal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

impl Goal {
    pub fn reference(&self) -> GoalRef {
        GoalRef { id: self.id.clone(), revision: self.revision }
    }

    /// Why no round is running, if none is.
    pub fn idle_reason(&self) -> Option<&str> {
        self.blocker.as_ref().map(|blocker| blocker.message.as_str()).or(self.hold.map(Hold::explain))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GoalRef {
    pub id: GoalId,
    pub revision: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Active,
    Paused,
    Blocked,
    Complete,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Active => "active",
            Self::Paused => "paused",
            Self::Blocked => "blocked",
            Self::Complete => "complete",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Blocker {
    pub code: BlockerCode,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum BlockerCode {
    Rounds,
    Tokens,
    Cost,
    Time,
    Stalled,
    NeedsInput,
    Protected,
    /// A check cannot start.
    Check,
    /// The judge gave no verdict.
    Judge,
    Provider,
}

impl BlockerCode {
    pub fn with(self, message: impl Into<String>) -> Blocker {
        Blocker { code: self, message: message.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    Paused,
    Cancelled,
    Restart,
    Fork,
    NoModel,
}

impl Hold {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Paused => "You paused it.",
            Self::Cancelled => "You stopped its work.",
            Self::Restart => "The host restarted.",
            Self::Fork => "This session is a fork.",
            Self::NoModel => "No model is connected.",
        }
    }
}

/// A full snapshot, or with `goal: null` the tombstone of a cleared goal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GoalChange {
    pub action: GoalAction,
    pub goal: Option<Goal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum GoalAction {
    Create,
    Edit,
    Pause,
    Resume,
    Disarm,
    Block,
    Complete,
    Clear,
}
