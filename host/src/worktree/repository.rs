//! The user's repository, through plumbing commands that start no hook, filter, signer or submodule's git.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsStr,
    fs::{self, DirBuilder},
    io,
    os::unix::{ffi::OsStrExt, fs::DirBuilderExt},
    path::{Path, PathBuf},
};

use shared::worktree::Worktree;

use crate::{
    checkpoint::git::{Git, GitError, records},
    store::content_id,
};

const MAX_NAME_BYTES: usize = 64;

#[derive(Debug, thiserror::Error)]
pub(super) enum WorktreeError {
    #[error("a name is up to {MAX_NAME_BYTES} letters, digits, `-` and `_`")]
    BadName,
    #[error("{} is not in a git repository ({cause})", folder.display())]
    NoRepository { folder: PathBuf, cause: String },
    #[error("the repository has no commit yet")]
    NoCommit,
    #[error("{0} already exists, so choose another name")]
    Taken(String),
    #[error("the worktree is no longer on the branch {0}")]
    OffBranch(String),
    #[error("the worktree has a conflict, or an unfinished merge, cherry-pick or revert")]
    Merging,
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A checkout, with the user's own configuration but none of the programs that any configuration names.
struct Checkout<'a> {
    folder: &'a Path,
    git_dir: Option<&'a Path>,
    /// The name of every setting that has a value.
    settings: BTreeSet<Vec<u8>>,
}

impl<'a> Checkout<'a> {
    fn open(folder: &'a Path, git_dir: Option<&'a Path>) -> Result<Self, GitError> {
        let checkout = Self { folder, git_dir, settings: BTreeSet::new() };
        let names = checkout.git().args(["config", "-z", "--list", "--name-only"]).output()?;
        Ok(Self { settings: records(&names).map(Vec::from).collect(), ..checkout })
    }

