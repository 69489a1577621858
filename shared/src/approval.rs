//! Actions that need a person's consent, and the rules that remember it.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::ids::Seq;

/// Everything that a client needs to ask.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ApprovalRequest {
    /// The `tool/call` that waits. Absent for a goal's check, and for a call in another session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Seq>,
    pub action: Action,
    pub cause: Cause,
    /// The model's own words, which the host does not vouch for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What `session` and `always` would allow from then on.
    pub rule: Rule,
}

/// Paths are real: every link in them has been followed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Action {
    Command {
        command: String,
    },
    /// A command that a person wrote. Any yes holds for the session, as it runs again and again.
    Check {
        command: String,
    },
    Read {
        path: PathBuf,
    },
    Write {
        path: PathBuf,
        diff: String,
    },
    Fetch {
        url: String,
    },
    /// A tool of an MCP server. `arguments` is JSON.
    Mcp {
        server: String,
        tool: String,
        arguments: String,
    },
}

/// Why the host asks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Cause {
    /// The `ask` level asks for every change.
    AskLevel,
    OutsideWorkspace,
    /// The file decides which programs run outside the sandbox, as git's hooks do.
    Guarded,
    Credentials,
    LeavesSandbox,
    NoSandbox {
        reason: String,
    },
    NewHost,
    McpTool,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AskLevel => "The `ask` permissions ask for every change.",
            Self::OutsideWorkspace => "The file is outside the workspace.",
            Self::Guarded => "The file can make programs run outside the sandbox.",
            Self::Credentials => "The file may hold credentials.",
            Self::LeavesSandbox => {
                "It would have the network, your credentials and write access to your files."
            }
            Self::NoSandbox { reason } => return write!(f, "No sandbox works here. {reason}"),
            Self::NewHost => "This host has not been approved yet.",
            Self::McpTool => "An MCP server runs outside the sandbox.",
        })
    }
}

/// How far a command can reach, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    Sandbox,
    /// Everything but Goalpost's own data.
    Outside,
    /// Everything, as no sandbox works.
    Unconfined,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Rule {
    /// Any one plain command that starts with these words.
    Prefix {
        words: Vec<String>,
        reach: Reach,
    },
    Exact {
        command: String,
        reach: Reach,
    },
    Read {
        path: PathBuf,
    },
    Write {
        path: PathBuf,
    },
    /// Every change that `workspace` permissions would not ask about.
    Edits,
    /// A host and its port.
    Fetch {
        host: String,
    },
    /// One tool of an MCP server, with any arguments.
    Mcp {
        server: String,
        tool: String,
    },
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |reach: &Reach| match reach {
            Reach::Sandbox => "in the sandbox",
            Reach::Outside => "outside the sandbox",
            Reach::Unconfined => "with no sandbox",
        };
        match self {
            Self::Prefix { words, reach } => write!(f, "run `{} …` {}", words.join(" "), place(reach)),
            Self::Exact { command, reach } => write!(f, "run exactly `{command}` {}", place(reach)),
            Self::Read { path } => write!(f, "read {}", path.display()),
            Self::Write { path } => write!(f, "change {}", path.display()),
            Self::Edits => f.write_str("change files in the workspace"),
            Self::Fetch { host } => write!(f, "fetch from {host}"),
            Self::Mcp { server, tool } => write!(f, "use `{tool}` of the MCP server {server}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ApprovalAnswer {
    /// Its `approval/request` event.
    pub request: Seq,
    pub decision: Decision,
    /// For the model, with a denial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Once,
    Session,
    /// In every session of this workspace.
    Always,
    Deny,
}
