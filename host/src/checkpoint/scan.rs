//! Finds the files that a snapshot covers: those that git tracks or would offer to, nested repositories included.

use std::{
    fs::{self, Metadata},
    hash::{DefaultHasher, Hash, Hasher},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, SystemTime},
};

use super::{
    CheckpointError,
    rules::{Rules, tracked_among},
};

const MAX_FILES: usize = 300_000;
/// The coarsest clock of any file system. A file written within it may change again with no sign.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// Its paths start at the workspace.
#[derive(Default)]
pub(super) struct Scan {
    pub files: Vec<Found>,
    /// Ignored files and folders, each `.git`, and folders that cannot be read.
    pub left_out: Vec<PathBuf>,
    pub empty_folders: Vec<PathBuf>,
    repositories: Vec<PathBuf>,
}

pub(super) struct Found {
    pub path: PathBuf,
    pub size: u64,
    pub mode: u32,
    /// While it stays the same, so does the file. `None`: the file is too fresh to tell.
    pub stamp: Option<u64>,
}

struct Walk<'a> {
    root: &'a Path,
    /// Goalpost's own folders.
    own: [PathBuf; 2],
    /// In seconds since the epoch.
    settled_before: i64,
    count: AtomicUsize,
    scan: Mutex<Scan>,
}

pub(super) fn scan(root: &Path, data: &Path) -> Result<Scan, CheckpointError> {
    fs::read_dir(root)?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let settled_before = now.saturating_sub(CLOCK_TICK).as_secs().cast_signed();
    let own = [data.into(), crate::worktree::home(data)];
    let walk = Walk { root, own, settled_before, count: AtomicUsize::new(0), scan: Mutex::default() };
    let inherited = Rules::above(root);
    if inherited.is_some() {
        walk.record(|scan| scan.repositories.push(PathBuf::new()));
    }
    let rules = inherited.unwrap_or_else(|| Rules::defaults(root));
    rayon::scope(|scope| walk.folder(scope, PathBuf::new(), rules));
    if walk.count.load(Ordering::Relaxed) > MAX_FILES {
        return Err(CheckpointError::TooLarge(format!("more than {MAX_FILES} files")));
    }
    let mut scan = walk.record(std::mem::take);
    walk.add_tracked(&mut scan);
    let git_folders = scan.repositories.iter().map(|repository| repository.join(".git"));
    scan.left_out.extend(git_folders.filter(|folder| root.join(folder).exists()));
    Ok(scan)
}

impl Walk<'_> {
    fn record<T>(&self, change: impl FnOnce(&mut Scan) -> T) -> T {
        change(&mut self.scan.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn folder<'s>(&'s self, scope: &rayon::Scope<'s>, folder: PathBuf, mut rules: Rules) {
        let real = self.root.join(&folder);
        let Ok(entries) = fs::read_dir(&real).and_then(Iterator::collect::<io::Result<Vec<_>>>) else {
            return self.record(|scan| scan.left_out.push(folder));
        };
        if self.count.fetch_add(entries.len(), Ordering::Relaxed) > MAX_FILES {
            return;
        }
        if entries.is_empty() {
            return self.record(|scan| scan.empty_folders.push(folder));
        }
        let names: Vec<_> = entries.iter().map(fs::DirEntry::file_name).collect();
        if names.iter().any(|name| name == ".git") {
            rules = Rules::of_repository(&real);
            self.record(|scan| scan.repositories.push(folder.clone()));
        }
        if names.iter().any(|name| name == ".gitignore") {
            rules.add(&real, &real.join(".gitignore"));
        }
        let (mut files, mut left_out) = (Vec::with_capacity(entries.len()), Vec::new());
        for (entry, name) in entries.iter().zip(names) {
            let (path, is_folder) = (folder.join(&name), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            if name.eq_ignore_ascii_case(".git") || (is_folder && self.own.contains(&entry.path())) {
                continue;
            } else if rules.ignores(&entry.path(), is_folder) {
                left_out.push(path);
            } else if is_folder {
                let rules = rules.clone();
                scope.spawn(move |scope| self.folder(scope, path, rules));
            } else {
                match entry.metadata() {
                    Ok(metadata) => files.extend(self.found(path, &metadata)),
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(_) => left_out.push(path),
                }
            }
        }
        self.record(|scan| {
            scan.files.append(&mut files);
            scan.left_out.append(&mut left_out);
        });
    }

    /// `None` for a socket, a pipe or a device.
    fn found(&self, path: PathBuf, file: &Metadata) -> Option<Found> {
        let mut stamp = DefaultHasher::new();
        (file.ino(), file.mode(), file.len()).hash(&mut stamp);
        [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()].hash(&mut stamp);
        let stamp = (file.ctime() < self.settled_before).then(|| stamp.finish());
        (file.is_file() || file.is_symlink()).then(|| Found {
            path,
            size: file.len(),
            mode: file.mode(),
            stamp,
        })
    }

    /// Adds the files that a repository tracks although a rule ignores them.
    fn add_tracked(&self, scan: &mut Scan) {
        for path in tracked_among(self.root, &scan.repositories, &scan.left_out) {
            if let Some(Ok(metadata)) = super::disk::inspect(self.root, &path) {
                scan.files.extend(self.found(path, &metadata));
            }
        }
    }
}
