//! The host as `run`, `tui` and `acp` see it: the page's RPC, in this process or over HTTP.

mod remote;
pub mod wording;

use std::{future::pending, sync::Arc, time::Duration};

use shared::{
    ids::{Seq, SessionId},
    live::HostFrame,
    rpc::{ErrorCode, Method, RpcError, session::GetSession},
    state::SessionState,
};
use tokio::{sync::mpsc, time::sleep};
use tokio_util::task::AbortOnDropHandle;

pub use self::remote::Remote;
use crate::Host;

const RECONNECT_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub enum Connection {
    /// A host of this process's own, which ends with it.
    Own(Arc<Host>),
    Attached(Arc<Remote>),
}

/// One session's frames. A failure is a `Refused` frame. If that says `unreachable`, it tries again, and
/// goes on with `Ready` and no gap once the host is back. After a failed commit, events follow once the
/// host can write again.
pub struct Subscription {
    frames: mpsc::Receiver<HostFrame>,
    _following: AbortOnDropHandle<()>,
}

impl Connection {
    pub async fn call<M: Method>(&self, body: M) -> Result<M::Value, RpcError> {
        let body = serde_json::to_vec(&body).map_err(|error| ErrorCode::BadRequest.with(error))?;
        let value = match self {
            Self::Own(host) => host.dispatch(M::NAME, body.into()).await?.into(),
            Self::Attached(remote) => remote.call(M::NAME, body).await?,
        };
        serde_json::from_slice(&value).map_err(remote::not_understood)
    }

    pub fn subscribe(&self, session: SessionId, mut after: Seq) -> Subscription {
        let (outbox, frames) = mpsc::channel(4);
        let connection = self.clone();
        let following = tokio::spawn(async move {
            while let Err(refusal) = match &connection {
                Self::Own(host) => host.follow(&session, after, &outbox).await,
                Self::Attached(remote) => remote.follow(session.clone(), &mut after, &outbox).await,
            } {
                let may_return = refusal.code == ErrorCode::Unreachable;
                if outbox.send(HostFrame::Refused(refusal)).await.is_err() || !may_return {
                    break;
                }
                sleep(RECONNECT_WAIT).await;
            }
        });
        Subscription { frames, _following: AbortOnDropHandle::new(following) }
    }

    /// Whether a client whose prompt has been answered has `seen` all that came of it. With `until_idle`
    /// that includes every turn that follows, such as a goal's rounds.
    pub async fn has_settled(
        &self,
        session: &SessionId,
        seen: &SessionState,
        until_idle: bool,
    ) -> Result<bool, RpcError> {
        if until_idle && seen.is_running() {
            return Ok(false);
        }
        Ok(self.call(GetSession { session_id: session.clone() }).await?.state.seq <= seen.seq)
    }

    pub fn is_attached(&self) -> bool {
        matches!(self, Self::Attached(_))
    }

    /// Stops an own host's work. An attached host goes on.
    pub async fn close(&self) {
        if let Self::Own(host) = self {
            host.shut_down().await;
        }
    }
}

impl Subscription {
    /// Cancel-safe.
    pub async fn next(&mut self) -> HostFrame {
        match self.frames.recv().await {
            Some(frame) => frame,
            None => pending().await,
        }
    }
}
