//! A path that a file tool was given, once the policy has judged it.

use std::{fmt, path::PathBuf};

use shared::settings::Permissions;

use super::paths::real_path;
use crate::tools::{Call, ToolError};

pub(crate) struct Target {
    pub real: PathBuf,
    name: String,
}

impl Target {
    pub async fn readable(call: &Call<'_>, path: &str) -> Result<Self, ToolError> {
        let workspace = call.turn.session.workspace();
        let real = real_path(&workspace.join(path))?;
        let level = call.turn.owner.call(|session| session.permissions()).await?;
        if level != Permissions::Full && !real.starts_with(workspace) {
            return Err(ToolError(format!("{} is outside the workspace.", real.display())));
        }
        Ok(Self { name: real.strip_prefix(workspace).unwrap_or(&real).display().to_string(), real })
    }

    pub async fn changeable(call: &Call<'_>, path: &str) -> Result<Self, ToolError> {
        Self::readable(call, path).await
    }

    pub async fn permit_write(&self, call: &Call<'_>, _diff: &str) -> Result<(), ToolError> {
        match call.turn.owner.call(|session| session.permissions()).await? {
            Permissions::Plan | Permissions::Ask => Err(ToolError::new("The session is read-only.")),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
