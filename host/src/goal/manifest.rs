//! Some of the workspace's files as they stood, and how it is read later to compare it with them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shared::{checkpoint::ChangeKind, goal::Tampered, ids::BlobId};

use super::patterns::Patterns;
use crate::{
    Host,
    store::{Blob, StoreError},
};

/// Running tests writes these, whatever the project ignores.
const CACHES: &str =
    ".git\n__pycache__/\n*.pyc\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.hypothesis/\n.DS_Store";
/// Larger files, and files past the total, are still watched but cannot be restored.
const SAVED_FILE_BYTES: u64 = 8 << 20;
const SAVED_TOTAL_BYTES: u64 = 128 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub files: BTreeMap<String, Entry>,
    /// By folder, the ignore rules that stood when the goal began. Later ones could hide an added file.
    rules: BTreeMap<PathBuf, String>,
    also_ignored: String,
    /// The links that the patterns cover or lead through.
    #[serde(skip)]
    links: Vec<PathBuf>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    File {
        content: BlobId,
        executable: bool,
    },
    Link(PathBuf),
    /// A pipe, a device, or a file that cannot be read.
    Other,
}

struct Scan<'a> {
    workspace: &'a Path,
    patterns: &'a Patterns,
    manifest: Manifest,
    /// Whether a folder's rules are read from the disk, as they are only the first time.
    learning: bool,
    /// The matchers of the folders above the one being read, outermost first.
    ignores: Vec<Gitignore>,
}

impl Manifest {
    pub fn first(workspace: &Path, patterns: &Patterns, also_ignored: &str) -> Self {
        Scan::run(workspace, patterns, Self { also_ignored: also_ignored.into(), ..Self::default() }, true)
    }

    /// The workspace now, under this manifest's ignore rules.
    pub fn rescan(&self, workspace: &Path, patterns: &Patterns) -> Self {
        let empty =
            Self { rules: self.rules.clone(), also_ignored: self.also_ignored.clone(), ..Self::default() };
        Scan::run(workspace, patterns, empty, false)
    }

    pub async fn load(host: &Host, id: &BlobId) -> Result<Self, StoreError> {
        Ok(serde_json::from_slice(&host.store.blob(id).await?)?)
    }

    pub fn to_blob(&self) -> Result<Blob, StoreError> {
        Ok(Blob::new(&serde_json::to_vec(self)?))
    }

    /// Where its links lead, as far as that is inside the workspace.
    pub fn link_targets(&self, workspace: &Path) -> Vec<PathBuf> {
        let targets = self
            .links
            .iter()
            .filter_map(|link| Some(link.canonicalize().ok()?.strip_prefix(workspace).ok()?.to_owned()));
        targets.filter(|target| !target.as_os_str().is_empty()).collect()
    }

    pub fn differences(&self, now: &Self) -> Vec<Tampered> {
        let paths: BTreeSet<&String> = self.files.keys().chain(now.files.keys()).collect();
        let differing = paths.into_iter().filter_map(|path| {
            let kind = match (self.files.get(path), now.files.get(path)) {
                (was, is) if was == is => return None,
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            Some(Tampered { path: path.clone(), kind })
        });
        differing.collect()
    }

    /// Takes over `other`'s entry for `path`, or its lack of one.
    pub fn copy_entry(&mut self, other: &Self, path: &str) {
        match other.files.get(path) {
            Some(entry) => self.files.insert(path.into(), entry.clone()),
            None => self.files.remove(path),
        };
    }

    /// The content of the files that still match, for a later restore.
    pub fn contents(&self, workspace: &Path) -> Vec<Blob> {
        let mut room = SAVED_TOTAL_BYTES;
        let saved = self.files.iter().filter_map(|(path, entry)| {
            let Entry::File { content, .. } = entry else { return None };
            let file = workspace.join(path);
            let size = fs::symlink_metadata(&file)
                .ok()
                .filter(|meta| meta.is_file() && meta.len() <= SAVED_FILE_BYTES)?
                .len();
            room = room.checked_sub(size)?;
            Some(Blob::new(&fs::read(file).ok()?)).filter(|blob| blob.id == *content)
        });
        saved.collect()
    }
}

impl Scan<'_> {
    fn run(workspace: &Path, patterns: &Patterns, manifest: Manifest, learning: bool) -> Manifest {
        let ignores = vec![matcher(workspace, &format!("{CACHES}\n{}", manifest.also_ignored))];
        let mut scan = Scan { workspace, patterns, manifest, learning, ignores };
        let above: Vec<&Path> = workspace.ancestors().collect();
        for folder in above.iter().skip(1).rev() {
            // A folder's rules reach the workspace only from inside the same repository.
            let in_repository = above
                .iter()
                .find(|folder| folder.join(".git").exists())
                .is_some_and(|root| folder.starts_with(root));
            if in_repository || !learning {
                scan.enter(folder);
            }
        }
        scan.read(workspace, false);
        scan.manifest
    }

