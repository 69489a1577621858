//! The user's configuration file. A workspace's own files are never configuration.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use serde::Deserialize;
use shared::{
    rpc::session::View,
    settings::{ModelName, Permissions},
};

use crate::{
    agent::RetryPolicy,
    goal::GoalConfig,
    mcp,
    model::{Models, ProviderConfig},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: Option<ModelName>,
    pub permissions: Option<Permissions>,
    pub providers: BTreeMap<String, ProviderConfig>,
    pub goal: GoalConfig,
    pub retry: RetryPolicy,
    pub mcp: BTreeMap<String, mcp::Written>,
}

/// The configuration with the command line applied.
pub struct Settings {
    pub config_file: PathBuf,
    pub workspace: PathBuf,
    pub permissions: Permissions,
    pub goal: GoalConfig,
    pub retry: RetryPolicy,
    pub mcp: BTreeMap<String, mcp::Written>,
    pub without: Vec<View>,
    /// The container is the sandbox.
    pub container: bool,
    /// The model is a script, which the page must say.
    pub demo: bool,
}

impl Settings {
    pub fn new(config: Config, config_file: PathBuf, workspace: PathBuf) -> Self {
        let Config { permissions, goal, retry, mcp, .. } = config;
        let permissions = permissions.unwrap_or_default();
        Self {
            config_file,
            workspace,
            permissions,
            goal,
            retry,
            mcp,
            without: Vec::new(),
            container: false,
            demo: false,
        }
    }
}

impl Config {
    /// A missing file is an error only if the user `named` it.
    pub fn read(file: &Path, named: bool) -> anyhow::Result<Self> {
        let text = match fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !named => return Ok(Self::default()),
            text => text.with_context(|| format!("cannot read {}", file.display()))?,
        };
        // The line is named, not quoted: it may hold a key that was pasted by mistake.
        let config: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            let is_unseen = text
                .lines()
                .nth(line - 1)
                .is_some_and(|it| it.contains(|c: char| c.is_whitespace() && !c.is_ascii()));
            let hint =
                if is_unseen { ". The line holds a no-break or wide space: type a plain one" } else { "" };
            anyhow::anyhow!("{}, line {line}: {}{hint}", file.display(), error.message())
        })?;
        if let Some(key) = config.goal.budget().empty_limit() {
            bail!("{}: goal.{key} must be more than zero", file.display());
        }
        if let Some((name, _)) = config.mcp.iter().find(|(_, server)| !server.has_one_target()) {
            bail!("{}: mcp.{name} needs either `command` or `url`", file.display());
        }
        Ok(config)
    }

    /// `file` is where it was read from.
    pub fn models(&self, file: &Path) -> anyhow::Result<Models> {
        Models::new(self.providers.clone()).with_context(|| file.display().to_string())
    }
}

/// The folder's real path, which is what sessions store and compare.
pub fn resolve_workspace(folder: &Path) -> anyhow::Result<PathBuf> {
    let real = fs::canonicalize(folder)
        .with_context(|| format!("cannot open the workspace {}", folder.display()))?;
    if !real.is_dir() {
        bail!("the workspace {} is not a folder", folder.display());
    }
    if real.to_str().is_none() {
        bail!("the workspace's path {} is not UTF-8", real.display());
    }
    Ok(real)
}
