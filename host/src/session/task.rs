//! The task that owns a session: it runs jobs from its mailbox, commits, and only then answers them.

use std::{
    collections::HashMap,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures::FutureExt;
use shared::{
    command::Client,
    ids::SessionId,
    live::HostFrame,
    rpc::{ErrorCode, RpcError},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

use super::{Feed, Session, lifecycle::Children};
use crate::{
    Host,
    host::defect,
    store::{Append, Piece, SessionKey, SessionRecord, StoreError, Write},
};

/// How long an unused session stays in memory, and so stays locked against other processes.
const IDLE_LIMIT: Duration = Duration::from_secs(5);
/// The same for one that was opened only to be recovered.
const RECOVERED_IDLE_LIMIT: Duration = Duration::from_millis(5);
const JOBS_PER_COMMIT: usize = 64;

type Job = Box<dyn FnOnce(&mut Session) -> Answer + Send>;
type Answer = Box<dyn FnOnce() + Send>;

/// The way to a session from outside its task. The session stays in memory while one exists.
#[derive(Clone)]
pub struct SessionHandle(Arc<Address>);

struct Address {
    host: Arc<Host>,
    record: SessionRecord,
    feed: Feed,
    mailbox: mpsc::UnboundedSender<Job>,
    /// Why the task ended, if it did so before its time.
    failure: OnceLock<RpcError>,
    expects_more: AtomicBool,
}

impl SessionHandle {
    pub(super) fn spawn(host: Arc<Host>, record: SessionRecord) -> Self {
        let (mailbox, mut jobs) = mpsc::unbounded_channel();
        let feed = host.feeds.of(&record.id);
        let (failure, expects_more) = Default::default();
        let handle = Self(Arc::new(Address { host, record, feed, mailbox, failure, expects_more }));
        let own = handle.clone();
        tokio::spawn(async move {
            let ended = AssertUnwindSafe(serve(&own, &mut jobs)).catch_unwind().await;
            if let Err(failure) = ended.unwrap_or_else(|_| Err(defect())) {
                own.0.failure.get_or_init(|| failure.clone());
                own.host().abandon(&own, failure).await;
            }
        });
        handle
    }

    /// Runs `job` in the session's task. Its value comes back once its events are on disk.
    pub async fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Result<T, RpcError> {
        let (answer, value) = oneshot::channel();
        let _ = self.0.mailbox.send(Box::new(move |session| {
            let value = catch_unwind(AssertUnwindSafe(|| job(session))).map_err(|_| defect());
            Box::new(move || drop(answer.send(value)))
        }));
        match value.await {
            Ok(value) => value,
            Err(_) => {
                self.0.mailbox.closed().await;
                Err(self.0.failure.get().cloned().unwrap_or_else(defect))
            }
        }
    }

    pub fn id(&self) -> &SessionId {
        &self.0.record.id
    }

    pub fn host(&self) -> &Arc<Host> {
        &self.0.host
    }

    pub fn workspace(&self) -> &Path {
        &self.0.record.workspace
    }

    pub(crate) fn key(&self) -> SessionKey {
        self.0.record.key
    }

    pub(crate) fn feed(&self) -> &Feed {
        &self.0.feed
    }

    pub(super) fn expect_more(&self) {
        self.0.expects_more.store(true, Ordering::Relaxed);
    }

    fn idle_limit(&self) -> Duration {
        if self.0.expects_more.load(Ordering::Relaxed) { IDLE_LIMIT } else { RECOVERED_IDLE_LIMIT }
    }

    /// The directory, the task and the session hold one each.
    pub(super) fn is_unused(&self) -> bool {
        Arc::strong_count(&self.0) <= 3
    }
}

pub(super) fn open_elsewhere(owner: &str) -> String {
    format!("This session is open in {owner}. It can only be read here until it is idle there.")
}

async fn serve(handle: &SessionHandle, mailbox: &mut mpsc::UnboundedReceiver<Job>) -> Result<(), RpcError> {
    let host = handle.host();
    let lock = host.data.lock_session(handle.id());
    let lock = lock.map_err(|error| ErrorCode::Storage.with(format!("Cannot lock the session: {error}")))?;
    let mut lock = Some(lock.ok_or_else(|| {
        let owner = host.data.session_owner(handle.id());
        ErrorCode::SessionBusy.with(open_elsewhere(owner.as_deref().unwrap_or("another Goalpost process")))
    })?);
    let mut session = Session {
        handle: handle.clone(),
        state: host.store.state(handle.key()).await?,
        uncommitted: Append::default(),
        after_commit: Vec::new(),
        children: Children::default(),
        frozen_clock: None,
        client: Client::default(),
        deleted: false,
        locals: HashMap::new(),
    };
    let mut listed = handle.0.record.summary(&session.state);
    session.recover().await?;
    let mut jobs: Vec<Job> = Vec::new();
    loop {
        let answers: Vec<Answer> = jobs.drain(..).map(|job| job(&mut session)).collect();
        if session.deleted {
            host.store.write(Write::Hidden(Piece::Hide(handle.id().clone()))).await?;
            handle.0.failure.get_or_init(|| StoreError::NoSession(handle.id().clone()).into());
            host.sessions.forget(handle.id());
            host.feeds.announce(HostFrame::Removed { session_id: handle.id().clone() });
            answers.into_iter().for_each(|answer| answer());
            return Ok(());
        }
        session.advance();
        session.commit().await?;
        let summary = handle.0.record.summary(&session.state);
        listed.updated = summary.updated;
        if summary != listed && session.state.parent.is_none() {
            host.feeds.announce(HostFrame::Summary(summary.clone()));
            listed = summary;
        }
        answers.into_iter().for_each(|answer| answer());
        while timeout(handle.idle_limit(), mailbox.recv_many(&mut jobs, JOBS_PER_COMMIT)).await.is_err() {
            if mailbox.is_empty() && host.sessions.retire(handle, || drop(lock.take())) {
                return Ok(());
            }
        }
    }
}

impl Session {
    async fn commit(&mut self) -> Result<(), RpcError> {
        if !self.uncommitted.events.is_empty() {
            let (append, feed) = (mem::take(&mut self.uncommitted), self.handle.feed());
            let events = if feed.has_subscribers() { append.events.clone() } else { Vec::new() };
            let write =
                Write::Append { session: self.handle.key(), append, state: Box::new(self.state.clone()) };
            self.handle.host().store.write(write).await?;
            feed.committed(&self.state, events);
        }
        for work in self.after_commit.drain(..) {
            tokio::spawn(work);
        }
        Ok(())
    }
}
