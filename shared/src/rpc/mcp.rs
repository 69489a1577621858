//! MCP servers that a client brings. They hold secrets, so they are never logged or stored, and have no `Debug`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Done, methods};
use crate::ids::SessionId;

methods! {
    "mcp.add": AddMcpServers => Done,
}

/// Gives one session these MCP servers until the host stops. Each replaces any other of its name.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AddMcpServers {
    pub session_id: SessionId,
    pub servers: Vec<McpServer>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct McpServer {
    pub name: String,
    #[serde(flatten)]
    pub transport: McpTransport,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "a server needs `command`, with an optional list `args` and map `env`, or `url`, with an optional map `headers`; all values are strings"
)]
pub enum McpTransport {
    Stdio {
        command: String,
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        env: BTreeMap<String, String>,
    },
    /// Streamable HTTP.
    Http {
        url: String,
        #[serde(default)]
        headers: BTreeMap<String, String>,
    },
}
