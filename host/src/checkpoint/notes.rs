//! What a git tree cannot hold about a state of the workspace.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    path::Path,
};

use serde::{Deserialize, Serialize};
use shared::ids::BlobId;

use super::scan::Scan;
use crate::{
    Host,
    store::{Blob, StoreError},
};

/// Nearly every file has one of these, so they are not noted.
pub(super) const USUAL_MODES: [u32; 4] = [0o644, 0o664, 0o755, 0o775];

/// Sorted, so that equal notes are stored once.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Notes {
    left_out: BTreeSet<OsString>,
    empty_folders: BTreeSet<OsString>,
    modes: BTreeMap<u32, BTreeSet<OsString>>,
}

impl Notes {
    pub fn of(scan: Scan) -> Self {
        let mut notes = Self {
            left_out: scan.left_out.into_iter().map(Into::into).collect(),
            empty_folders: scan.empty_folders.into_iter().map(Into::into).collect(),
            modes: BTreeMap::new(),
        };
        scan.files.iter().for_each(|file| notes.note_mode(&file.path, file.mode));
        notes
    }

    pub async fn load(host: &Host, id: &BlobId) -> Result<Self, StoreError> {
        Ok(serde_json::from_slice(&host.store.blob(id).await?)?)
    }

    pub fn blob(&self) -> Blob {
        Blob::new(&serde_json::to_vec(self).expect("notes are plain data"))
    }

    pub fn leaves_out(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.left_out.contains(path.as_os_str()))
    }

    /// What these notes leave out and `later` ones do not.
    pub fn left_out_until<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = &'a Path> {
        self.left_out.difference(&later.left_out).map(Path::new)
    }

    pub fn had_empty(&self, folder: &Path) -> bool {
        self.empty_folders.contains(folder.as_os_str())
    }

    pub fn note_mode(&mut self, path: &Path, mode: u32) {
        let permissions = mode & 0o777;
        if !USUAL_MODES.contains(&permissions) {
            self.modes.entry(permissions).or_default().insert(path.into());
        }
    }

    pub fn mode(&self, path: &Path) -> Option<u32> {
        self.modes.iter().find(|(_, paths)| paths.contains(path.as_os_str())).map(|(mode, _)| *mode)
    }
}