    fn git(&self) -> Git {
        let mut git = Git::at(self.folder);
        for (name, value) in env::vars_os().filter(|(name, _)| name == "HOME" || name == "XDG_CONFIG_HOME") {
            git = git.env(name, value);
        }
        if let Some(git_dir) = self.git_dir {
            git = git.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", self.folder);
        }
        let programs =
            self.settings.iter().filter(|name| name.starts_with(b"filter.") || name.starts_with(b"hook."));
        let mut overrides: Vec<_> = programs.map(|name| (OsStr::from_bytes(name), "")).collect();
        let identity = [("user.name", "Goalpost"), ("user.email", "goalpost@localhost")];
        let missing = identity
            .into_iter()
            .filter(|(name, _)| !self.settings.is_empty() && !self.settings.contains(name.as_bytes()));
        overrides.extend(missing.map(|(name, value)| (OsStr::new(name), value)));
        for (index, (name, value)) in overrides.iter().enumerate() {
            git = git
                .env(format!("GIT_CONFIG_KEY_{index}"), name)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git.env("GIT_CONFIG_COUNT", overrides.len().to_string())
    }

    /// The one line that the command prints.
    fn run(&self, args: &[&str]) -> Result<String, GitError> {
        let output = String::from_utf8(self.git().args(args).output()?).map_err(io::Error::other)?;
        Ok(output.strip_suffix('\n').unwrap_or(&output).into())
    }

    fn feed(&self, args: &[&str], paths: &BTreeSet<&[u8]>) -> Result<Vec<u8>, GitError> {
        let input = |git: &mut dyn io::Write| {
            paths.iter().try_for_each(|path| git.write_all(&[path, &b"\0"[..]].concat()))
        };
        self.git().args(args).args(["-z", "--stdin"]).exchange(input, u64::MAX)
    }
}

/// Returns the worktree, and the folder in it that stands for `workspace`.
pub(super) fn add(workspace: &Path, home: &Path, name: &str) -> Result<(Worktree, PathBuf), WorktreeError> {
    if name.len() > MAX_NAME_BYTES || !name.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'))
    {
        return Err(WorktreeError::BadName);
    }
    let source = Checkout::open(workspace, None)?;
    let origin =
        PathBuf::from(source.run(&["rev-parse", "--show-toplevel"]).map_err(|error| match error {
            GitError::Failed(cause) => WorktreeError::NoRepository { folder: workspace.into(), cause },
            error => error.into(),
        })?);
    let commit =
        source.run(&["rev-parse", "--verify", "HEAD^{commit}"]).map_err(|_| WorktreeError::NoCommit)?;
    let branch = format!("goalpost/{name}");
    if source.run(&["show-ref", "--verify", &format!("refs/heads/{branch}")]).is_ok() {
        return Err(WorktreeError::Taken(format!("the branch {branch}")));
    }
    let project = origin.file_name().unwrap_or_default().display();
    let parent = home.join(format!("{project}-{}", &content_id(origin.as_os_str().as_bytes()).as_str()[..8]));
    DirBuilder::new().recursive(true).mode(0o700).create(&parent)?;
    let root = parent.canonicalize()?.join(name);
    if root.exists() {
        return Err(WorktreeError::Taken(root.display().to_string()));
    }
    source
        .git()
        .args(["worktree", "add", "--no-checkout", "-b", &branch])
        .args([&root])
        .args([commit])
        .output()?;
    // Its configuration is read anew: an include can depend on the branch or the git folder.
    let checkout = Checkout::open(&root, None)?;
    checkout.run(&["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"])?;
    let git_dir = checkout.run(&["rev-parse", "--absolute-git-dir"])?.into();
    let inside = root.join(source.run(&["rev-parse", "--show-prefix"])?);
    fs::create_dir_all(&inside)?;
    Ok((Worktree { branch, root, origin, git_dir }, inside.canonicalize()?))
}

/// Returns the new commit, if anything had changed, and the files that were left out for needing a filter.
pub(super) fn commit(
    worktree: &Worktree,
    subject: &str,
) -> Result<(Option<String>, Vec<String>), WorktreeError> {
    let checkout = Checkout::open(&worktree.root, Some(&worktree.git_dir))?;
    let branch = format!("refs/heads/{}", worktree.branch);
    if checkout.run(&["rev-parse", "--symbolic-full-name", "HEAD"])? != branch {
        return Err(WorktreeError::OffBranch(worktree.branch.clone()));
    }
    let exists = |name: &&str| checkout.run(&["rev-parse", "--verify", name]).is_ok();
    if ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().any(exists)
        || !checkout.git().args(["ls-files", "--unmerged"]).output()?.is_empty()
    {
        return Err(WorktreeError::Merging);
    }
    let listed =
        checkout.git().args(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]).output()?;
    let mut changed: BTreeSet<_> = records(&listed).collect();
    // Without its filter, a file that is meant to be encrypted would be committed as it is.
    let attributes = checkout.feed(&["check-attr", "filter"], &changed)?;
    let attributes: Vec<_> = attributes.split(|byte| *byte == 0).collect();
    let mut filtered = Vec::new();
    for record in attributes.chunks_exact(3) {
        // Its program may be named in the system's configuration, which is not read here.
        if !matches!(record[2], b"unspecified" | b"unset" | b"set") {
            changed.remove(record[0]);
            filtered.push(String::from_utf8_lossy(record[0]).into());
        }
    }
    checkout.feed(&["update-index", "--add", "--remove", "--replace"], &changed)?;
    let (tree, parent) = (checkout.run(&["write-tree"])?, checkout.run(&["rev-parse", &branch])?);
    if tree == checkout.run(&["rev-parse", &format!("{parent}^{{tree}}")])? {
        return Ok((None, filtered));
    }
    let commit = checkout.run(&["commit-tree", "--no-gpg-sign", "-p", &parent, "-m", subject, &tree])?;
    checkout.run(&["update-ref", "--no-deref", "-m", subject, &branch, &commit, &parent])?;
    Ok((Some(commit), filtered))
}
