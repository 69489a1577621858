//! Snapshots of the workspace, kept in the data folder. The user's own repository is never written.

mod disk;
pub(crate) mod git;
mod scan;
#[cfg(test)]
mod tests;
mod tree;
mod vault;

use std::io;

use shared::{checkpoint::FileChange, ids::SnapshotId};

use self::{git::GitError, vault::Vault};
use crate::session::SessionHandle;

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

/// Once started, `work` runs to its end: a cancel only stops the wait for it.
async fn in_vault<T: Send + 'static>(
    session: &SessionHandle,
    work: impl FnOnce(&Vault) -> Result<T, CheckpointError> + Send + 'static,
) -> Result<T, CheckpointError> {
    let (data, workspace) = (session.host().data.clone(), session.workspace().to_owned());
    let work = tokio::task::spawn_blocking(move || work(&Vault::open(data.path(), &workspace)?));
    work.await.map_err(io::Error::other)?
}
