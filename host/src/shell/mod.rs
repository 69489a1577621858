//! Running shell commands, for the model and for a goal's checks.

mod activity;
mod jobs;
mod launch;
mod output;
mod process;
mod script;
pub(crate) mod supervisor;

use std::{fmt, io, time::Duration};

use serde::{Deserialize, Serialize};
use shared::rpc::RpcError;

pub(crate) use self::{
    activity::Period,
    jobs::{AllJobs, Jobs},
    launch::{Author, Permit},
    output::with_note,
    process::Process,
    script::parses,
    supervisor::Launch,
};
use crate::{DuplicateName, Registry, agent::Turn, permissions::Refusal};

pub struct Finished {
    pub exit: Exit,
    /// Stdout and stderr together. Of a long output: its head, a notice and its tail.
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ShellError {
    #[error("The command could not run: {0}")]
    Start(String),
    #[error("{0}")]
    Denied(String),
    #[error(transparent)]
    Session(#[from] RpcError),
}

impl From<io::Error> for ShellError {
    fn from(error: io::Error) -> Self {
        Self::Start(error.to_string())
    }
}

impl From<Refusal> for ShellError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Session(error) => Self::Session(error),
            _ => Self::Denied(refusal.to_string()),
        }
    }
}

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.command(jobs::command())
}

/// Runs a command that a person wrote, under the session's permissions. It asks only where no sandbox works.
/// Dropping the future kills the whole process tree.
pub(crate) async fn run_check(turn: &Turn, command: &str, limit: Duration) -> Result<Finished, ShellError> {
    let script = script::strict(command).await?;
    let mut permit = Permit::obtain(turn, command, Author::Person).await?;
    permit.command = &script;
    permit.run(limit, &|_| {}).await
}

/// `text` as one word of a command line, whatever it holds.
pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
