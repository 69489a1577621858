//! The sessions that this process has in memory.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures::future::join_all;
use shared::{ids::SessionId, rpc::RpcError};

use super::{Session, SessionHandle, abandoned::Failed, now, prompt::RequestLocks};
use crate::{Host, store::Write};

#[derive(Default)]
pub struct Sessions {
    open: Mutex<HashMap<SessionId, SessionHandle>>,
    pub(super) requests: RequestLocks,
    pub(super) failed: Failed,
    /// Tabs that open at once must agree on one blank session.
    pub(super) finding_blank: tokio::sync::Mutex<()>,
    /// Held by the one sweep, with the sessions whose failed removal has been reported.
    pub(super) sweeping: tokio::sync::Mutex<HashSet<SessionId>>,
}

impl Sessions {
    fn lock(&self) -> MutexGuard<'_, HashMap<SessionId, SessionHandle>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_open(&self, id: &SessionId) -> bool {
        self.lock().contains_key(id)
    }

    pub(super) fn forget(&self, id: &SessionId) {
        self.lock().remove(id);
    }

    /// Drops a session that nobody holds. `release` runs before anybody can open it again.
    pub(super) fn retire(&self, session: &SessionHandle, release: impl FnOnce()) -> bool {
        let mut open = self.lock();
        let unused = session.is_unused();
        if unused {
            open.remove(session.id());
            release();
        }
        unused
    }
}

impl Host {
    pub(crate) async fn create_session(
        &self,
        workspace: PathBuf,
        reusable: bool,
    ) -> Result<SessionId, RpcError> {
        let id = SessionId::from(crate::random_id());
        self.store.write(Write::NewSession { id: id.clone(), workspace, reusable, time: now() }).await?;
        Ok(id)
    }

    pub(crate) async fn session(self: &Arc<Self>, id: &SessionId) -> Result<SessionHandle, RpcError> {
        self.open_session(id).await.inspect(SessionHandle::expect_more)
    }

    /// Unless somebody asks for it too, it is free for other processes as soon as it is unused.
    pub(super) async fn open_session(self: &Arc<Self>, id: &SessionId) -> Result<SessionHandle, RpcError> {
        if let Some(session) = self.sessions.lock().get(id) {
            return Ok(session.clone());
        }
        let record = self.store.record(id).await?;
        let mut open = self.sessions.lock();
        Ok(open.entry(id.clone()).or_insert_with(|| SessionHandle::spawn(self.clone(), record)).clone())
    }

    pub(crate) async fn interrupt_sessions(&self) {
        let open: Vec<SessionHandle> = self.sessions.lock().values().cloned().collect();
        join_all(open.iter().map(async |session| {
            if let Ok(ended) = session.call(Session::interrupt).await {
                ended.await;
            }
        }))
        .await;
    }
}
