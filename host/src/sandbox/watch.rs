//! A mount protects one file, not its name. It is lost when that file is replaced, and a file that comes later has none.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};

const INTERVAL: Duration = Duration::from_millis(50);

/// With its time of birth, as an inode's number is soon used again.
type Identity = (u64, u64, Option<SystemTime>);

/// Protected paths, and what each led to before the command started.
pub(crate) struct Watch(Vec<(PathBuf, Option<Identity>)>);

impl Watch {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self(paths.iter().map(|path| (path.clone(), identity(path))).collect())
    }

    /// Blocks until one of them is replaced or appears. `None`: there is nothing to watch.
    pub fn wait(self) -> Option<PathBuf> {
        while !self.0.is_empty() {
            thread::sleep(INTERVAL);
            let mut all = self.0.iter();
            if let Some((path, _)) =
                all.find(|(path, was)| identity(path).is_some_and(|now| Some(now) != *was))
            {
                return Some(path.clone());
            }
        }
        None
    }
}

fn identity(path: &Path) -> Option<Identity> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino(), file.created().ok()))
}
