//! The workspace's files. Nothing here follows a symlink.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Read},
    os::unix::{
        ffi::OsStringExt,
        fs::{MetadataExt, OpenOptionsExt},
    },
    path::Path,
};

use rustix::fs::OFlags;

use super::tree::Kind;

pub(super) const MAX_FILE_BYTES: u64 = 32 << 20;

pub(super) enum Content {
    Absent,
    Bytes(Kind, Vec<u8>),
    /// Too large or unreadable. The text changes when the file does.
    Unsaved(String),
}

/// `None`: nothing is there, or the way to it leads through something that is not a folder.
pub(super) fn inspect(root: &Path, path: &Path) -> Option<io::Result<Metadata>> {
    let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    if folders.any(|folder| root.join(folder).is_symlink()) {
        return None;
    }
    match fs::symlink_metadata(root.join(path)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
        found => Some(found),
    }
}

pub(super) fn read(root: &Path, path: &Path) -> Content {
    let metadata = match inspect(root, path) {
        Some(Ok(metadata)) if metadata.is_file() || metadata.is_symlink() => metadata,
        Some(Err(error)) => return Content::Unsaved(error.to_string()),
        _ => return Content::Absent,
    };
    let real = root.join(path);
    let read = if metadata.is_symlink() {
        fs::read_link(real).map(|target| Content::Bytes(Kind::Symlink, target.into_os_string().into_vec()))
    } else if metadata.len() > MAX_FILE_BYTES {
        Err(ErrorKind::FileTooLarge.into())
    } else {
        let kind = if metadata.mode() & 0o100 == 0 { Kind::File } else { Kind::Executable };
        read_regular(&real).map(|bytes| Content::Bytes(kind, bytes))
    };
    read.unwrap_or_else(|error| match error.kind() {
        ErrorKind::NotFound => Content::Absent,
        _ => Content::Unsaved(format!("{} {} {}", metadata.len(), metadata.mtime(), metadata.mtime_nsec())),
    })
}

/// The file may have become a link or a pipe since it was inspected.
fn read_regular(file: &Path) -> io::Result<Vec<u8>> {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let mut bytes = Vec::new();
    File::options().read(true).custom_flags(flags).open(file)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
