//! The workspace's repository: writable, so that commits work, but for what makes git start programs.
//!
//! Its files are not trusted. One that names a folder elsewhere counts only if that folder names it back.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{Policy, Zone, real_path};
use crate::tools::read_start;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_CONFIGS: usize = 100;
const MAX_MODULE_DEPTH: usize = 8;

pub(crate) fn repository_root(workspace: &Path) -> Option<&Path> {
    workspace.ancestors().find(|folder| folder.join(".git").is_file() || is_git_folder(&folder.join(".git")))
}

/// A command can remove `HEAD`, but not the configuration, so it cannot shake off the guards for the next one.
fn is_git_folder(folder: &Path) -> bool {
    folder.join("config").is_file() || folder.join("HEAD").exists()
}

pub(super) fn mark_repository(policy: &mut Policy) {
    let Some(root) = repository_root(&policy.workspace).map(Path::to_owned) else { return };
    // A repository of dotfiles is no part of each project below it.
    if root != policy.workspace && policy.home.as_ref().is_some_and(|home| home.starts_with(&root)) {
        return;
    }
    let dot_git = root.join(".git");
    let Some((folder, trusted)) = locate(&root, &dot_git) else { return };
    if trusted {
        // From a subfolder, a checkout would move the branch and change only some of its files.
        policy.mark(&folder, if root == policy.workspace { Zone::Writable } else { Zone::ReadOnly });
    }
    if dot_git.is_file() {
        policy.mark(&dot_git, Zone::Guarded);
    }
    guard(policy, &folder, MAX_MODULE_DEPTH);
    let own = read(&dot_git).strip_prefix("gitdir:").map_or(folder.clone(), |own| root.join(own.trim()));
    let mut configs = vec![folder.join("config"), own.join("config.worktree")];
    configs.extend(
        policy.home.iter().flat_map(|home| [home.join(".gitconfig"), home.join(".config/git/config")]),
    );
    configs.extend(env::var_os("XDG_CONFIG_HOME").map(|folder| Path::new(&folder).join("git/config")));
    // Files may include each other.
    for index in 0..MAX_CONFIGS {
        let Some(config) = configs.get(index).cloned() else { break };
        let text = read(&config);
        for hooks in values(&text, "hookspath") {
            hold_folder(policy, &resolve(policy, &root, hooks));
        }
        for included in values(&text, "path") {
            let included = resolve(policy, &config.with_file_name(""), included);
            policy.mark(&included, Zone::Guarded);
            configs.push(included);
        }
    }
}

/// The folder that holds the repository's objects, and whether it surely belongs to `root`.
fn locate(root: &Path, dot_git: &Path) -> Option<(PathBuf, bool)> {
    if dot_git.is_dir() {
        return Some((dot_git.into(), !dot_git.is_symlink()));
    }
    let own = real_path(&root.join(read(dot_git).strip_prefix("gitdir:")?.trim())).ok()?;
    let leads_to = |path: &str, end: &Path| real_path(&own.join(path.trim())).is_ok_and(|real| real == end);
    if own.parent()?.ends_with("worktrees") {
        return Some((own.parent()?.parent()?.into(), leads_to(&read(&own.join("gitdir")), dot_git)));
    }
    let is_submodule = values(&read(&own.join("config")), "worktree").any(|tree| leads_to(tree, root));
    Some((own, is_submodule))
}

fn guard(policy: &mut Policy, folder: &Path, depth: usize) {
    if is_git_folder(folder) {
        hold_folder(policy, &folder.join("hooks"));
        // `commondir` can send git to another folder's hooks and configuration. libgit2 needs the slash.
        for (name, neutral) in [("config", ""), ("config.worktree", ""), ("commondir", "./\n")] {
            hold_file(policy, &folder.join(name), neutral);
        }
        for worktree in subfolders(&folder.join("worktrees")) {
            let checkout = real_path(&worktree.join(read(&worktree.join("gitdir")).trim()));
            if !checkout.is_ok_and(|checkout| checkout.starts_with(&policy.workspace)) {
                // The sandbox may hide its files, and git would then prune it.
                policy.mark(&worktree, Zone::Guarded);
                continue;
            }
            hold_file(policy, &worktree.join("config.worktree"), "");
            policy.mark(&worktree.join("commondir"), Zone::Guarded);
            policy.mark(&worktree.join("gitdir"), Zone::Guarded);
        }
    }
    // A submodule's name may hold slashes, so not every folder below `modules` is a repository.
    let below = if is_git_folder(folder) { folder.join("modules") } else { folder.into() };
    for module in subfolders(&below).filter(|_| depth > 0) {
        guard(policy, &module, depth - 1);
    }
}

fn hold_folder(policy: &mut Policy, folder: &Path) {
    let marked = policy.mark(folder, Zone::Guarded);
    policy.folders_to_hold.extend(marked);
}

fn hold_file(policy: &mut Policy, file: &Path, neutral: &'static str) {
    let marked = policy.mark(file, Zone::Guarded);
    policy.files_to_hold.extend(marked.map(|file| (file, neutral)));
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

fn resolve(policy: &Policy, base: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("~/").zip(policy.home.as_ref()) {
        Some((rest, home)) => home.join(rest),
        None => base.join(path),
    }
}

/// The values of a key, in any section. Asking git would run a program on files that the model may have made.
fn values<'a>(config: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = config.lines().filter_map(|line| line.split_once('='));
    pairs.filter(move |(name, _)| name.trim().eq_ignore_ascii_case(key)).filter_map(|(_, value)| match value
        .trim()
        .strip_prefix('"')
    {
        Some(quoted) => quoted.split('"').next(),
        None => value.split(['#', ';']).next().map(str::trim),
    })
}

/// Empty if it cannot be read.
fn read(file: &Path) -> String {
    let content = file.canonicalize().and_then(|real| read_start(&real, MAX_FILE_BYTES));
    String::from_utf8_lossy(&content.unwrap_or_default()).into()
}
