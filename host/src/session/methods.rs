//! RPC methods on the host and its sessions. Those that only read never wake a session.

use std::{path::PathBuf, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use shared::{
    event::EventBody,
    rpc::{Done, ErrorCode, RpcError, session::*},
};

use super::Session;
use crate::{DuplicateName, Host, Registry, config::resolve_workspace};

const DEFAULT_HISTORY_LIMIT: u32 = 200;

pub fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(host_info)?;
    registry.method(create)?;
    registry.method(open_blank)?;
    registry.method(open)?;
    registry.method(get)?;
    registry.method(list)?;
    registry.method(super::prompt::prompt)?;
    registry.method(cancel)?;
    registry.method(history)?;
    registry.method(remove_queued)?;
    registry.method(release_queue)?;
    registry.method(get_blob)
}

async fn host_info(host: Arc<Host>, _: GetHostInfo) -> Result<HostInfo, RpcError> {
    let settings = &host.settings;
    Ok(HostInfo {
        version: env!("CARGO_PKG_VERSION").into(),
        page: crate::server::page_build().into(),
        workspace: settings.workspace.clone(),
        model: host.models.default_model(),
        models: host.models.providers().into_iter().flat_map(|provider| provider.models).collect(),
        permissions: settings.permissions,
        demo: settings.demo,
        config_file: settings.config_file.clone(),
        without: settings.without.clone(),
    })
}

async fn create(host: Arc<Host>, body: CreateSession) -> Result<SessionRef, RpcError> {
    let workspace = workspace_for(&host, body.workspace)?;
    if body.worktree {
        return Ok(SessionRef { session_id: crate::worktree::create(host, workspace, None).await?.0 });
    }
    Ok(SessionRef { session_id: host.create_session(workspace, false).await? })
}

async fn open_blank(host: Arc<Host>, body: OpenBlankSession) -> Result<SessionRef, RpcError> {
    let workspace = workspace_for(&host, body.workspace)?;
    let _one_at_a_time = host.sessions.finding_blank.lock().await;
    let session_id = match host.store.reusable_session(&workspace).await? {
        Some(id) => id,
        None => host.create_session(workspace, true).await?,
    };
    Ok(SessionRef { session_id })
}

/// A relative path starts at the host's own workspace.
fn workspace_for(host: &Host, named: Option<PathBuf>) -> Result<PathBuf, RpcError> {
    let folder = host.settings.workspace.join(named.unwrap_or_default());
    resolve_workspace(&folder).map_err(|error| ErrorCode::BadRequest.with(format!("{error:#}")))
}

async fn open(host: Arc<Host>, body: OpenSession) -> Result<OpenedSession, RpcError> {
    let session_id = match body.session_id {
        Some(id) => id,
        None => open_blank(host.clone(), OpenBlankSession { workspace: body.workspace }).await?.session_id,
    };
    let (view, history, CommandList { commands }, host) = tokio::try_join!(
        get(host.clone(), GetSession { session_id: session_id.clone() }),
        history(host.clone(), GetHistory { session_id: session_id.clone(), before: None, limit: body.limit }),
        crate::commands::list(host.clone(), ListCommands { session_id: session_id.clone() }),
        host_info(host.clone(), GetHostInfo {}),
    )?;
    Ok(OpenedSession { session_id, view, history, commands, host })
}

async fn get(host: Arc<Host>, body: GetSession) -> Result<SessionView, RpcError> {
    let record = host.store.record(&body.session_id).await?;
    let state = host.store.state(record.key).await?;
    let context_tokens = host.model_for(&state.settings).ok().and_then(|model| model.context_tokens());
    let read_only = host.data.session_owner(&record.id).map(|owner| super::task::open_elsewhere(&owner));
    Ok(SessionView { workspace: record.workspace, state, read_only, context_tokens })
}

async fn list(host: Arc<Host>, body: ListSessions) -> Result<SessionList, RpcError> {
    Ok(SessionList { sessions: host.store.summaries(&body).await? })
}

async fn cancel(host: Arc<Host>, body: Cancel) -> Result<Done, RpcError> {
    let ended = host.session(&body.session_id).await?.call(Session::cancel).await?;
    ended.await;
    Ok(Done {})
}

async fn history(host: Arc<Host>, body: GetHistory) -> Result<History, RpcError> {
    let session = host.store.record(&body.session_id).await?.key;
    Ok(host.store.history(session, body.before, body.limit.unwrap_or(DEFAULT_HISTORY_LIMIT)).await?)
}

async fn remove_queued(
    host: Arc<Host>,
    RemoveQueued { session_id, queued }: RemoveQueued,
) -> Result<Done, RpcError> {
    let remove = move |session: &mut Session| {
        if !session.state.queue.iter().any(|prompt| prompt.seq == queued) {
            return Err(ErrorCode::NotFound.with("That prompt is no longer in the queue."));
        }
        session.append(EventBody::QueueRemove { queued });
        Ok(Done {})
    };
    host.session(&session_id).await?.call(remove).await?
}

async fn release_queue(host: Arc<Host>, body: ReleaseQueue) -> Result<Done, RpcError> {
    let release = |session: &mut Session| {
        session.model()?;
        session.release_queue();
        Ok(Done {})
    };
    host.session(&body.session_id).await?.call(release).await?
}

async fn get_blob(host: Arc<Host>, body: GetBlob) -> Result<Blob, RpcError> {
    Ok(Blob { data: BASE64_STANDARD.encode(host.store.blob(&body.blob).await?) })
}
