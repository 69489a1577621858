//! Snapshots of the workspace, kept in the data folder. The user's own repository is never written.

mod close;
mod destination;
mod diff;
mod disk;
mod doubt;
pub(crate) mod git;
mod ledger;
mod net;
mod notes;
pub(crate) mod prune;
mod record;
mod restore;
mod rewind;
pub(crate) mod rules;
mod scan;
#[cfg(test)]
mod tests;
mod tree;
mod vault;
pub(crate) mod write;

use std::{io, path::Path};

use shared::{checkpoint::FileChange, ids::SnapshotId};

pub(crate) use self::ledger::Ledger;
use self::{git::GitError, vault::Vault};
use crate::{
    DuplicateName, Host, Registry, commands::CommandError, host::off_thread, session::SessionHandle,
};

/// Each reads as the end of "There is no checkpoint: ...".
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    #[error("the workspace is a home folder, or holds one")]
    TooBroad,
    #[error("the workspace is Goalpost's data folder")]
    DataFolder,
    #[error("the workspace is too large ({0})")]
    TooLarge(String),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.hook(record::Recorder);
    registry.command(diff::command())?;
    rewind::commands().into_iter().try_for_each(|command| registry.command(command))?;
    registry.method(diff::get_changes)
}

/// The workspace as it is now, without its ignored files.
pub async fn snapshot(session: &SessionHandle) -> Result<SnapshotId, CheckpointError> {
    in_vault(session, |vault| Ok(vault.snapshot()?.0)).await
}

/// Sorted by path.
pub async fn changes(
    session: &SessionHandle,
    from: &SnapshotId,
    to: &SnapshotId,
) -> Result<Vec<FileChange>, CheckpointError> {
    let (from, to) = (from.clone(), to.clone());
    in_vault(session, move |vault| vault.changes(&from, &to)).await
}

/// A unified diff. Past `max_bytes` it is cut, and ends with a notice.
pub async fn patch(
    session: &SessionHandle,
    from: &SnapshotId,
    to: &SnapshotId,
    max_bytes: usize,
) -> Result<String, CheckpointError> {
    let (from, to) = (from.clone(), to.clone());
    in_vault(session, move |vault| vault.patch(&from, &to, max_bytes)).await
}

/// A turn's number as a person typed it, in a session that has this many.
pub(crate) fn parse_turn(word: &str, turns: u64) -> Result<u64, CommandError> {
    word.parse().ok().filter(|turn| (1..=turns).contains(turn)).ok_or_else(|| {
        CommandError::new(format!(
            "There is no turn `{word}`. This session has {}.",
            count(turns as usize, "turn")
        ))
    })
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

async fn in_vault<T: Send + 'static>(
    session: &SessionHandle,
    work: impl FnOnce(&Vault) -> Result<T, CheckpointError> + Send + 'static,
) -> Result<T, CheckpointError> {
    in_vault_of(session.host(), session.workspace(), work).await
}

/// Once started, `work` runs to its end: a cancel only stops the wait for it.
async fn in_vault_of<T: Send + 'static>(
    host: &Host,
    workspace: &Path,
    work: impl FnOnce(&Vault) -> Result<T, CheckpointError> + Send + 'static,
) -> Result<T, CheckpointError> {
    let (data, workspace) = (host.data.clone(), workspace.to_owned());
    let work = off_thread(move || work(&Vault::open(data.path(), &workspace)?));
    work.await.map_err(io::Error::other)?
}
