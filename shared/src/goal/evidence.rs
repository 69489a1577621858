//! What the host has found out about a goal for itself: checks, protected files and the judge's verdict.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    checkpoint::ChangeKind,
    event::EventBody,
    ids::{BlobId, SessionId, SnapshotId},
    units::Span,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evidence {
    pub baseline: Option<Baseline>,
    pub protection: Option<Protection>,
    /// The protected files that differ now.
    pub tampered: Vec<Tampered>,
    /// The latest run of each check.
    pub checks: Vec<CheckRun>,
    /// The check that is running.
    pub checking: Option<String>,
    pub verdict: Option<Verdict>,
}

/// The workspace when the goal began.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Baseline {
    /// `None` where the workspace can have no checkpoints.
    pub snapshot: Option<SnapshotId>,
    /// The files that decided how tests ran and what was ignored.
    pub test_setup: BlobId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Protection {
    pub globs: Vec<String>,
    /// What the protected links lead to, which is protected with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub linked: Vec<PathBuf>,
    /// How many files they matched.
    pub files: usize,
    /// Those files as they must stay, and the ignore rules that stood then.
    pub manifest: BlobId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tampered {
    pub path: String,
    pub kind: ChangeKind,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckRun {
    pub command: String,
    pub occasion: Occasion,
    #[serde(flatten)]
    pub status: CheckStatus,
    pub passed: bool,
    /// Of a long output, its start and its end.
    pub output: String,
    pub took: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Occasion {
    Start,
    Round,
    Claim,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "status", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum CheckStatus {
    Exited { exit_code: i32 },
    Killed { signal: i32 },
    TimedOut,
    CannotStart,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub met: bool,
    pub reason: String,
    /// The judge's own session.
    pub session_id: SessionId,
}

impl Evidence {
    pub fn latest_run(&self, command: &str) -> Option<&CheckRun> {
        self.checks.iter().find(|run| run.command == command)
    }

    pub(super) fn apply(&mut self, event: &EventBody) {
        match event {
            EventBody::GoalBaseline(baseline) => self.baseline = Some(baseline.clone()),
            EventBody::GoalProtect(protection) => self.protection = Some(protection.clone()),
            EventBody::GoalTamper { files } => self.tampered.clone_from(files),
            EventBody::GoalChecking { command } => self.checking = Some(command.clone()),
            EventBody::GoalCheck(run) => {
                self.checking = None;
                match self.checks.iter_mut().find(|earlier| earlier.command == run.command) {
                    Some(earlier) => *earlier = run.clone(),
                    None => self.checks.push(run.clone()),
                }
            }
            EventBody::GoalVerdict(verdict) => self.verdict = Some(verdict.clone()),
            EventBody::TurnEnd(_) => self.checking = None,
            _ => {}
        }
    }
}

impl fmt::Display for CheckStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited { exit_code: 0 } => f.write_str("passed"),
            Self::Exited { exit_code } => write!(f, "failed with exit code {exit_code}"),
            Self::Killed { signal } => write!(f, "was killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::CannotStart => f.write_str("could not start"),
        }
    }
}

impl fmt::Display for Tampered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.path, self.kind)
    }
}
