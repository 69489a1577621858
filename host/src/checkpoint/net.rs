//! The net change of a run of turns, file by file.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use shared::{
    checkpoint::CheckpointEnd,
    ids::{BlobId, SnapshotId},
};

use super::{
    CheckpointError, Vault,
    tree::{self, Difference, Source, Version},
};

pub(super) struct NetChange {
    pub old: Version,
    pub new: Version,
    /// The notes that go with `old`.
    pub notes: BlobId,
    /// Somebody else may have had a hand in it.
    pub shared: bool,
}

pub(super) type Net = BTreeMap<PathBuf, NetChange>;

impl Vault {
    /// `checkpoints` are oldest first.
    pub(super) fn net(&self, checkpoints: &[CheckpointEnd]) -> Result<Net, CheckpointError> {
        let mut net = Net::new();
        let pairs: Vec<_> = checkpoints.iter().map(|it| (&it.before, &it.after)).collect();
        for (checkpoint, differences) in checkpoints.iter().zip(self.differences_of_each(&pairs)?) {
            let doubtful: HashSet<_> = checkpoint.doubtful.iter().map(String::as_str).collect();
            for Difference { path, old, new } in differences {
                let doubtful = doubtful.contains(&*path.to_string_lossy());
                let notes = checkpoint.notes.clone();
                let change = net.entry(path).or_insert_with(|| NetChange {
                    old: old.clone(),
                    new: old.clone(),
                    notes,
                    shared: false,
                });
                change.shared |= doubtful || change.new != old;
                change.new = new;
            }
        }
        net.retain(|_, change| change.old != change.new);
        Ok(net)
    }

    /// A snapshot of only these paths, each in the version that `side` picks.
    pub(super) fn side(
        &self,
        net: &Net,
        side: fn(&NetChange) -> &Version,
    ) -> Result<SnapshotId, CheckpointError> {
        let files = net.iter().filter(|(_, change)| side(change).is_some());
        self.amend(
            &tree::empty(),
            files.map(|(path, it)| (path.clone(), Source::Stored(side(it).clone()))).collect(),
        )
    }
}
