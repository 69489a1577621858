//! Running shell commands, for the model and for a goal's checks.

mod output;
mod process;
pub(crate) mod supervisor;

use std::{fmt, io, time::Duration};

use serde::{Deserialize, Serialize};
use shared::{rpc::RpcError, settings::Permissions};
use tokio::process::Command;

use self::{process::Process, supervisor::Launch};
use crate::{Host, agent::Turn};

/// Nobody is at the keyboard, so nothing may wait for one.
const UNATTENDED: [(&str, &str); 5] = [
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_PAGER", "cat"),
    ("PAGER", "cat"),
    ("TERM", "dumb"),
];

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

/// Runs a command that a person wrote, under the session's permissions.
/// Dropping the future kills the whole process tree.
pub async fn run_check(
    turn: &Turn,
    command: &str,
    limit: Duration,
    on_output: &(dyn Fn(&str) + Sync),
) -> Result<Finished, ShellError> {
    if turn.owner.call(|session| session.permissions()).await? != Permissions::Full {
        return Err(ShellError::Denied("Commands need the `full` permissions.".into()));
    }
    let mut supervisor = Process::supervisor()?;
    supervisor.current_dir(turn.session.workspace()).envs(UNATTENDED);
    scrub(turn.session.host(), &mut supervisor);
    let launch = Launch { argv: vec!["bash".into(), "-c".into(), command.into()] };
    Process::start(supervisor, &launch).await?.finish(limit, on_output).await
}

/// Keeps the providers' keys and the host's token from a program.
pub fn scrub(host: &Host, command: &mut Command) {
    command.env_remove("GOALPOST_TOKEN");
    for variable in host.models.key_variables() {
        command.env_remove(variable);
    }
}
