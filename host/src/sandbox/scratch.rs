//! A session's own temporary folder, which its sandboxed commands see as `/tmp`.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Once,
    time::{Duration, SystemTime},
};

use shared::ids::SessionId;

use super::IS_MACOS;
use crate::{
    Host,
    permissions::{Policy, Zone},
};

pub(super) const TMP: &str = "/tmp";
const KEPT_UNUSED: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(crate) fn folder(host: &Host, session: &SessionId) -> PathBuf {
    host.data.path().join("scratch").join(session.as_str())
}

pub(super) fn stands_in(policy: &Policy) -> bool {
    !IS_MACOS && policy.zone(Path::new(TMP)) != Zone::Writable
}

/// Where a sandboxed command finds it.
pub(crate) fn as_seen(policy: &Policy) -> &Path {
    if IS_MACOS { &policy.scratch } else { Path::new(TMP) }
}

/// The file that a command means by this path, unless the machine's own `/tmp` has such an entry.
pub(crate) fn behind(policy: &Policy, real: &Path) -> Option<PathBuf> {
    let rest = real.strip_prefix(TMP).ok().filter(|_| stands_in(policy))?;
    let is_shared = rest.iter().next().is_some_and(|entry| Path::new(TMP).join(entry).exists());
    (!is_shared).then(|| policy.scratch.iter().chain(rest).collect())
}

/// What a hidden file looks like.
pub(super) fn empty_file(policy: &Policy) -> PathBuf {
    policy.scratch.with_file_name("empty")
}

pub(crate) fn prepare(policy: &Policy) -> io::Result<()> {
    fs::create_dir_all(&policy.scratch)?;
    File::open(&policy.scratch)?.set_modified(SystemTime::now())?;
    File::options().append(true).create(true).open(empty_file(policy))?;
    static SWEEP: Once = Once::new();
    let all = policy.scratch.with_file_name("");
    SWEEP.call_once(|| drop(std::thread::spawn(move || remove_unused(&all))));
    Ok(())
}

fn remove_unused(all: &Path) {
    for folder in fs::read_dir(all).into_iter().flatten().flatten() {
        let age = folder.metadata().and_then(|it| it.modified()).ok().and_then(|used| used.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_UNUSED) {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
