//! Files for an `@` mention.

use std::{path::Path, sync::Arc};

use ignore::WalkBuilder;
use shared::rpc::{
    RpcError,
    assist::{Completions, FindFiles},
};

use super::off_thread;
use crate::Host;

const OFFERED: usize = 20;
/// Keeps a home folder from making every key slow.
const LOOKED_AT: usize = 200_000;

pub(super) async fn find(host: Arc<Host>, body: FindFiles) -> Result<Completions, RpcError> {
    let workspace = host.store.record(&body.session_id).await?.workspace;
    Ok(Completions { words: off_thread(move || best_matches(&workspace, &body.query.to_lowercase())).await? })
}

fn best_matches(workspace: &Path, query: &str) -> Vec<String> {
    let mut walk = WalkBuilder::new(workspace);
    let walk =
        walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git").build();
    let files =
        walk.flatten().take(LOOKED_AT).filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let ranked = files.filter_map(|entry| {
        let path = entry.path().strip_prefix(workspace).ok()?.to_str()?;
        Some((rank(&path.to_lowercase(), query)?, path.len(), path.to_owned()))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    ranked.into_iter().take(OFFERED).map(|(.., path)| path).collect()
}

/// Lower is better: the start of the name, anywhere in the name, anywhere in the path, scattered in it.
fn rank(path: &str, query: &str) -> Option<usize> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut rest = path.chars();
    let scattered = query.chars().all(|wanted| rest.any(|c| c == wanted));
    [name.starts_with(query), name.contains(query), path.contains(query), scattered]
        .iter()
        .position(|found| *found)
}
