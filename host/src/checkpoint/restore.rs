//! Plans which files go back, and puts them back.

use std::{
    collections::HashMap,
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use shared::ids::{BlobId, SnapshotId};

use super::{
    CheckpointError, Vault, disk,
    net::Net,
    notes::{Notes, USUAL_MODES},
    tree::{self, Entry, Kind, Source, Version},
    write,
};

/// Bounds the content held in memory.
const FILES_PER_READ: usize = 64;

/// What to do with a file that somebody changed after the turns did.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum OnConflict {
    #[default]
    Refuse,
    Overwrite,
    Keep,
}

pub(super) struct Plan {
    /// Each goes from `new`, which is on disk now, to `old`.
    pub steps: Net,
    pub conflicts: Vec<PathBuf>,
    pub impossible: Vec<Failure>,
    /// The files of `steps` as they are now, and as they will be.
    pub from: SnapshotId,
    pub to: SnapshotId,
    /// They go with `from`.
    pub notes: Notes,
}

pub(super) type Failure = (PathBuf, String);

impl Vault {
    /// Saves the files as they are now, and changes none.
    pub(super) fn plan(&self, mut steps: Net, on_conflict: OnConflict) -> Result<Plan, CheckpointError> {
        // A restore whose command was cancelled may still be writing.
        let _alone = self.lock()?;
        let now =
            self.amend(&tree::empty(), steps.keys().map(|path| (path.clone(), Source::Disk)).collect())?;
        let mut now = self.entries(&now)?;
        let (mut conflicts, mut impossible, mut notes) = (Vec::new(), Vec::new(), Notes::default());
        let is_unsaved =
            |version: &Version| version.as_ref().is_some_and(|entry| entry.kind == Kind::Unsaved);
        steps.retain(|path, step| {
            let found = now.remove(path);
            if found == step.old {
                return false;
            }
            if is_unsaved(&found) || is_unsaved(&step.old) {
                impossible.push((path.clone(), "too large or unreadable to be saved".into()));
                return false;
            }
            if step.shared || found != step.new {
                conflicts.push(path.clone());
                if on_conflict != OnConflict::Overwrite {
                    return false;
                }
            }
            if let Some(Ok(metadata)) = disk::inspect(&self.workspace, path) {
                notes.note_mode(path, metadata.mode());
            }
            step.new = found;
            true
        });
        let (from, to) = (self.side(&steps, |step| &step.new)?, self.side(&steps, |step| &step.old)?);
        Ok(Plan { steps, conflicts, impossible, from, to, notes })
    }

    /// Each file is replaced whole or not at all. One that fails does not stop the others.
    pub(super) fn restore(
        &self,
        steps: &Net,
        notes: &HashMap<BlobId, Notes>,
    ) -> Result<Vec<Failure>, CheckpointError> {
        let _alone = self.lock()?;
        let mut failures = Vec::new();
        let mut attempt = |path: &Path, outcome: io::Result<()>| {
            failures.extend(outcome.err().map(|error| (path.to_owned(), error.to_string())));
        };
        // Removals go first: a file may be in the way of a folder, or a folder of a file.
        for (path, step) in steps.iter().filter(|(_, step)| step.old.is_none()) {
            attempt(path, remove(&self.workspace, path, &notes[&step.notes]));
        }
        let writes: Vec<_> =
            steps.iter().filter_map(|(path, step)| Some((path, step, step.old.as_ref()?))).collect();
        for writes in writes.chunks(FILES_PER_READ) {
            let entries: Vec<&Entry> = writes.iter().map(|(.., entry)| *entry).collect();
            for ((path, step, entry), content) in writes.iter().zip(self.contents(&entries)?) {
                let content = content.ok_or_else(|| io::Error::other("its saved copy is lost"));
                let mode =
                    notes[&step.notes].mode(path).or_else(|| usual_mode(&self.workspace, path, entry.kind));
                attempt(
                    path,
                    content.and_then(|content| match entry.kind {
                        Kind::Symlink => write::link(&self.workspace, path, &content),
                        kind => write::file(&self.workspace, path, &content, kind == Kind::Executable, mode),
                    }),
                );
            }
        }
        Ok(failures)
    }
}

/// The file's present mode, if it is one that notes do not record and it suits `kind`.
fn usual_mode(root: &Path, path: &Path, kind: Kind) -> Option<u32> {
    let mode = disk::inspect(root, path)?.ok().filter(|file| file.is_file())?.mode() & 0o777;
    (USUAL_MODES.contains(&mode) && (mode & 0o100 != 0) == (kind == Kind::Executable)).then_some(mode)
}

/// Also removes the folders that this leaves empty, unless they were there before.
fn remove(root: &Path, path: &Path, notes: &Notes) -> io::Result<()> {
    write::remove_file(root, path)?;
    for folder in path.ancestors().skip(1) {
        if notes.had_empty(folder) || write::remove_folder(root, folder).is_err() {
            break;
        }
    }
    Ok(())
}
