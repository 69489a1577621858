//! `grep` and `glob`, and the parallel walk that they share.

mod glob;
mod grep;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use ignore::{DirEntry, WalkBuilder, WalkState};
use tokio_util::sync::CancellationToken;

pub(super) use self::{glob::Glob, grep::Grep};
use super::ToolError;
use crate::{host::off_thread, permissions::Target};

const MAX_LINES: usize = 200;
const MAX_BYTES: usize = 24_000;

/// What one file gave: its first lines, and how many there are.
#[derive(Default)]
struct Hits {
    lines: Vec<String>,
    count: usize,
}

/// The first lines in the order of their paths, whichever thread finds them when.
#[derive(Default)]
struct Found {
    by_path: BTreeMap<PathBuf, Vec<String>>,
    kept: usize,
    count: usize,
    unreadable: usize,
}

impl Found {
    fn add(&mut self, path: PathBuf, hits: Hits) {
        self.count += hits.count;
        self.kept += hits.lines.len();
        self.by_path.insert(path, hits.lines);
        while let Some(last) =
            self.by_path.last_entry().filter(|last| self.kept - last.get().len() >= MAX_LINES)
        {
            self.kept -= last.remove().len();
        }
    }

    fn into_text(self, if_none: &str) -> String {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        for line in self.by_path.into_values().flatten().take(MAX_LINES) {
            bytes += line.len();
            lines.push(line);
            if bytes > MAX_BYTES {
                break;
            }
        }
        match lines.len() {
            0 => lines.push(if_none.into()),
            shown if shown < self.count => {
                lines.push(format!(
                    "[The first {shown} of {} matches. Narrow the pattern or the path.]",
                    self.count
                ));
            }
            _ => {}
        }
        if self.unreadable > 0 {
            lines.push(format!("[{} files or folders could not be read.]", self.unreadable));
        }
        lines.join("\n")
    }
}

/// Visits what git would not ignore, and follows no link. Each thread gets its own clone of `visit`.
async fn walk<V>(root: Target, max_depth: Option<usize>, visit: V) -> Result<Found, ToolError>
where
    V: FnMut(&Target, &DirEntry) -> std::io::Result<Hits> + Clone + Send + 'static,
{
    let cancel = CancellationToken::new();
    let _cancel_on_drop = cancel.clone().drop_guard();
    let search = move || {
        let (found, hidden) = (Mutex::new(Found::default()), root.hidden.clone());
        let mut walk = WalkBuilder::new(&root.real);
        // In a repository, the rules stop at its root. Elsewhere they count all the same.
        let in_repository = root.real.ancestors().any(|folder| folder.join(".git").exists());
        walk.hidden(false)
            .ignore(false)
            .require_git(in_repository)
            .max_depth(max_depth)
            .current_dir(&root.real);
        walk.filter_entry(move |entry| {
            entry.file_name() != ".git" && !hidden.iter().any(|path| path == entry.path())
        });
        walk.build_parallel().run(|| {
            let (mut visit, found, root, cancel) = (visit.clone(), &found, &root, cancel.child_token());
            Box::new(move |entry| {
                let found = || found.lock().unwrap_or_else(PoisonError::into_inner);
                match entry.map(|entry| (visit(root, &entry), entry)) {
                    Ok((Ok(Hits { count: 0, .. }), _)) => {}
                    Ok((Ok(hits), entry)) => found().add(entry.into_path(), hits),
                    Err(error) if !error.is_io() => {}
                    _ => found().unreadable += 1,
                }
                if cancel.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
            })
        });
        found.into_inner().unwrap_or_else(PoisonError::into_inner)
    };
    Ok(off_thread(search).await?)
}
