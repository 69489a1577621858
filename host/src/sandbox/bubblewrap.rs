//! The Linux sandbox: the policy as bubblewrap's mounts.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::{Confinement, Network, is_creatable, placeholder::Placeholder, scratch};
use crate::{
    permissions::{Policy, Zone},
    shell::Launch,
};

pub(super) const PROBE: &[&str] =
    &["--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
pub(super) const HOW_TO_INSTALL: &str = "bubblewrap is not installed. Install the `bubblewrap` package, as with \
    `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`, and start Goalpost again.";
pub(super) const HOW_TO_ENABLE: &str = " It needs user namespaces, which Docker's default profile and some \
    AppArmor or sysctl settings forbid. Allow them, and start Goalpost again.";

/// Programs live under `/run` on NixOS and Guix.
const KEPT_IN_RUN: [&str; 2] = ["/run/current-system", "/run/opengl-driver"];

#[derive(Clone, Copy)]
enum Mount<'a> {
    Bind {
        option: &'static str,
        source: &'a Path,
    },
    New {
        option: &'static str,
    },
    HiddenFolder,
    /// Writable, and what is written goes when the command ends.
    Overlay,
}

pub(super) fn confine(
    launch: &mut Launch,
    policy: &Policy,
    how: Confinement,
    network: Option<&Network>,
    overlay: Option<&Path>,
) {
    if how == Confinement::Workspace {
        let files = policy.files_to_hold.iter().filter(|(path, _)| is_creatable(policy, how, path));
        launch.placeholders = files.map(|(path, content)| Placeholder::new(path, content)).collect();
    }
    launch.watched = watched(policy, how);
    launch.network_of = network.map(Network::pid);
    let mut push = |words: &[&dyn AsRef<OsStr>]| launch.argv.extend(words.iter().map(Into::into));
    // With any capability, root could unmount what hides a folder.
    push(&[&"--unshare-all", &"--cap-drop", &"ALL", &"--die-with-parent"]);
    if how == Confinement::Approved || network.is_some() {
        push(&[&"--share-net"]);
    }
    let empty = scratch::empty_file(policy);
    let mounts = mounts(policy, how, &empty, overlay);
    for (path, mount) in &mounts {
        match mount {
            Mount::Bind { option, source } => push(&[option, source, path]),
            Mount::New { option } => push(&[option, path]),
            Mount::HiddenFolder => push(&[&"--tmpfs", path]),
            Mount::Overlay => push(&overlay_arguments(path).each_ref().map(|word| word as &dyn AsRef<OsStr>)),
        }
    }
    // Last, as the workspace may lie in a hidden folder and needs its mount point there.
    for (path, _) in mounts.iter().filter(|(_, mount)| matches!(mount, Mount::HiddenFolder)) {
        push(&[&"--remount-ro", path]);
    }
    push(&[&"--chdir", &policy.workspace, &"--"]);
}

pub(super) fn overlay_arguments(folder: &Path) -> [&OsStr; 4] {
    ["--overlay-src".as_ref(), folder.as_ref(), "--tmp-overlay".as_ref(), folder.as_ref()]
}

/// The paths that nothing but a mount of their own keeps from the command.
fn watched(policy: &Policy, how: Confinement) -> Vec<PathBuf> {
    let relies_on_mount = |(path, zone): &(&Path, Zone)| match how.hides(*zone) {
        true => path.parent().is_some_and(|parent| !how.hides(policy.zone(parent))),
        false => !how.may_write(policy, path) && is_creatable(policy, how, path),
    };
    policy.zones().filter(relies_on_mount).map(|(path, _)| path.into()).collect()
}

/// In the order of their paths, so that each lies on top of its parent's.
fn mounts<'a>(
    policy: &'a Policy,
    how: Confinement,
    empty: &'a Path,
    overlay: Option<&'a Path>,
) -> BTreeMap<&'a Path, Mount<'a>> {
    let approved = how == Confinement::Approved;
    let read_only = |source| Mount::Bind { option: "--ro-bind-try", source };
    let visible = |source| match how.may_write(policy, source) {
        true => Mount::Bind { option: if approved { "--dev-bind-try" } else { "--bind-try" }, source },
        false => read_only(source),
    };
    let mut mounts = BTreeMap::from([(Path::new("/"), visible(Path::new("/")))]);
    for (path, zone) in policy.zones().filter(|(path, _)| *path != policy.scratch) {
        let mount = match how.hides(zone) {
            true if path.is_dir() => Mount::HiddenFolder,
            // Git would take an empty file for a change, and commit it. A device it refuses.
            true if path.exists() && path.starts_with(&policy.workspace) => read_only("/dev/null".as_ref()),
            true if path.exists() => read_only(empty),
            true => continue,
            // Each mount is a border that a rename or a hard link cannot cross.
            false if approved && is_creatable(policy, how, path) => continue,
            false => visible(path),
        };
        mounts.insert(path, mount);
        // A mount point cannot be renamed, which would carry this path out from under its mount.
        let movable = path.ancestors().skip(1).filter(|_| !how.may_write(policy, path));
        for folder in
            movable.filter(|folder| is_creatable(policy, how, folder) && how.may_write(policy, folder))
        {
            mounts.entry(folder).or_insert(visible(folder));
        }
    }
    let overlay = overlay.filter(|folder| !approved && policy.zone(folder) == Zone::ReadOnly);
    mounts.extend(overlay.map(|folder| (folder, Mount::Overlay)));
    let mut system =
        vec![("/proc", Mount::New { option: "--proc" }), ("/proc/sys", read_only("/proc/sys".as_ref()))];
    if !approved {
        // The sockets of Docker, D-Bus, tmux and the SSH agent are in `/run` and `/tmp`.
        system.extend([("/dev", Mount::New { option: "--dev" }), ("/run", Mount::New { option: "--tmpfs" })]);
        system.extend(KEPT_IN_RUN.map(|path| (path, read_only(path.as_ref()))));
        if scratch::stands_in(policy) {
            system.push((scratch::TMP, Mount::Bind { option: "--bind", source: &policy.scratch }));
        }
    }
    mounts.extend(system.into_iter().map(|(path, mount)| (Path::new(path), mount)));
    mounts
}
