//! Has the operating system hold a command to the policy.

mod bubblewrap;
pub(crate) mod landlock;
mod network;
pub(crate) mod placeholder;
pub(crate) mod scratch;
mod seatbelt;
pub(crate) mod watch;

use std::{
    env,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use futures::FutureExt;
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
pub(crate) struct Sandbox {
    program: PathBuf,
    /// Where cargo unpacks the crates that it has downloaded, if an overlay works there.
    cargo_registry: Option<PathBuf>,
}

/// Runs on first use, so that starting the host never waits for it.
#[derive(Default)]
pub(crate) struct Probe {
    program: OnceCell<Result<PathBuf, String>>,
    overlay_works: OnceCell<bool>,
}

impl Probe {
    /// The error says why there is no sandbox, and how to get one.
    pub async fn verdict(&self, host: &Host) -> Result<Sandbox, String> {
        let program = self.program.get_or_init(|| probe(host)).await.clone()?;
        let mut cargo_registry = cargo_registry().filter(|_| !IS_MACOS);
        if let Some(folder) = &cargo_registry {
            let options = bubblewrap::overlay_arguments(folder);
            let works = || attempt(host, &program, &options).map(|outcome| outcome.is_ok());
            if !*self.overlay_works.get_or_init(works).await {
                cargo_registry = None;
            }
        }
        Ok(Sandbox { program, cargo_registry })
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
        let mut launch = Launch { argv: vec![self.program.clone().into()], ..Launch::default() };
        if IS_MACOS {
            seatbelt::confine(&mut launch, policy, how);
        } else {
            bubblewrap::confine(&mut launch, policy, how, network, self.cargo_registry.as_deref());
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

async fn probe(host: &Host) -> Result<PathBuf, String> {
    let (program, advice) = if IS_MACOS {
        (PathBuf::from(seatbelt::PROGRAM), "")
    } else {
        let program = find_program("bwrap", &host.settings.workspace).ok_or(bubblewrap::HOW_TO_INSTALL)?;
        (program, bubblewrap::HOW_TO_ENABLE)
    };
    match attempt(host, &program, &[]).await {
        Ok(()) => Ok(program),
        Err(failure) => Err(format!("{} failed ({failure}).{advice}", program.display())),
    }
}

/// Runs `true` in a sandbox, with these further options.
async fn attempt(host: &Host, program: &Path, options: &[&OsStr]) -> Result<(), String> {
    let mut launch = Launch { argv: vec![program.into()], ..Launch::default() };
    launch.argv.extend(if IS_MACOS { seatbelt::PROBE } else { bubblewrap::PROBE }.iter().map(Into::into));
    launch.argv.extend(options.iter().map(Into::into));
    launch.argv.push("true".into());
    let run = async {
        Process::start(Process::supervisor(host)?, &launch).await?.finish(PROBE_LIMIT, &|_| ()).await
    };
    match run.await {
        Ok(finished) if finished.exit == Exit::Code(0) => Ok(()),
        Ok(finished) => Err(format!("{}: {}", finished.exit, finished.output.trim())),
        Err(error) => Err(error.to_string()),
    }
}

/// Its real path, if it exists.
fn cargo_registry() -> Option<PathBuf> {
    let home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")))?;
    home.join("registry").canonicalize().ok()
}

/// `PATH` may lead into the workspace, as in a virtual environment, where the model could plant one.
fn find_program(name: &str, workspace: &Path) -> Option<PathBuf> {
    let is_inside = |folder: &Path| workspace.parent().is_some() && folder.starts_with(workspace);
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let trusted = folders.filter_map(|folder| folder.canonicalize().ok()).filter(|folder| !is_inside(folder));
    trusted.map(|folder| folder.join(name)).find(|program| program.is_file())
}
