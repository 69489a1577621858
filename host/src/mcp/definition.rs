//! From a server as it is written to one that can be started.

use std::{
    collections::BTreeMap,
    env, fmt,
    path::{Path, PathBuf},
};

use reqwest::header::{HeaderName, HeaderValue};
use serde::Deserialize;
use shared::{
    rpc::mcp::{McpServer, McpTransport},
    units::Span,
};
use url::Url;

use crate::{secrets::TOKEN_VARIABLE, team::Place};

const CALL_TIMEOUT: Span = Span::from_secs(120);
/// A shorter value is no secret, and hiding it would garble messages.
const SECRET_BYTES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    User,
    Project,
    Client,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::User => "configuration",
            Self::Project => "project",
            Self::Client => "client",
        })
    }
}

/// An `[mcp.NAME]` table, or an entry of `.mcp.json`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Written {
    pub(super) command: Option<String>,
    pub(super) args: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) cwd: Option<String>,
    pub(super) url: Option<String>,
    pub(super) headers: BTreeMap<String, String>,
    tools: Option<Vec<String>>,
    call_timeout: Option<Span>,
    pub(super) disabled: bool,
}

/// It holds secrets, so it has no `Debug`.
#[derive(PartialEq)]
pub(super) struct Definition {
    pub name: String,
    pub origin: Origin,
    pub target: Target,
    /// `None`: all of them.
    pub tools: Option<Vec<String>>,
    pub call_timeout: Span,
    /// Longest first.
    secrets: Vec<String>,
}

#[derive(PartialEq)]
pub(super) enum Target {
    Program { argv: Vec<String>, env: BTreeMap<String, String>, folder: PathBuf },
    Http { url: Url, headers: Vec<(HeaderName, HeaderValue)> },
}

/// No message quotes a value.
#[derive(Debug, thiserror::Error)]
pub(super) enum Flaw {
    #[error("it needs a name")]
    NoName,
    #[error("it needs either `command` or `url`")]
    NoTarget,
    #[error("`url` must start with http:// or https://")]
    Url,
    #[error("the header `{0}` has a character that headers cannot hold")]
    Header(String),
    #[error("the variable {0} is not set")]
    Unset(String),
    #[error("{0} is a provider's key or Goalpost's token, which this server is not given")]
    Withheld(String),
    #[error("it uses the retired SSE transport. Give it the server's streamable HTTP address, often /mcp")]
    Sse,
    #[error("{0}")]
    Shape(String),
}

impl Written {
    pub(crate) fn has_one_target(&self) -> bool {
        self.command.is_some() != self.url.is_some()
    }

    pub(super) fn resolve(&self, name: &str, origin: Origin, place: &Place) -> Result<Definition, Flaw> {
        let mut withheld = vec![TOKEN_VARIABLE.to_owned()];
        let base = if origin == Origin::Project {
            withheld.extend(place.host.models.key_variables());
            super::project::folder(place)
        } else {
            // In the workspace, `npx` or `python -m` would run whatever an untrusted repository holds.
            place.host.data.path().join("mcp")
        };
        let mut variables = Variables { workspace: &place.workspace, withheld, used: Vec::new() };
        let folder = base.join(variables.expand(self.cwd.as_deref().unwrap_or_default())?);
        let transport = match (&self.command, &self.url) {
            (Some(command), None) => McpTransport::Stdio {
                command: variables.expand(command)?,
                args: self.args.iter().map(|arg| variables.expand(arg)).collect::<Result<_, _>>()?,
                env: variables.expand_values(&self.env)?,
            },
            (None, Some(url)) => McpTransport::Http {
                url: variables.expand(url)?,
                headers: variables.expand_values(&self.headers)?,
            },
            _ => return Err(Flaw::NoTarget),
        };
        let plain = Definition::new(name, origin, transport, folder, variables.used)?;
        let call_timeout = self.call_timeout.unwrap_or(CALL_TIMEOUT);
        Ok(Definition { tools: self.tools.clone(), call_timeout, ..plain })
    }
}

impl Definition {
    pub fn of_client(server: &McpServer, workspace: &Path) -> Result<Self, Flaw> {
        Self::new(&server.name, Origin::Client, server.transport.clone(), workspace.into(), Vec::new())
    }

    fn new(
        name: &str,
        origin: Origin,
        transport: McpTransport,
        folder: PathBuf,
        mut secrets: Vec<String>,
    ) -> Result<Self, Flaw> {
        if name.trim().is_empty() {
            return Err(Flaw::NoName);
        }
        let target = match transport {
            McpTransport::Stdio { command, .. } if command.trim().is_empty() => return Err(Flaw::NoTarget),
            McpTransport::Stdio { command, args, env } => {
                secrets.extend(env.values().cloned());
                Target::Program { argv: [command].into_iter().chain(args).collect(), env, folder }
            }
            McpTransport::Http { url, headers } => {
                let url = Url::parse(&url).ok().filter(crate::http::is_web);
                let url = url.ok_or(Flaw::Url)?;
                let words = headers.values().filter_map(|value| value.split_whitespace().last());
                secrets.extend(words.chain([url.as_str()]).chain(url.query()).map(String::from));
                Target::Http { headers: headers.iter().map(header).collect::<Result<_, _>>()?, url }
            }
        };
        secrets.retain(|secret| secret.len() >= SECRET_BYTES);
        secrets.sort_by_key(|secret| usize::MAX - secret.len());
        Ok(Self { name: name.into(), origin, target, tools: None, call_timeout: CALL_TIMEOUT, secrets })
    }

    /// A server's complaint often repeats what it was given, and complaints are logged.
    pub fn without_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(text.into(), |text, secret| text.replace(secret, "[hidden]"))
    }
}

fn header((name, value): (&String, &String)) -> Result<(HeaderName, HeaderValue), Flaw> {
    name.parse().ok().zip(value.trim().parse().ok()).ok_or_else(|| Flaw::Header(name.clone()))
}

struct Variables<'a> {
    workspace: &'a Path,
    withheld: Vec<String>,
    used: Vec<String>,
}

impl Variables<'_> {
    /// `${NAME}`, `${NAME:-default}` and `${env:NAME}`. What they bring in is not expanded again.
    fn expand(&mut self, mut text: &str) -> Result<String, Flaw> {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((reference, after)) = rest.split_once('}')
        {
            expanded.extend([before, &self.value(reference)?]);
            text = after;
        }
        Ok(expanded + text)
    }

    fn expand_values(&mut self, map: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>, Flaw> {
        map.iter().map(|(key, value)| Ok((key.clone(), self.expand(value)?))).collect()
    }

    fn value(&mut self, reference: &str) -> Result<String, Flaw> {
        let (name, default) = reference.split_once(":-").map_or((reference, None), |(a, b)| (a, Some(b)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        if matches!(name, "workspaceFolder" | "CLAUDE_PROJECT_DIR") {
            return Ok(self.workspace.display().to_string());
        }
        if self.withheld.iter().any(|withheld| withheld == name) {
            return default.map(Into::into).ok_or_else(|| Flaw::Withheld(name.into()));
        }
        let value = env::var(name).ok().filter(|value| !value.is_empty() || default.is_none());
        self.used.extend(value.clone());
        value.or(default.map(Into::into)).ok_or_else(|| Flaw::Unset(name.into()))
    }
}
