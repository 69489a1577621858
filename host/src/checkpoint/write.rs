//! Changes one of the workspace's files, whole or not at all. It is reached through open folders, so no symlink can
//! lead a write elsewhere.

use std::{
    ffi::OsStr,
    fs::{File, Permissions},
    io::{self, Write},
    os::{fd::OwnedFd, unix::fs::PermissionsExt},
    path::Path,
};

use rustix::{
    fs::{AtFlags, Mode, OFlags, mkdirat, open, openat, renameat, symlinkat, unlinkat},
    io::Errno,
};

const DRAFT: &str = ".goalpost-restoring";

/// With no `mode`, it gets that of a new file.
pub(crate) fn file(
    root: &Path,
    path: &Path,
    content: &[u8],
    executable: bool,
    mode: Option<u32>,
) -> io::Result<()> {
    replace(root, path, |folder| {
        let usual = if executable { 0o777 } else { 0o666 };
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let first = Mode::from_raw_mode(if mode.is_some() { 0o600 } else { usual });
        let mut file = File::from(openat(folder, DRAFT, flags, first)?);
        file.write_all(content)?;
        mode.map_or(Ok(()), |mode| file.set_permissions(Permissions::from_mode(mode)))
    })
}

pub(crate) fn link(root: &Path, path: &Path, target: &[u8]) -> io::Result<()> {
    replace(root, path, |folder| Ok(symlinkat(target, folder, DRAFT)?))
}

pub(crate) fn remove_file(root: &Path, path: &Path) -> io::Result<()> {
    let (folder, name) = open_parent(root, path, false)?;
    Ok(unlinkat(folder, name, AtFlags::empty())?)
}

/// Only an empty one.
pub(super) fn remove_folder(root: &Path, path: &Path) -> io::Result<()> {
    let (folder, name) = open_parent(root, path, false)?;
    Ok(unlinkat(folder, name, AtFlags::REMOVEDIR)?)
}

fn replace(root: &Path, path: &Path, make_draft: impl FnOnce(&OwnedFd) -> io::Result<()>) -> io::Result<()> {
    let (folder, name) = open_parent(root, path, true)?;
    let remove_draft = || _ = unlinkat(&folder, DRAFT, AtFlags::empty());
    remove_draft();
    let written = make_draft(&folder).and_then(|()| {
        // Only an empty folder gives way.
        let _ = unlinkat(&folder, name, AtFlags::REMOVEDIR);
        Ok(renameat(&folder, DRAFT, &folder, name)?)
    });
    written.inspect_err(|_| remove_draft())
}

fn open_parent<'a>(root: &Path, path: &'a Path, create: bool) -> io::Result<(OwnedFd, &'a OsStr)> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut names = path.iter();
    let name = names.next_back().ok_or(io::ErrorKind::InvalidInput)?;
    let mut folder = open(root, flags, Mode::empty())?;
    for name in names {
        if create {
            let _ = mkdirat(&folder, name, Mode::from_raw_mode(0o777));
        }
        folder = openat(&folder, name, flags, Mode::empty()).map_err(|error| match error {
            Errno::LOOP | Errno::NOTDIR => {
                io::Error::other(format!("{} is no longer a folder", name.display()))
            }
            _ => error.into(),
        })?;
    }
    Ok((folder, name))
}
