//! Has the operating system hold a command to the policy.

mod bubblewrap;
pub(crate) mod landlock;
mod network;
pub(crate) mod placeholder;
pub(crate) mod scratch;
mod seatbelt;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use shared::rpc::{
    RpcError,
    approval::{GetSandboxStatus, SandboxStatus},
};
use tokio::sync::OnceCell;

pub(crate) use self::network::{Network, join_network};
use crate::{
    DuplicateName, Host, Registry,
    permissions::{Policy, Zone},
    shell::{Exit, Launch, Process},
};

const IS_MACOS: bool = cfg!(target_os = "macos");
const PROBE_LIMIT: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Confinement {
    /// It writes only to its temporary folder.
    ReadOnly,
    Workspace,
    /// Only the private zone is kept from it.
    Approved,
}

impl Confinement {
    fn hides(self, zone: Zone) -> bool {
        zone == Zone::Private || (zone == Zone::Secret && self != Self::Approved)
    }

    fn may_write(self, policy: &Policy, real: &Path) -> bool {
        match self {
            Self::ReadOnly => real.starts_with(&policy.scratch),
            Self::Workspace => policy.zone(real) == Zone::Writable,
            Self::Approved => policy.zone(real) != Zone::Private,
        }
    }
}

/// The program that confines commands, once it has been seen to work.
#[derive(Clone)]
pub(crate) struct Sandbox(PathBuf);

/// Runs on first use, so that starting the host never waits for it.
#[derive(Default)]
pub(crate) struct Probe(OnceCell<Result<Sandbox, String>>);

impl Probe {
    /// The error says why there is no sandbox, and how to get one.
    pub async fn verdict(&self, host: &Host) -> Result<Sandbox, String> {
        self.0.get_or_init(|| probe(host)).await.clone()
    }
}

impl Sandbox {
    /// Everything but the command itself. It prepares the disk, so it blocks.
    pub fn launch(&self, policy: &Policy, how: Confinement, network: Option<&Network>) -> io::Result<Launch> {
        scratch::prepare(policy)?;
        for folder in policy.folders_to_hold.iter().filter(|folder| is_creatable(policy, how, folder)) {
            // What the host cannot create, neither can the command.
            let _ = fs::create_dir_all(folder);
        }
        let mut launch = Launch { argv: vec![self.0.clone().into()], ..Launch::default() };
        if IS_MACOS {
            seatbelt::confine(&mut launch, policy, how);
        } else {
            bubblewrap::confine(&mut launch, policy, how, network);
        }
        Ok(launch)
    }
}

fn is_creatable(policy: &Policy, how: Confinement, path: &Path) -> bool {
    path.parent().is_some_and(|parent| how.may_write(policy, parent))
}

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(status)
}

async fn status(host: Arc<Host>, _: GetSandboxStatus) -> Result<SandboxStatus, RpcError> {
    let reason = host.sandbox.verdict(&host).await.err();
    Ok(SandboxStatus { available: reason.is_none(), reason })
}

async fn probe(host: &Host) -> Result<Sandbox, String> {
    let (program, arguments, advice) = if IS_MACOS {
        (PathBuf::from(seatbelt::PROGRAM), seatbelt::PROBE, "")
    } else {
        let program = find_program("bwrap", &host.settings.workspace).ok_or(bubblewrap::HOW_TO_INSTALL)?;
        (program, bubblewrap::PROBE, bubblewrap::HOW_TO_ENABLE)
    };
    let argv = [program.clone().into()].into_iter().chain(arguments.iter().map(Into::into)).collect();
    let run = async {
        let process =
            Process::start(Process::supervisor(host)?, &Launch { argv, ..Launch::default() }).await?;
        process.finish(PROBE_LIMIT, &|_| ()).await
    };
    let failure = match run.await {
        Ok(finished) if finished.exit == Exit::Code(0) => return Ok(Sandbox(program)),
        Ok(finished) => format!("{}: {}", finished.exit, finished.output.trim()),
        Err(error) => error.to_string(),
    };
    Err(format!("{} failed ({failure}).{advice}", program.display()))
}

/// `PATH` may lead into the workspace, as in a virtual environment, where the model could plant one.
fn find_program(name: &str, workspace: &Path) -> Option<PathBuf> {
    let is_inside = |folder: &Path| workspace.parent().is_some() && folder.starts_with(workspace);
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let trusted = folders.filter_map(|folder| folder.canonicalize().ok()).filter(|folder| !is_inside(folder));
    trusted.map(|folder| folder.join(name)).find(|program| program.is_file())
}
