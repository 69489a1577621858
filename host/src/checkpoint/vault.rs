//! A workspace's private git folder, and the index that spares a snapshot from reading unchanged files.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::{ffi::OsStrExt, fs::DirBuilderExt},
    path::{Path, PathBuf},
};

use shared::ids::SnapshotId;

use super::{
    CheckpointError,
    disk::MAX_FILE_BYTES,
    git::{Git, as_path},
    scan::{Found, Scan, scan},
    tree::{self, Source},
};
use crate::store::content_id;

/// Not in git's format, whose times are too coarse, and so not under git's name for it.
const INDEX: &str = "stamps";
const MAX_NEW_BYTES: u64 = 2 << 30;
const SETTINGS: [&str; 7] = [
    "core.bare=true",
    "core.compression=1",
    "core.fsync=objects",
    "core.fsyncMethod=batch",
    "core.protectHFS=false",
    "core.protectNTFS=false",
    "core.quotePath=false",
];

/// Its methods block.
pub(super) struct Vault {
    pub workspace: PathBuf,
    data: PathBuf,
    pub folder: PathBuf,
    /// A shared lock, so that nothing is pruned while the vault is open.
    in_use: File,
}

impl Vault {
    pub fn open(data: &Path, workspace: &Path) -> Result<Self, CheckpointError> {
        let home = etcetera::home_dir().ok().and_then(|home| home.canonicalize().ok());
        if workspace.parent().is_none() || home.is_some_and(|home| home.starts_with(workspace)) {
            return Err(CheckpointError::TooBroad);
        }
        if workspace == data {
            return Err(CheckpointError::DataFolder);
        }
        let folder = Self::folder_of(data, workspace);
        let is_new = !folder.join("HEAD").exists();
        if is_new {
            for part in ["objects/pack", "refs"] {
                DirBuilder::new().recursive(true).mode(0o700).create(folder.join(part))?;
            }
        }
        let in_use = File::create(folder.join("users"))?;
        in_use.lock_shared()?;
        let vault = Self { workspace: workspace.into(), data: data.into(), folder, in_use };
        if is_new {
            let _alone = vault.lock()?;
            vault.replace("description", workspace.as_os_str().as_bytes())?;
            vault.replace("HEAD", b"ref: refs/heads/none\n")?;
        }
        Ok(vault)
    }

    pub fn folder_of(data: &Path, workspace: &Path) -> PathBuf {
        data.join("checkpoints").join(&content_id(workspace.as_os_str().as_bytes()).as_str()[..32])
    }

    /// Waits until nobody else has the vault open, and lets nobody open it until this one is dropped.
    pub fn exclude_others(&self) -> io::Result<()> {
        self.in_use.unlock()?;
        self.in_use.lock()
    }

    pub fn git(&self) -> Git {
        let git = Git::at(&self.folder).env("GIT_DIR", &self.folder).settings(&SETTINGS);
        // Without spare heap, glibc hands zlib's buffers back to the kernel after every file, which takes
        // five times as long as storing it.
        git.env("MALLOC_TOP_PAD_", (16 << 20).to_string())
    }

    /// Keeps other sessions and processes out until it is dropped, or its process dies.
    pub fn lock(&self) -> io::Result<File> {
        let file = File::create(self.folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    pub fn snapshot(&self) -> Result<(SnapshotId, Scan), CheckpointError> {
        let _alone = self.lock()?;
        let scan = scan(&self.workspace, &self.data)?;
        let index = fs::read(self.folder.join(INDEX)).unwrap_or_default();
        let (base, mut known) = parse_index(&index).unwrap_or_else(|| (tree::empty(), HashMap::new()));
        let is_stale = |file: &&Found| {
            let stamp = known.remove(file.path.as_os_str().as_bytes());
            file.stamp.is_none() || file.stamp != stamp
        };
        let stale: Vec<_> = scan.files.iter().filter(is_stale).collect();
        if stale.is_empty() && known.is_empty() {
            return Ok((base, scan));
        }
        if stale.iter().map(|file| file.size).filter(|size| *size <= MAX_FILE_BYTES).sum::<u64>()
            > MAX_NEW_BYTES
        {
            return Err(CheckpointError::TooLarge(format!("more than {} GiB to save", MAX_NEW_BYTES >> 30)));
        }
        // Removals go first: a file may have taken the place of a folder.
        let gone = known.keys().map(|path| (as_path(path), Source::Stored(None)));
        let built = self.build(&base, gone.chain(stale.iter().map(|file| (&*file.path, Source::Disk))));
        // If the index names a tree that is lost, the next snapshot starts afresh.
        let id = built.inspect_err(|_| drop(fs::remove_file(self.folder.join(INDEX))))?;
        self.replace(INDEX, &format_index(&id, &scan.files))?;
        Ok((id, scan))
    }

    /// The next snapshot builds on the one that the index names, so that one must not go without it.
    pub fn forget_index_unless_in(&self, kept: &HashSet<SnapshotId>) -> io::Result<()> {
        let index = fs::read(self.folder.join(INDEX)).unwrap_or_default();
        if parse_index(&index).is_some_and(|(base, _)| kept.contains(&base)) {
            return Ok(());
        }
        self.replace(INDEX, b"")
    }

    /// Whole or not at all. The caller holds the lock, or has excluded others.
    fn replace(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let draft = self.folder.join("draft");
        let mut file = File::create(&draft)?;
        file.write_all(content)?;
        file.sync_data()?;
        fs::rename(draft, self.folder.join(name))
    }
}

/// The last snapshot's id and a NUL. Then, for each of its files, eight bytes of stamp, the path and a NUL.
fn format_index(id: &SnapshotId, files: &[Found]) -> Vec<u8> {
    let mut index = format!("{id}\0").into_bytes();
    for file in files {
        index.extend(file.stamp.unwrap_or_default().to_le_bytes());
        index.extend(file.path.as_os_str().as_bytes());
        index.push(0);
    }
    index
}

fn parse_index(index: &[u8]) -> Option<(SnapshotId, HashMap<&[u8], u64>)> {
    fn until_nul(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        memchr::memchr(0, bytes).map(|end| (&bytes[..end], &bytes[end + 1..]))
    }
    let (id, mut rest) = until_nul(index)?;
    let mut files = Vec::new();
    while let Some((stamp, tail)) = rest.split_first_chunk() {
        let (path, tail) = until_nul(tail)?;
        files.push((path, u64::from_le_bytes(*stamp)));
        rest = tail;
    }
    Some((str::from_utf8(id).ok()?.into(), files.into_iter().collect()))
}
