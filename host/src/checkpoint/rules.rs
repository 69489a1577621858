//! Which files git would ignore.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::git::{Git, as_path, records};

/// Left out where no repository says what to ignore.
const DEFAULT_EXCLUDES: [&str; 9] = [
    "node_modules/",
    "target/",
    ".venv/",
    "venv/",
    "__pycache__/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".DS_Store",
];

/// The strongest last.
#[derive(Clone)]
pub(super) struct Rules(Vec<Arc<Gitignore>>);

impl Rules {
    pub fn defaults(root: &Path) -> Self {
        Self(vec![Arc::new(matcher(root, &DEFAULT_EXCLUDES.join("\n")))])
    }

    pub fn of_repository(top: &Path) -> Self {
        Self(vec![Arc::new(matcher(top, &repository_rules(top)))])
    }

    /// The rules of a repository that `root` is a subfolder of, unless that ignores it whole.
    pub fn above(root: &Path) -> Option<Self> {
        let depth =
            root.ancestors().position(|folder| folder.join(".git").exists()).filter(|depth| *depth > 0)?;
        let folders: Vec<_> = root.ancestors().take(depth + 1).collect();
        let mut rules = Self::of_repository(folders[depth]);
        for pair in folders.windows(2).rev() {
            rules.add(pair[1], &pair[1].join(".gitignore"));
            if rules.ignores(pair[0], true) {
                return None;
            }
        }
        Some(rules)
    }

    pub fn add(&mut self, folder: &Path, file: &Path) {
        self.0.push(Arc::new(matcher(folder, &read_plain(file).unwrap_or_default())));
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut matches = self.0.iter().rev().map(|rules| rules.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

/// Those that are in no `.gitignore`: the person's global ones, then the repository's own.
pub(crate) fn repository_rules(top: &Path) -> String {
    // In a worktree or a submodule, files point the way to the git folder.
    let pointed = |folder: &Path, file, prefix| {
        Some(folder.join(read_plain(&folder.join(file))?.strip_prefix(prefix)?.trim()))
    };
    let own = pointed(top, ".git", "gitdir:").unwrap_or_else(|| top.join(".git"));
    let exclude = pointed(&own, "commondir", "").unwrap_or(own).join("info/exclude");
    let files = gitconfig_excludes_path().into_iter().chain([exclude]);
    files.filter_map(|file| read_plain(&file)).map(|text| text + "\n").collect()
}

/// The files in or among `ignored` that a repository tracks all the same. All paths start at `root`.
pub(crate) fn tracked_among(root: &Path, repositories: &[PathBuf], ignored: &[PathBuf]) -> HashSet<PathBuf> {
    let left_out: HashSet<_> = ignored.iter().map(|path| path.as_os_str()).collect();
    let mut tracked = HashSet::new();
    for repository in repositories {
        let named: Vec<_> = ignored.iter().filter_map(|path| path.strip_prefix(repository).ok()).collect();
        if named.is_empty() {
            continue;
        }
        let git = Git::at(&root.join(repository)).settings(&["safe.directory=*"]);
        let git = git.env("GIT_LITERAL_PATHSPECS", "1").args(["ls-files", "-z", "--"]);
        // Naming a few paths is quicker than listing everything, and naming many is slower.
        let git = if named.len() <= 16 { git.args(named) } else { git };
        // A damaged repository tracks nothing.
        let listed = git.output().unwrap_or_default();
        let paths = records(&listed).map(|path| repository.join(as_path(path)));
        tracked.extend(paths.filter(|path| path.ancestors().any(|it| left_out.contains(it.as_os_str()))));
    }
    tracked
}

/// Only a regular file: reading a pipe would never end.
pub(crate) fn read_plain(file: &Path) -> Option<String> {
    file.is_file().then(|| fs::read(file).ok()).flatten().map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// As git does, it skips a line that is no pattern.
pub(crate) fn matcher(folder: &Path, rules: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in rules.lines() {
        let _ = builder.add_line(None, line.trim_start_matches('\u{feff}'));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
