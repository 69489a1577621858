//! Tells a turn's own changes from those that a person may have made meanwhile, by the files' change times.

use std::{
    collections::HashSet,
    ffi::OsString,
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use shared::units::UnixMillis;

use super::{disk, tree::Difference};
use crate::shell::Period;

/// A file's time comes from a clock that moves in ticks, so it can lie this far before the change.
const TICK_MILLIS: u64 = 50;
/// The same, on a file system that keeps no fractions of a second.
const COARSE_TICK_MILLIS: u64 = 2000;

/// What a turn was seen to do.
pub(super) struct Work {
    began: u64,
    commands: Vec<Period>,
    /// The files that its file tools wrote, by inode, as one file can have several names.
    written: HashSet<(u64, u64)>,
    /// The last names of those that are gone. They may have moved with their folders.
    moved: HashSet<OsString>,
}

impl Work {
    /// It reads the disk.
    pub fn new(began: u64, commands: Vec<Period>, files: HashSet<PathBuf>) -> Self {
        let (mut written, mut moved) = (HashSet::new(), HashSet::new());
        for path in files {
            match fs::symlink_metadata(&path) {
                Ok(file) => drop(written.insert((file.dev(), file.ino()))),
                Err(_) => moved.extend(path.file_name().map(Into::into)),
            }
        }
        Self { began, commands, written, moved }
    }

    pub fn explains(&self, workspace: &Path, change: &Difference) -> bool {
        let Some(file) = nearest(workspace, &change.path) else { return true };
        let earliest = changed_at(&file);
        let latest = earliest + tick(&file);
        let mut begun = self.commands.iter().filter(|command| *command.start() <= latest);
        if change.new.is_none() {
            // Its folder's time only says that it went no later.
            return begun.next().is_some();
        }
        // A file keeps its time when its folder is moved.
        let was_moved =
            earliest < self.began || change.path.file_name().is_some_and(|name| self.moved.contains(name));
        self.written.contains(&(file.dev(), file.ino()))
            || (was_moved && !self.commands.is_empty())
            || begun.any(|command| earliest <= *command.end())
    }
}

/// The file, or for a deleted one its folder.
pub(super) fn nearest(workspace: &Path, path: &Path) -> Option<Metadata> {
    path.ancestors().find_map(|path| disk::inspect(workspace, path)?.ok())
}

fn tick(file: &Metadata) -> u64 {
    if file.ctime_nsec() == 0 { COARSE_TICK_MILLIS } else { TICK_MILLIS }
}

/// Under whatever name. Not every file system knows when a file was made.
pub(super) fn existed_before(file: &Metadata, time: UnixMillis) -> bool {
    let limit = UNIX_EPOCH + Duration::from_millis(time.0.saturating_sub(tick(file)));
    file.created().or_else(|_| file.modified()).is_ok_and(|made| made < limit)
}

/// In Unix milliseconds.
pub(super) fn changed_at(file: &Metadata) -> u64 {
    (file.ctime() * 1000 + file.ctime_nsec() / 1_000_000).cast_unsigned()
}
