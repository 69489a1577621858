//! Where a path really leads.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

const MAX_LINKS: usize = 40;

/// Follows every link in an absolute path, also one to a file that does not exist yet.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    follow(&mut real, path, &mut 0)?;
    // A file system that ignores case has one true spelling of what exists.
    let spelt = real.ancestors().find_map(|known| {
        let rest = real.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    Ok(spelt.unwrap_or(real))
}

fn follow(real: &mut PathBuf, path: &Path, links: &mut usize) -> io::Result<()> {
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => {
                real.push(step);
                let Ok(target) = fs::read_link(&real) else { continue };
                *links += 1;
                if *links > MAX_LINKS {
                    return Err(io::Error::other("its links form a loop"));
                }
                real.pop();
                follow(real, &target, links)?;
            }
        }
    }
    Ok(())
}
