//! One server's life: started on first use, watched, and started again when a call needs it.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use rmcp::{Peer, RoleClient, model::Tool};
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout_at},
};
use tokio_util::task::AbortOnDropHandle;

use super::{connection::Connection, definition::Definition};
use crate::Host;

/// How long after its start a server is waited for. A slower one joins a later turn.
const BRIEF_WAIT: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(60);
const IDLE_LIMIT: Duration = Duration::from_secs(3600);

/// Dropping it ends its process.
pub(super) struct Server {
    pub definition: Arc<Definition>,
    status: watch::Sender<Status>,
    used: Arc<Notify>,
    task: Mutex<Option<AbortOnDropHandle<()>>>,
}

#[derive(Default)]
struct Status {
    state: State,
    /// They outlast a failure, so that the request prefix does not change with the server's health.
    tools: Option<Vec<Tool>>,
}

#[derive(Default)]
enum State {
    #[default]
    Unstarted,
    Starting {
        waited_for_until: Instant,
    },
    Ready(Peer<RoleClient>),
    Down {
        reason: String,
        since: Instant,
    },
}

impl Server {
    pub fn new(definition: Definition) -> Arc<Self> {
        let (status, used, task) = Default::default();
        Arc::new(Self { definition: Arc::new(definition), status, used, task })
    }

    /// One that has never worked is tried again now and then, with nobody waiting for it.
    pub fn start(&self, host: &Arc<Host>) {
        self.start_if(host, |status| match status.state {
            State::Unstarted => Some(BRIEF_WAIT),
            State::Down { since, .. } if status.tools.is_none() && since.elapsed() > RETRY_AFTER => {
                Some(Duration::ZERO)
            }
            _ => None,
        });
    }

    pub fn restart(&self, host: &Arc<Host>) {
        self.start_if(host, |_| Some(BRIEF_WAIT));
    }

    pub async fn wait_briefly(&self) {
        let State::Starting { waited_for_until } = self.status.borrow().state else { return };
        let mut changes = self.status.subscribe();
        let settled = changes.wait_for(|status| !matches!(status.state, State::Starting { .. }));
        let _ = timeout_at(waited_for_until, settled).await.is_ok();
    }

    /// The way to the server, or why there is none.
    pub async fn peer(&self, host: &Arc<Host>) -> Result<Peer<RoleClient>, String> {
        self.start_if(host, |status| match &status.state {
            State::Down { .. } => Some(BRIEF_WAIT),
            State::Ready(peer) if peer.is_transport_closed() => Some(BRIEF_WAIT),
            _ => None,
        });
        self.wait_briefly().await;
        self.used.notify_one();
        match &self.status.borrow().state {
            State::Ready(peer) => Ok(peer.clone()),
            State::Down { reason, .. } => Err(reason.clone()),
            _ => Err("it is still starting".into()),
        }
    }

    /// A call found it out of reach.
    pub fn lost(&self, reason: &str) {
        self.task.lock().unwrap_or_else(PoisonError::into_inner).take();
        mark_down(&self.status, &self.definition, reason);
    }

    pub fn tools(&self) -> Vec<Tool> {
        self.status.borrow().tools.clone().unwrap_or_default()
    }

    /// `wait` says how long the start is waited for, if there is to be one.
    fn start_if(&self, host: &Arc<Host>, wait: impl FnOnce(&Status) -> Option<Duration>) {
        let mut task = self.task.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(wait) = wait(&self.status.borrow()) else { return };
        task.take();
        let waited_for_until = Instant::now() + wait;
        self.status.send_modify(|status| status.state = State::Starting { waited_for_until });
        let life = live(host.clone(), self.definition.clone(), self.status.clone(), self.used.clone());
        *task = Some(AbortOnDropHandle::new(tokio::spawn(life)));
    }
}

async fn live(
    host: Arc<Host>,
    definition: Arc<Definition>,
    status: watch::Sender<Status>,
    used: Arc<Notify>,
) {
    let ready = |peer: &Peer<RoleClient>, mut tools: Vec<Tool>| {
        let chosen = definition.tools.as_ref();
        tools.retain(|tool| chosen.is_none_or(|names| names.iter().any(|name| *name == tool.name)));
        status.send_replace(Status { state: State::Ready(peer.clone()), tools: Some(tools) });
    };
    let idle = async {
        loop {
            tokio::select! {
                () = used.notified() => {}
                () = sleep(IDLE_LIMIT + Duration::from(definition.call_timeout)) => break,
            }
        }
    };
    let reason = tokio::select! {
        reason = Connection::serve(&host, &definition.target, ready) => reason,
        () = idle => "it was not used for an hour".into(),
    };
    mark_down(&status, &definition, &reason);
}

fn mark_down(status: &watch::Sender<Status>, definition: &Definition, reason: &str) {
    let reason = crate::text::printable(&definition.without_secrets(reason));
    tracing::warn!("the MCP server {:?} is not running: {reason}", definition.name);
    status.send_modify(|status| status.state = State::Down { reason, since: Instant::now() });
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Status { state, tools } = &*self.status.borrow();
        write!(f, "{} ({}): ", self.definition.name, self.definition.origin)?;
        match (state, tools.as_ref().map(Vec::len)) {
            (State::Unstarted | State::Starting { .. }, _) => {
                f.write_str("starting, and has not answered yet")
            }
            (State::Ready(_), Some(1)) => f.write_str("ready, 1 tool"),
            (State::Ready(_), tools) => write!(f, "ready, {} tools", tools.unwrap_or_default()),
            (State::Down { reason, .. }, None) => write!(f, "failed: {reason}"),
            (State::Down { reason, .. }, Some(_)) => write!(f, "stopped until its next call: {reason}"),
        }
    }
}
