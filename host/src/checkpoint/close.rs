//! Works out what a turn changed.

use std::{
    collections::BTreeMap,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use shared::{
    checkpoint::{CheckpointEnd, CheckpointFile, CheckpointStart},
    units::UnixMillis,
};

use super::{
    CheckpointError, Vault, disk,
    notes::Notes,
    tree::{self, Source},
};
use crate::store::Blob;

const MAX_LOST_NAMED: usize = 100;

/// `cut_short` is when the turn stopped working, if that was some time ago. The blob is the notes that the end names.
pub(super) fn close(
    vault: &Vault,
    start: &CheckpointStart,
    files: &[CheckpointFile],
    mut notes: Notes,
    cut_short: Option<UnixMillis>,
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
    let lost = notes.left_out_until(&notes_now).filter(is_lost).take(MAX_LOST_NAMED);
    outside.extend(lost.map(|path| path.to_string_lossy().into()));
    // Where a folder has taken a file's place, the snapshot has it right.
    new.retain(|path, _| {
        !disk::inspect(&vault.workspace, path).is_some_and(|it| it.is_ok_and(|it| it.is_dir()))
    });
    let (before, after) = (vault.amend(&start.snapshot, old)?, vault.amend(&now, new)?);
    let differences = vault.differences(&before, &after)?;
    let is_doubtful =
        |it: &&tree::Difference| cut_short.is_some_and(|time| changed_at(vault, &it.path) > time.0);
    let doubtful =
        differences.iter().filter(is_doubtful).map(|it| it.path.to_string_lossy().into()).collect();
    let (notes, files) = (notes.blob(), differences.len() as u64);
    Ok((
        CheckpointEnd { turn: start.turn, before, after, notes: notes.id.clone(), files, doubtful, outside },
        notes,
    ))
}

/// In Unix milliseconds. For a deleted file, when its folder last changed.
fn changed_at(vault: &Vault, path: &Path) -> u64 {
    let nearest = path.ancestors().find_map(|path| disk::inspect(&vault.workspace, path)?.ok());
    nearest.map_or(0, |file| (file.ctime() * 1000 + file.ctime_nsec() / 1_000_000).cast_unsigned())
}
