//! Some of the workspace's files as they stood, to compare it with later.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use ignore::gitignore::Gitignore;
use serde::{Deserialize, Serialize};
use shared::{checkpoint::ChangeKind, goal::Tampered, ids::BlobId};

use super::{entry::Entry, patterns::Patterns};
use crate::{
    Host,
    checkpoint::rules::{matcher, read_plain, repository_rules, tracked_among},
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
    /// The files that git tracked then, although those rules ignore them.
    #[serde(default)]
    tracked: BTreeSet<String>,
    /// The links that the patterns cover or lead through.
    #[serde(skip)]
    links: Vec<PathBuf>,
}

struct Scan<'a> {
    workspace: &'a Path,
    patterns: &'a Patterns,
    manifest: Manifest,
    /// Whether a folder's rules are read from the disk, as they are only the first time.
    learning: bool,
    /// The matchers of the folders above the one being read, outermost first.
    ignores: Vec<Gitignore>,
    ignored: Vec<PathBuf>,
    repositories: Vec<PathBuf>,
}

impl Manifest {
    pub fn first(workspace: &Path, patterns: &Patterns, also_ignored: &str) -> Self {
        Scan::run(workspace, patterns, Self { also_ignored: also_ignored.into(), ..Self::default() }, true)
    }

    /// The workspace now, under this manifest's ignore rules.
    pub fn rescan(&self, workspace: &Path, patterns: &Patterns) -> Self {
        let (rules, also_ignored, tracked) =
            (self.rules.clone(), self.also_ignored.clone(), self.tracked.clone());
        let empty = Self { rules, also_ignored, tracked, ..Self::default() };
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
        let (ignored, repositories) = (Vec::new(), vec![PathBuf::new()]);
        let mut scan = Scan { workspace, patterns, manifest, learning, ignores, ignored, repositories };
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
        scan.add_tracked();
        scan.manifest
    }

    fn add_tracked(&mut self) {
        if self.learning {
            let is_cache =
                |path: &PathBuf| self.ignores[0].matched_path_or_any_parents(path, false).is_ignore();
            let tracked = tracked_among(self.workspace, &self.repositories, &self.ignored);
            let tracked = tracked.iter().filter(|path| !is_cache(path));
            self.manifest.tracked = tracked.map(|path| path.to_string_lossy().into()).collect();
        }
        for inside in self.manifest.tracked.clone().iter().map(Path::new) {
            if self.patterns.covers(inside) && self.workspace.join(inside).symlink_metadata().is_ok() {
                self.add(inside);
            }
        }
    }

    fn add(&mut self, inside: &Path) {
        let path = self.workspace.join(inside);
        let found = Entry::at(&path).unwrap_or(Entry::Other);
        self.manifest.links.extend(matches!(found, Entry::Link(_)).then_some(path));
        self.manifest.files.insert(inside.to_string_lossy().into(), found);
    }

    fn enter(&mut self, folder: &Path) {
        let inside = folder.strip_prefix(self.workspace).unwrap_or(folder);
        if self.learning {
            let is_repository = folder.join(".git").exists();
            let mut text = if is_repository { repository_rules(folder) } else { String::new() };
            text.extend(read_plain(&folder.join(".gitignore")));
            if is_repository && inside.is_relative() && folder != self.workspace {
                self.repositories.push(inside.into());
            }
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
            if ignored {
                self.ignored.push(inside.into());
                if !self.patterns.names(inside) {
                    continue;
                }
            }
            let on_the_way =
                entry.file_type().is_ok_and(|kind| kind.is_symlink()) && self.patterns.names(inside);
            if is_dir {
                self.read(&path, ignored && self.patterns.passes_through(inside));
            } else if on_the_way || self.patterns.covers(inside) {
                self.add(inside);
            }
        }
        self.ignores.pop();
    }
}
