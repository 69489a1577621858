//! One file of a manifest: reading it, and putting it back.

use std::{
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use shared::ids::BlobId;

use crate::{checkpoint::write, store::read_content_id};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    File {
        content: BlobId,
        executable: bool,
        /// Only so that a private file is restored as one. A change to who may read or write does not count.
        mode: Option<u32>,
    },
    Link(PathBuf),
    /// A pipe, a device, or a file that cannot be read.
    Other,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { content, executable, .. }, Self::File { content: its, executable: is, .. }) => {
                content == its && executable == is
            }
            (Self::Link(target), Self::Link(its)) => target == its,
            (Self::Other, Self::Other) => true,
            _ => false,
        }
    }
}

impl Entry {
    pub fn at(path: &Path) -> io::Result<Self> {
        let meta = fs::symlink_metadata(path)?;
        if meta.is_symlink() {
            return Ok(Self::Link(fs::read_link(path)?));
        }
        if !meta.is_file() {
            return Ok(Self::Other);
        }
        let mode = meta.permissions().mode() & 0o777;
        Ok(Self::File {
            content: read_content_id(File::open(path)?)?,
            executable: mode & 0o100 != 0,
            mode: Some(mode),
        })
    }

    /// Makes `path` hold `entry`, whose bytes are `content`; or removes it.
    pub fn put_back(entry: Option<&Self>, content: &[u8], workspace: &Path, path: &Path) -> io::Result<()> {
        match entry {
            Some(Self::File { executable, mode, .. }) => {
                write::file(workspace, path, content, *executable, *mode)
            }
            Some(Self::Link(target)) => write::link(workspace, path, target.as_os_str().as_bytes()),
            Some(Self::Other) => Err(io::Error::other("it was not a readable file")),
            None => match write::remove_file(workspace, path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed,
            },
        }
    }
}
