//! In a container, which is the sandbox there, Landlock still keeps Goalpost's own files from a command.
//! It also closes the host's memory and environment to it.

use std::{io, path::PathBuf};

/// Binds this process and all that it starts. Landlock can only allow, so everything beside the way to a
/// hidden path is allowed, and nothing new can be made in the folders along that way.
#[cfg(target_os = "linux")]
pub(crate) fn hide(hidden: &[PathBuf]) -> io::Result<()> {
    use landlock::{
        ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules,
    };
    use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

    // With these, root could read another process's environment in spite of Landlock.
    let prying = CapabilitySet::SYS_ADMIN | CapabilitySet::PERFMON | CapabilitySet::SYS_PTRACE;
    let mut held = capabilities(None)?;
    for set in [&mut held.effective, &mut held.permitted, &mut held.inheritable] {
        set.remove(prying);
    }
    set_capabilities(None, held)?;

    let leads_to_hidden = |path: &PathBuf| hidden.iter().any(|hidden| hidden.starts_with(path));
    let way = hidden.iter().flat_map(|path| path.ancestors().skip(1));
    let way = way.filter(|folder| !hidden.iter().any(|hidden| folder.starts_with(hidden)));
    let beside =
        way.flat_map(|folder| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    let allowed = beside.filter(|path| !leads_to_hidden(path) && !path.is_symlink());
    let all = AccessFs::from_all(ABI::V3);
    let restricted = Ruleset::default().handle_access(all).and_then(|rules| {
        let rules = rules.create()?.add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?;
        rules.add_rules(path_beneath_rules(allowed, all))?.restrict_self()
    });
    match restricted.map_err(io::Error::other)?.ruleset {
        RulesetStatus::NotEnforced => Err(unavailable()),
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn hide(_: &[PathBuf]) -> io::Result<()> {
    Err(unavailable())
}

fn unavailable() -> io::Error {
    io::Error::other(
        "this kernel has no Landlock, so a command could read Goalpost's keys. To accept that, set GOALPOST_CONTAINER=false",
    )
}
