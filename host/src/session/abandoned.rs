//! Sessions that are stored as running while nothing runs them: their process died, or their commit failed.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures::future::join_all;
use shared::{
    ids::SessionId,
    live::HostFrame,
    rpc::{ErrorCode, RpcError},
};
use tokio::time::sleep;

use super::{Feed, SessionHandle};
use crate::{Host, store::StoreError};

/// Neither another process's death nor new room on the disk wakes this one, so it looks by itself.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// The feeds of sessions whose work a failure cut short. Each holds the cause, and the text that was streaming.
#[derive(Default)]
pub(super) struct Failed(Mutex<HashMap<SessionId, Feed>>);

impl Failed {
    fn lock(&self) -> MutexGuard<'_, HashMap<SessionId, Feed>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host {
    /// Closes the work that was left open, now and from now on.
    pub(crate) async fn recover_sessions(self: &Arc<Self>) -> Result<(), StoreError> {
        let (host, mut before) = (self.clone(), self.close_abandoned().await?);
        tokio::spawn(async move {
            loop {
                sleep(LOOK_INTERVAL).await;
                // Whoever next uses a database that cannot be read is told so.
                let Ok(now) = host.close_abandoned().await else { continue };
                for id in now.symmetric_difference(&before).filter(|id| !host.sessions.is_open(id)) {
                    let _ = host.announce_stored(id).await;
                }
                before = now;
            }
        });
        Ok(())
    }

    /// Opening a session recovers it. Returns the running sessions that would not open, such as those of a
    /// living process.
    async fn close_abandoned(self: &Arc<Self>) -> Result<HashSet<SessionId>, StoreError> {
        let failed = mem::take(&mut *self.sessions.failed.lock());
        let unopened = async {
            let running = self.store.running_sessions().await?;
            let tries = running.into_iter().filter(|id| !self.sessions.is_open(id)).map(async |id| {
                let opened = async { self.open_session(&id).await?.call(|_| ()).await }.await;
                opened.is_err().then_some(id)
            });
            Ok(join_all(tries).await.into_iter().flatten().collect())
        };
        let unopened = unopened.await;
        let again = self.sessions.failed.lock();
        failed.iter().filter(|(id, _)| !again.contains_key(id)).for_each(|(_, feed)| feed.set_failure(None));
        unopened
    }

    /// Tells every client how a session stands that no task of this process speaks for.
    async fn announce_stored(&self, id: &SessionId) -> Result<(), StoreError> {
        let record = self.store.record(id).await?;
        let state = self.store.state(record.key).await?;
        if state.parent.is_none() {
            self.feeds.announce(HostFrame::Summary(record.summary(&state)));
        }
        Ok(())
    }

    /// Throws away a session whose memory may be ahead of the disk. Its next use starts from the disk.
    pub(super) async fn abandon(&self, session: &SessionHandle, failure: RpcError) {
        let (id, feed) = (session.id(), session.feed());
        if failure.code == ErrorCode::SessionBusy {
            return self.sessions.forget(id);
        }
        if feed.failure().as_ref() != Some(&failure) {
            tracing::error!("session {id}: {failure}");
        }
        let was_running = self.store.running_sessions().await.map_or(true, |running| running.contains(id));
        feed.set_failure(was_running.then_some(failure));
        self.sessions.forget(id);
        if was_running {
            self.sessions.failed.lock().insert(id.clone(), feed.clone());
        }
    }
}
