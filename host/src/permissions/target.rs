//! A path that a file tool was given, once the policy has judged it.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use shared::{
    approval::{Action, ApprovalRequest, Cause, Rule},
    settings::Permissions,
};

use super::{Policy, Refusal, Zone, level, real_path, require_approval};
use crate::{
    host::off_thread,
    sandbox::scratch,
    tools::{Call, ToolError},
};

pub(crate) struct Target {
    pub real: PathBuf,
    /// What the model calls it: relative within the workspace.
    name: PathBuf,
    zone: Zone,
    /// What lies below it and is closed to the model.
    pub hidden: Vec<PathBuf>,
}

impl Target {
    pub async fn readable(call: &Call<'_>, path: &str) -> Result<Self, ToolError> {
        let (level, owner) = (level(call.turn).await?, call.turn.owner.clone());
        let sandboxed =
            level != Permissions::Full && owner.host().sandbox.verdict(owner.host()).await.is_ok();
        let given = PathBuf::from(path);
        let judged = off_thread(move || Self::judge(&Policy::of(&owner), &given, level, sandboxed)).await?;
        let target = judged.map_err(|error| ToolError(format!("Cannot use the path {path}: {error}.")))?;
        match target.zone {
            Zone::Private => {
                return Err(ToolError(format!(
                    "{target} is closed to you, and no approval opens it: it may hold Goalpost's own data or token."
                )));
            }
            Zone::Secret if level != Permissions::Full => {
                let path = target.real.clone();
                let (action, rule) = (Action::Read { path: path.clone() }, Rule::Read { path });
                approve(call, action, Cause::Credentials, rule).await?;
            }
            _ => {}
        }
        Ok(target)
    }

    /// Refuses early what [`Self::permit_write`] is sure to refuse.
    pub async fn changeable(call: &Call<'_>, path: &str) -> Result<Self, ToolError> {
        level_for_change(call).await?;
        Self::readable(call, path).await
    }

    pub async fn permit_write(&self, call: &Call<'_>, diff: &str) -> Result<(), ToolError> {
        let own_rule = Rule::Write { path: self.real.clone() };
        let (cause, rule) = match (level_for_change(call).await?, self.zone) {
            (Permissions::Full, _) | (Permissions::Workspace, Zone::Writable) => return Ok(()),
            (_, Zone::Writable) => (Cause::AskLevel, Rule::Edits),
            (_, Zone::ReadOnly) => (Cause::OutsideWorkspace, own_rule),
            (_, Zone::Guarded) => (Cause::Guarded, own_rule),
            (_, Zone::Secret | Zone::Private) => (Cause::Credentials, own_rule),
        };
        approve(call, Action::Write { path: self.real.clone(), diff: diff.into() }, cause, rule).await?;
        level_for_change(call).await.map(drop)
    }

    /// What the model calls this file, or one below this folder.
    pub fn name_of(&self, real: &Path) -> PathBuf {
        self.name.components().chain(real.strip_prefix(&self.real).unwrap_or(real).components()).collect()
    }

    fn judge(policy: &Policy, given: &Path, level: Permissions, sandboxed: bool) -> io::Result<Self> {
        // A write would make it anew, empty but for that file.
        if !policy.workspace.is_dir() {
            return Err(io::Error::other(format!("the workspace {} is gone", policy.workspace.display())));
        }
        let absolute = match given.strip_prefix("~").ok().zip(policy.home.as_ref()) {
            Some((rest, home)) => home.join(rest),
            None => policy.workspace.join(given),
        };
        let mut real = real_path(&absolute)?;
        let mut name = real.strip_prefix(&policy.workspace).unwrap_or(&real).to_owned();
        if sandboxed && let Some(private) = scratch::behind(policy, &real) {
            scratch::prepare(policy)?;
            real = real_path(&private)?;
            if real != private {
                name.clone_from(&real);
            }
        }
        // Events hold paths as text.
        if real.to_str().is_none() {
            return Err(io::Error::other("it leads to a name that is not UTF-8"));
        }
        // This also covers nested repositories, and one that does not exist yet.
        let in_git = real.iter().any(|step| step.eq_ignore_ascii_case(".git"));
        let zone = match policy.zone(&real) {
            Zone::Writable if in_git => Zone::Guarded,
            zone => zone,
        };
        let closed = if level == Permissions::Full { Zone::Private } else { Zone::Secret };
        let below = policy.zones().filter(|(path, _)| path.starts_with(&real) && *path != real);
        let hidden = below.filter(|(_, zone)| *zone >= closed).map(|(path, _)| path.into()).collect();
        Ok(Self { real, name, zone, hidden })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.as_os_str().is_empty() { f.write_str(".") } else { self.name.display().fmt(f) }
    }
}

async fn level_for_change(call: &Call<'_>) -> Result<Permissions, ToolError> {
    match level(call.turn).await? {
        Permissions::Plan => Err(Refusal::ReadOnly.into()),
        level => Ok(level),
    }
}

async fn approve(call: &Call<'_>, action: Action, cause: Cause, rule: Rule) -> Result<(), ToolError> {
    Ok(require_approval(
        call.turn,
        ApprovalRequest { call: call.anchor(), action, cause, reason: None, rule },
        true,
    )
    .await?)
}