    fn enter(&mut self, folder: &Path) {
        let inside = folder.strip_prefix(self.workspace).unwrap_or(folder);
        if self.learning {
            let files = [".git/info/exclude", ".gitignore"].map(|name| folder.join(name));
            let texts = files.iter().filter(|file| file.is_file()).filter_map(|file| fs::read(file).ok());
            let text: String = texts.map(|text| String::from_utf8_lossy(&text).into_owned() + "\n").collect();
            if !text.is_empty() {
                self.manifest.rules.insert(inside.into(), text);
            }
        }
        self.ignores.push(
            self.manifest.rules.get(inside).map_or_else(Gitignore::empty, |text| matcher(folder, text)),
        );
    }

    /// In an `ignored` folder, only what a pattern spells out is looked at.
    fn read(&mut self, folder: &Path, ignored: bool) {
        self.enter(folder);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, is_dir) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let inside = path.strip_prefix(self.workspace).unwrap_or(&path);
            let rule = self
                .ignores
                .iter()
                .rev()
                .map(|rules| rules.matched(&path, is_dir))
                .find(|rule| !rule.is_none());
            let ignored = ignored || rule.is_some_and(|rule| rule.is_ignore());
            if ignored && !self.patterns.names(inside) {
                continue;
            }
            let on_the_way =
                entry.file_type().is_ok_and(|kind| kind.is_symlink()) && self.patterns.names(inside);
            if is_dir {
                self.read(&path, ignored && self.patterns.passes_through(inside));
            } else if on_the_way || self.patterns.covers(inside) {
                let found = Entry::at(&path).unwrap_or(Entry::Other);
                self.manifest.links.extend(matches!(found, Entry::Link(_)).then(|| path.clone()));
                self.manifest.files.insert(inside.to_string_lossy().into(), found);
            }
        }
        self.ignores.pop();
    }
}

fn matcher(folder: &Path, rules: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in rules.lines() {
        // As git does, pass over a line that makes no sense.
        let _ = builder.add_line(None, line.trim_start_matches('\u{feff}'));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

impl Entry {
    fn at(path: &Path) -> io::Result<Self> {
        let meta = fs::symlink_metadata(path)?;
        if meta.is_symlink() {
            return Ok(Self::Link(fs::read_link(path)?));
        }
        if !meta.is_file() {
            return Ok(Self::Other);
        }
        let mut hash = Sha256::new();
        io::copy(&mut File::open(path)?, &mut hash)?;
        Ok(Self::File {
            content: format!("{:x}", hash.finalize()).into(),
            executable: meta.permissions().mode() & 0o100 != 0,
        })
    }

    /// Makes `path` hold `entry`, whose bytes are `content`; or removes it.
    pub fn put_back(entry: Option<&Self>, content: &[u8], workspace: &Path, path: &str) -> io::Result<()> {
        let file = workspace.join(path);
        let folder = file.parent().unwrap_or(workspace);
        if folder.ancestors().take_while(|above| *above != workspace).any(Path::is_symlink) {
            return Err(io::Error::other("a folder above it is now a link"));
        }
        if fs::symlink_metadata(&file).is_ok() {
            fs::remove_file(&file)?;
        }
        let Some(entry) = entry else { return Ok(()) };
        fs::create_dir_all(folder)?;
        match entry {
            Self::Link(target) => symlink(target, &file),
            Self::File { executable, .. } => {
                io::Write::write_all(&mut File::create_new(&file)?, content)?;
                fs::set_permissions(
                    &file,
                    fs::Permissions::from_mode(if *executable { 0o755 } else { 0o644 }),
                )
            }
            Self::Other => Err(io::Error::other("it was not a readable file")),
        }
    }
}
