//! Keeps many sessions in order: names, the archive, deletion, search and export.

mod export;

use std::sync::Arc;

use shared::{
    event::EventBody,
    ids::SessionId,
    rpc::{Done, ErrorCode, RpcError, library::*},
};

use crate::{
    DuplicateName, Host, Registry, checkpoint::prune, sandbox::scratch, session::Session,
    store::searchable_text,
};

const EXCERPT_BEFORE_CHARS: usize = 30;
const EXCERPT_CHARS: usize = 140;

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(workspaces)?;
    registry.method(rename)?;
    registry.method(|host, Archive { session_id, archived }| {
        log(host, session_id, EventBody::SessionArchive { archived })
    })?;
    registry.method(delete)?;
    registry.method(search)?;
    registry.method(export::export)
}

async fn workspaces(host: Arc<Host>, _: ListWorkspaces) -> Result<Workspaces, RpcError> {
    let own = &host.settings.workspace;
    let others = host.store.workspaces().await?.into_iter().filter(|workspace| workspace != own);
    Ok(Workspaces { workspaces: [own.clone()].into_iter().chain(others).collect() })
}

async fn rename(host: Arc<Host>, Rename { session_id, title }: Rename) -> Result<Done, RpcError> {
    if title.trim().is_empty() {
        return Err(ErrorCode::BadRequest.with("A title cannot be empty."));
    }
    log(host, session_id, EventBody::SessionRename { title }).await
}

async fn log(host: Arc<Host>, session: SessionId, event: EventBody) -> Result<Done, RpcError> {
    host.session(&session).await?.call(|session| session.append(event)).await?;
    Ok(Done {})
}

async fn delete(host: Arc<Host>, body: Delete) -> Result<Done, RpcError> {
    let session = host.session(&body.session_id).await?;
    let delete = |session: &mut Session| session.delete().map(|()| session.state().is_blank());
    // Snapshots are taken in turns.
    if !session.call(delete).await?? {
        prune::request(host.clone(), session.workspace().into());
    }
    host.mcp.forget(&body.session_id);
    host.jobs.end(&body.session_id).await;
    host.sweep().await;
    // Most sessions have none, and what cannot be removed now is swept later.
    let _ = tokio::fs::remove_dir_all(scratch::folder(&host, &body.session_id)).await;
    Ok(Done {})
}

async fn search(host: Arc<Host>, Search { query }: Search) -> Result<Hits, RpcError> {
    let hits = host.store.search(&query).await?.into_iter().map(|found| Hit {
        excerpt: excerpt(&searchable_text(&found.event.body).unwrap_or_default(), &query),
        session_id: found.session,
        title: found.title,
        seq: found.event.seq,
    });
    Ok(Hits { hits: hits.collect() })
}

fn excerpt(text: &str, query: &str) -> String {
    let word = query.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let found = text.to_ascii_lowercase().find(&word).unwrap_or(0);
    let start = text[..found].char_indices().nth_back(EXCERPT_BEFORE_CHARS).map_or(0, |(at, _)| at);
    let shown: String = text[start..].chars().take(EXCERPT_CHARS).collect();
    let [before, after] = [start > 0, start + shown.len() < text.len()].map(|cut| if cut { "…" } else { "" });
    format!("{before}{}{after}", shown.split_whitespace().collect::<Vec<_>>().join(" "))
}
