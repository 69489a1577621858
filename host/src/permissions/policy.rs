//! One map of the file system, which the file tools and the sandbox both obey.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use etcetera::{BaseStrategy, choose_base_strategy};
use shared::ids::SessionId;

use super::{git, places, real_path};
use crate::{Host, sandbox::scratch, session::SessionHandle};

/// From open to closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Zone {
    /// A change needs approval.
    ReadOnly,
    Writable,
    /// Read-only within a writable zone, as it decides what runs outside the sandbox.
    Guarded,
    /// A read needs approval too.
    Secret,
    /// What would let the model approve itself. No approval opens it.
    Private,
}

pub(crate) struct Policy {
    pub workspace: PathBuf,
    /// The session's own temporary folder.
    pub scratch: PathBuf,
    pub home: Option<PathBuf>,
    /// By real path. A file is in the zone of its nearest listed ancestor.
    zones: BTreeMap<PathBuf, Zone>,
    /// Closed folders that a command could otherwise create. The sandbox creates them first.
    pub folders_to_hold: Vec<PathBuf>,
    /// Likewise files, each with a content that means the same as its absence.
    pub files_to_hold: Vec<(PathBuf, &'static str)>,
}

impl Policy {
    /// It reads the disk, and holds for one call.
    pub fn of(session: &SessionHandle) -> Self {
        Self::within(session.host(), session.workspace(), session.id())
    }

    pub fn within(host: &Host, workspace: &Path, session: &SessionId) -> Self {
        let mut policy = Self {
            workspace: workspace.into(),
            scratch: scratch::folder(host, session),
            home: env::home_dir().and_then(|home| home.canonicalize().ok()),
            zones: BTreeMap::new(),
            folders_to_hold: Vec::new(),
            files_to_hold: Vec::new(),
        };
        policy.mark_in_home(&[""], Zone::ReadOnly);
        policy.mark(workspace, Zone::Writable);
        policy.zones.insert(policy.scratch.clone(), Zone::Writable);
        policy.mark_in_home(places::CREDENTIALS, Zone::Secret);
        for paths in places::CREDENTIAL_PATH_VARIABLES.iter().filter_map(env::var_os) {
            env::split_paths(&paths).for_each(|path| drop(policy.mark(&path, Zone::Secret)));
        }
        policy.mark_in_home(places::BROWSER_PROFILES, Zone::Private);
        for own in [host.data.path(), &host.settings.config_file, Path::new("/proc")] {
            policy.mark(own, Zone::Private);
        }
        // A later start may use the default folders, even if this one does not.
        if let Ok(defaults) = choose_base_strategy() {
            for parent in [defaults.config_dir(), defaults.data_dir()] {
                let folder = policy.mark(&parent.join("goalpost"), Zone::Private);
                policy.folders_to_hold.extend(folder);
            }
        }
        policy.mark_in_home(places::LAUNCHERS, Zone::Guarded);
        git::mark_repository(&mut policy);
        policy
    }

    pub fn zone(&self, real: &Path) -> Zone {
        real.ancestors().find_map(|ancestor| self.zones.get(ancestor)).copied().unwrap_or(Zone::ReadOnly)
    }

    /// Parents come before their children.
    pub fn zones(&self) -> impl Iterator<Item = (&Path, Zone)> {
        self.zones.iter().map(|(path, zone)| (path.as_path(), *zone))
    }

    /// Returns the real path, if it was marked. Only the workspace can open up part of a closed zone.
    pub(super) fn mark(&mut self, path: &Path, zone: Zone) -> Option<PathBuf> {
        let real = real_path(path).ok().filter(|real| real.is_absolute())?;
        // People switch a file off by pointing it at `/dev/null`.
        if real == Path::new("/dev/null") {
            return None;
        }
        let applies = match zone {
            Zone::Guarded => self.zone(&real) == Zone::Writable && real != self.workspace,
            _ => self.zone(&real) <= zone,
        };
        applies.then(|| {
            self.zones.insert(real.clone(), zone);
            real
        })
    }

    fn mark_in_home(&mut self, paths: &[&str], zone: Zone) {
        let Some(home) = self.home.clone() else { return };
        for path in paths {
            self.mark(&home.join(path), zone);
        }
    }
}
