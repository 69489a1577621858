//! Removes the snapshots that only deleted sessions used.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use shared::{checkpoint::CheckpointFile, event::EventBody, ids::SnapshotId};
use tokio::runtime::Handle;

use super::{CheckpointError, Vault, in_vault_of, record::settle};
use crate::{Host, store::StoreError};

/// A file in the vault, from a deletion until the pruning is done, however often the host stops between them.
const DUE: &str = "prune";

/// A session of this workspace has been deleted. The pruning is due when this returns, and goes on in the background.
pub(crate) fn request(host: Arc<Host>, workspace: PathBuf) {
    let due = Vault::folder_of(host.data.path(), &workspace).join(DUE);
    // With no vault there is nothing to prune.
    if File::create(&due).is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return;
    }
    tokio::spawn(async move {
        // Again under the vault's lock, as a pruning that began before the deletion removes the mark.
        match in_vault_of(&host, &workspace, move |_| Ok(File::create(due)?)).await {
            Ok(_) => attempt(&host, &workspace).await,
            Err(error) => complain(&workspace, &error),
        }
    });
}

pub(super) fn is_due(host: &Host, workspace: &Path) -> bool {
    Vault::folder_of(host.data.path(), workspace).join(DUE).exists()
}

/// It stays due while a session is at work there, as that may have taken a snapshot and not logged it yet.
pub(super) async fn attempt(host: &Arc<Host>, workspace: &Path) {
    // A stop of the host may have left an idle session's checkpoint open. One that cannot be ended keeps it due.
    for (id, is_running) in host.store.at_work_in(workspace).await.unwrap_or_default() {
        if !is_running && let Ok(session) = host.session(&id).await {
            let _ = settle(&session).await;
        }
    }
    let (shared, runtime) = (host.clone(), Handle::current());
    let prune = move |vault: &Vault| {
        vault.exclude_others()?;
        if is_due(&shared, &vault.workspace)
            && let Some(used) = runtime.block_on(used(&shared, &vault.workspace)).map_err(io::Error::other)?
        {
            vault.keep_only(&used)?;
            fs::remove_file(vault.folder.join(DUE))?;
        }
        Ok(())
    };
    if let Err(error) = in_vault_of(host, workspace, prune).await {
        complain(workspace, &error);
    }
}

fn complain(workspace: &Path, error: &CheckpointError) {
    tracing::warn!("the checkpoints of {} could not be pruned: {error}", workspace.display());
}

/// `None`: the logs may not name all that is in use.
async fn used(host: &Host, workspace: &Path) -> Result<Option<HashSet<SnapshotId>>, StoreError> {
    if !host.store.at_work_in(workspace).await?.is_empty() {
        return Ok(None);
    }
    Ok(Some(host.store.snapshot_events(workspace).await?.into_iter().flat_map(snapshots_of).collect()))
}

fn snapshots_of(event: EventBody) -> Vec<SnapshotId> {
    match event {
        EventBody::CheckpointStart(start) => vec![start.snapshot],
        EventBody::CheckpointFile(CheckpointFile::Ignored { saved, .. }) => vec![saved],
        EventBody::CheckpointEnd(end) => vec![end.before, end.after],
        EventBody::RewindStart(start) => vec![start.from, start.to],
        EventBody::GoalBaseline(baseline) => baseline.snapshot.into_iter().collect(),
        _ => Vec::new(),
    }
}

impl Vault {
    /// Nothing is removed until all that is kept is on disk in a new pack.
    fn keep_only(&self, used: &HashSet<SnapshotId>) -> Result<(), CheckpointError> {
        let ids = |git: &mut dyn Write| used.iter().try_for_each(|id| writeln!(git, "{id}"));
        let found = self.git().args(["cat-file", "--batch-check=%(objectname)"]).exchange(ids, u64::MAX)?;
        let found = String::from_utf8_lossy(&found);
        // The person may have deleted the vault before, and older snapshots with it.
        let kept = |git: &mut dyn Write| {
            found.lines().filter(|line| !line.ends_with(" missing")).try_for_each(|id| writeln!(git, "{id}"))
        };
        let pack = ["pack-objects", "--quiet", "--revs", "--non-empty", "--window=0", "objects/pack/pack"];
        let names = self.git().settings(&["core.fsync=all"]).args(pack).exchange(kept, u64::MAX)?;
        let names: Vec<_> =
            String::from_utf8_lossy(&names).lines().map(|name| format!("pack-{name}")).collect();
        File::open(self.folder.join("objects/pack"))?.sync_all()?;
        self.forget_index_unless_in(used)?;
        for folder in fs::read_dir(self.folder.join("objects"))? {
            let folder = folder?.path();
            if !folder.ends_with("pack") {
                remove(&folder)?;
                continue;
            }
            for file in fs::read_dir(folder)? {
                let file = file?.path();
                if !file.file_stem().is_some_and(|stem| names.iter().any(|name| stem == name.as_str())) {
                    remove(&file)?;
                }
            }
        }
        Ok(())
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}
