//! Works out what a turn changed.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use shared::{
    checkpoint::{CheckpointEnd, CheckpointFile},
    units::UnixMillis,
};

use super::{
    CheckpointError, Vault, disk,
    doubt::{Work, changed_at, existed_before, nearest},
    ledger::Unended,
    notes::Notes,
    tree::{self, Source},
};
use crate::store::Blob;

const MAX_LOST_NAMED: usize = 100;

/// `cut_short` is when the turn stopped working, if that was some time ago. `work` does not outlast a crash.
/// The blob is the notes that the end names.
pub(super) fn close(
    vault: &Vault,
    Unended { start, time: opened, files }: &Unended,
    mut notes: Notes,
    cut_short: Option<UnixMillis>,
    work: Option<Work>,
) -> Result<(CheckpointEnd, Blob), CheckpointError> {
    let (now, scan) = vault.snapshot()?;
    let notes_now = Notes::of(scan);
    let (mut old, mut new) = (BTreeMap::<PathBuf, Source>::new(), BTreeMap::<PathBuf, Source>::new());
    // A change to the ignore rules neither adds a file nor deletes one.
    for difference in vault.differences(&start.snapshot, &now)? {
        if difference.old.is_none() && notes.leaves_out(&difference.path) {
            new.insert(difference.path, Source::Stored(None));
        } else if difference.new.is_none() && notes_now.leaves_out(&difference.path) {
            new.insert(difference.path, Source::Disk);
        }
    }
    let mut outside = Vec::new();
    for file in files {
        match file {
            CheckpointFile::Outside { path } => outside.push(path.clone()),
            CheckpointFile::New { path } => drop(new.insert(path.into(), Source::Disk)),
            CheckpointFile::Ignored { path, saved, mode } => {
                let path = Path::new(path);
                // A tracked file in an ignored folder is in the snapshot already, as it was at the start.
                if !vault.holds(&start.snapshot, path)? {
                    notes.note_mode(path, *mode);
                    old.insert(path.into(), Source::Stored(vault.entries(saved)?.remove(path)));
                    new.insert(path.into(), Source::Disk);
                }
            }
        }
    }
    let is_lost = |path: &&Path| !old.contains_key(*path) && disk::inspect(&vault.workspace, path).is_none();
    let mut lost = notes.left_out_until(&notes_now).filter(is_lost).take(MAX_LOST_NAMED).peekable();
    let any_lost = lost.peek().is_some();
    outside.extend(lost.map(|path| path.to_string_lossy().into()));
    // Where a folder has taken a file's place, the snapshot has it right.
    new.retain(|path, _| {
        !disk::inspect(&vault.workspace, path).is_some_and(|it| it.is_ok_and(|it| it.is_dir()))
    });
    let (before, after) = (vault.amend(&start.snapshot, old)?, vault.amend(&now, new)?);
    let differences = vault.differences(&before, &after)?;
    let saved: HashSet<_> = differences.iter().map(|change| &change.old).collect();
    let is_doubtful = |change: &&tree::Difference| {
        let is_after = |time: UnixMillis| {
            nearest(&vault.workspace, &change.path).is_some_and(|file| changed_at(&file) > time.0)
        };
        let was_moved_in = || {
            !saved.contains(&change.new)
                && nearest(&vault.workspace, &change.path).is_some_and(|file| existed_before(&file, *opened))
        };
        // A new file may be a lost or ignored one under another name, and so its only copy.
        (change.old.is_none() && (any_lost || was_moved_in()))
            || cut_short.is_some_and(is_after)
            || work.as_ref().is_some_and(|work| !work.explains(&vault.workspace, change))
    };
    let doubtful =
        differences.iter().filter(is_doubtful).map(|it| it.path.to_string_lossy().into()).collect();
    let (notes, files) = (notes.blob(), differences.len() as u64);
    Ok((
        CheckpointEnd { turn: start.turn, before, after, notes: notes.id.clone(), files, doubtful, outside },
        notes,
    ))
}
