//! From a command line to a running process: who is asked, and what confines it.

use std::{sync::Arc, time::Duration};

use shared::{
    approval::{Action, ApprovalRequest, Cause, Reach, Rule},
    ids::Seq,
    settings::Permissions,
};
use tokio::process::Command;

use super::{Exit, Finished, Launch, Process, ShellError, activity::Active};
use crate::{
    agent::Turn,
    host::off_thread,
    permissions::{Policy, Refusal, level, require_approval, rule_for_command},
    sandbox::{Confinement, Network, Sandbox, scratch},
};

/// Nobody is at the keyboard, so nothing may wait for one.
const UNATTENDED: [(&str, &str); 5] = [
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_PAGER", "cat"),
    ("PAGER", "cat"),
    ("TERM", "dumb"),
];

/// Credentials that are kept from a command until it is approved.
const CREDENTIAL_VARIABLES: &[&str] = &[
    "ARM_CLIENT_SECRET",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_CLIENT_SECRET",
    "CARGO_REGISTRY_TOKEN",
    "CLOUDFLARE_API_TOKEN",
    "DIGITALOCEAN_ACCESS_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_TOKEN",
    "HF_TOKEN",
    "SSH_AUTH_SOCK",
    "VAULT_TOKEN",
];

/// Tools that fail if they cannot write their cache, which in the sandbox moves to the temporary folder.
const CACHES: [(&str, &str); 4] = [
    ("npm_config_cache", ".cache/npm"),
    ("GOCACHE", ".cache/go-build"),
    ("UV_CACHE_DIR", ".cache/uv"),
    ("CCACHE_DIR", ".cache/ccache"),
];

pub(crate) enum Author {
    Person,
    /// `outside` is its reason to leave the sandbox.
    Model {
        call: Option<Seq>,
        outside: Option<String>,
    },
}

/// A command that may run.
pub(crate) struct Permit<'a> {
    turn: &'a Turn,
    pub command: &'a str,
    sandbox: Option<(Sandbox, Confinement)>,
    /// What it changes is part of the turn, and not the person's own work.
    for_turn: bool,
}

/// A process, with the network that must last as long.
pub(super) struct Started {
    pub process: Process,
    pub network: Option<Arc<Network>>,
    pub active: Option<Active>,
}

impl<'a> Permit<'a> {
    pub async fn obtain(turn: &'a Turn, command: &'a str, author: Author) -> Result<Self, ShellError> {
        let host = turn.owner.host();
        let asked_under = level(turn).await?;
        if asked_under == Permissions::Full {
            return Ok(Self { turn, command, sandbox: None, for_turn: true });
        }
        let sandbox = host.sandbox.verdict(host).await;
        let leaves = matches!(author, Author::Model { outside: Some(_), .. });
        if leaves && asked_under == Permissions::Plan {
            return Err(Refusal::ReadOnly.into());
        }
        let need = match (&sandbox, &author) {
            (Err(reason), _) => Some((Cause::NoSandbox { reason: reason.clone() }, Reach::Unconfined)),
            _ if leaves => Some((Cause::LeavesSandbox, Reach::Outside)),
            (_, Author::Model { .. }) if asked_under == Permissions::Ask => {
                Some((Cause::AskLevel, Reach::Sandbox))
            }
            _ => None,
        };
        if let Some((cause, reach)) = need {
            // A rule cannot tell a command that only reads from one that writes.
            let by_rule = asked_under != Permissions::Plan || matches!(author, Author::Person);
            require_approval(turn, author.request(command, cause, reach), by_rule).await?;
        }
        let confinement = match level(turn).await? {
            Permissions::Plan if asked_under != Permissions::Plan => return Err(Refusal::ReadOnly.into()),
            _ if asked_under == Permissions::Plan => Confinement::ReadOnly,
            _ if leaves => Confinement::Approved,
            _ => Confinement::Workspace,
        };
        Ok(Self {
            turn,
            command,
            sandbox: sandbox.ok().map(|sandbox| (sandbox, confinement)),
            for_turn: true,
        })
    }

    /// For a line that the person typed to run now, as in their own terminal.
    pub fn unconfined(turn: &'a Turn, command: &'a str) -> Self {
        Self { turn, command, sandbox: None, for_turn: false }
    }

    pub fn confinement(&self) -> Option<Confinement> {
        self.sandbox.as_ref().map(|(_, how)| *how)
    }

    pub async fn run(
        &self,
        limit: Duration,
        on_output: &(dyn Fn(&str) + Sync),
    ) -> Result<Finished, ShellError> {
        let Started { process, network: _kept, active: _active } = self.start(false).await?;
        let finished = process.finish(limit, on_output).await?;
        if self.sandbox.is_some() && finished.exit == Exit::Code(1) && finished.output.starts_with("bwrap: ")
        {
            return Err(ShellError::Start(finished.output));
        }
        Ok(finished)
    }

    /// A `lasting` command opens the session's network for the ones that follow.
    pub(super) async fn start(&self, lasting: bool) -> Result<Started, ShellError> {
        let (owner, workspace) = (self.turn.owner.clone(), self.turn.owner.workspace());
        if !workspace.is_dir() {
            return Err(ShellError::Start(format!("the workspace {} is gone", workspace.display())));
        }
        let jobs = owner.host().jobs.of(owner.id());
        let mut supervisor = Process::supervisor(owner.host())?;
        supervisor.current_dir(workspace).envs(UNATTENDED);
        let (mut launch, mut network) = (Launch::default(), None);
        if let Some((sandbox, how)) = self.sandbox.clone() {
            if how != Confinement::Approved {
                network = jobs.network(&sandbox, owner.host(), lasting).await?;
            }
            let shared = network.clone();
            let confine = move || {
                let policy = Policy::of(&owner);
                sandbox.launch(&policy, how, shared.as_deref()).map(|launch| (launch, policy))
            };
            let policy;
            (launch, policy) = off_thread(confine).await??;
            if how != Confinement::Approved {
                fit_to_sandbox(&mut supervisor, &policy);
            }
        } else if owner.host().settings.container {
            let config = &owner.host().settings.config_file;
            launch.hidden = vec![
                owner.host().data.path().into(),
                config.canonicalize().unwrap_or_else(|_| config.clone()),
            ];
        }
        launch.argv.extend(["bash", "-c", "--", self.command].map(Into::into));
        let active = self.for_turn.then(|| jobs.activity.begin());
        Ok(Started { process: Process::start(supervisor, &launch).await?, network, active })
    }
}

impl Author {
    fn request(self, command: &str, cause: Cause, reach: Reach) -> ApprovalRequest {
        let command = command.to_owned();
        match self {
            Self::Person => {
                let rule = Rule::Exact { command: command.clone(), reach };
                ApprovalRequest { call: None, action: Action::Check { command }, cause, reason: None, rule }
            }
            Self::Model { call, outside } => {
                let rule = rule_for_command(&command, reach);
                ApprovalRequest { call, action: Action::Command { command }, cause, reason: outside, rule }
            }
        }
    }
}

fn fit_to_sandbox(supervisor: &mut Command, policy: &Policy) {
    let temporary = scratch::as_seen(policy);
    supervisor.env("TMPDIR", temporary).envs(CACHES.map(|(name, folder)| (name, temporary.join(folder))));
    for variable in CREDENTIAL_VARIABLES {
        supervisor.env_remove(variable);
    }
}
