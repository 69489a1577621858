//! Reading and replacing a file by its real path.
//!
//! No link is followed here, so a running command cannot redirect a path after the policy has judged it.

use std::{
    ffi::OsStr,
    fs::{File, Metadata},
    io::{self, Read, Write},
    os::{
        fd::OwnedFd,
        unix::fs::{FileExt, MetadataExt, fchown},
    },
    path::Path,
};

use rustix::fs::{AtFlags, Mode, OFlags, mkdirat, open, openat, renameat, unlinkat};

const MAX_BYTES: u64 = 64 << 20;
/// Without `NONBLOCK`, opening a FIFO would wait for its other end.
const CAREFULLY: OFlags =
    OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC).union(OFlags::NOCTTY);
#[cfg(target_os = "linux")]
const FOLDER: OFlags = CAREFULLY.union(OFlags::DIRECTORY).union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const FOLDER: OFlags = CAREFULLY.union(OFlags::DIRECTORY);

/// A name in an open folder.
struct Entry<'a> {
    folder: OwnedFd,
    name: &'a OsStr,
}

impl<'a> Entry<'a> {
    fn find(real: &'a Path, make_folders: bool) -> io::Result<Self> {
        let (parent, name) = real.parent().zip(real.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let mut folder = open("/", FOLDER, Mode::empty())?;
        for step in parent.iter().skip(1) {
            if make_folders {
                // If this fails and the folder is not there, opening it says so.
                let _ = mkdirat(&folder, step, Mode::from_raw_mode(0o777));
            }
            folder = openat(&folder, step, FOLDER, Mode::empty())?;
        }
        Ok(Self { folder, name })
    }

    fn open(&self, access: OFlags) -> io::Result<File> {
        regular(openat(&self.folder, self.name, CAREFULLY | access, Mode::empty())?)
    }

    /// Writes a new file beside this one, and renames it over this one.
    fn swap_in(&self, content: &[u8], like: Option<&Metadata>) -> io::Result<()> {
        let draft = format!(".goalpost-{}", crate::random_id());
        let flags = CAREFULLY | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        let mode = Mode::from_raw_mode(if like.is_some() { 0o600 } else { 0o666 });
        let mut file = File::from(openat(&self.folder, &draft, flags, mode)?);
        let mut fill = || {
            file.write_all(content)?;
            if let Some(old) = like {
                fchown(&file, Some(old.uid()), Some(old.gid()))?;
                file.set_permissions(old.permissions())?;
            }
            file.sync_data()?;
            Ok(renameat(&self.folder, &draft, &self.folder, self.name)?)
        };
        fill().inspect_err(|_| {
            let _ = unlinkat(&self.folder, &draft, AtFlags::empty());
        })
    }
}

pub(crate) fn open_file(real: &Path) -> io::Result<File> {
    // One system call, which a search needs. Old kernels and some containers lack it.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, ResolveFlags, openat2};
        if let Ok(opened) = openat2(CWD, real, CAREFULLY, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
            return regular(opened);
        }
    }
    Entry::find(real, false)?.open(OFlags::RDONLY)
}

fn regular(opened: OwnedFd) -> io::Result<File> {
    let file = File::from(opened);
    match file.metadata()?.file_type() {
        kind if kind.is_file() => Ok(file),
        kind if kind.is_dir() => Err(io::Error::other("it is a folder; list it with glob")),
        _ => Err(io::Error::other("it is a pipe or a device, not a regular file")),
    }
}

/// Up to one byte more than `limit`, so that the caller can tell a longer file.
pub(crate) fn read_start(real: &Path, limit: u64) -> io::Result<Vec<u8>> {
    start_of(open_file(real)?, limit)
}

fn start_of(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    file.take(limit + 1).read_to_end(&mut content)?;
    Ok(content)
}

/// `None`: there is no such file.
pub(super) fn load(real: &Path) -> io::Result<Option<Vec<u8>>> {
    let Some(file) = if_found(open_file(real))? else { return Ok(None) };
    let too_large = || io::Error::other("it is over 64 MiB; use grep, or a command such as sed");
    if file.metadata()?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let content = start_of(file, MAX_BYTES)?;
    if content.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(Some(content))
}

/// Atomic, unless a new file would lose the old one's other names or its owner, or cannot take its place.
pub(super) fn store(real: &Path, content: &[u8]) -> io::Result<()> {
    let entry = Entry::find(real, true)?;
    let Some(mut file) = if_found(entry.open(OFlags::WRONLY))? else { return entry.swap_in(content, None) };
    let old = file.metadata()?;
    if old.nlink() == 1 {
        match entry.swap_in(content, Some(&old)) {
            Err(error)
                if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy) => {}
            swapped => return swapped,
        }
    }
    // It grows first, so that a full disk leaves it as it was.
    let (start, growth) = content.split_at(content.len().min(old.len() as usize));
    file.write_all_at(growth, old.len()).inspect_err(|_| drop(file.set_len(old.len())))?;
    file.write_all(start)?;
    file.set_len(content.len() as u64)?;
    file.sync_data()
}

fn if_found(opened: io::Result<File>) -> io::Result<Option<File>> {
    match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}
