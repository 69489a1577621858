//! The host as `run`, `tui` and `acp` see it: the page's RPC, in this process or over HTTP.

mod remote;

use std::sync::Arc;

use shared::{
    ids::{Seq, SessionId},
    live::HostFrame,
    rpc::{ErrorCode, Method, RpcError},
};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub use self::remote::Remote;
use crate::Host;

#[derive(Clone)]
pub enum Connection {
    /// A host of this process's own, which ends with it.
    Own(Arc<Host>),
    Attached(Arc<Remote>),
}

/// One session's frames. It ends with a `Refused` frame if it fails, and can then be made anew.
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

    pub fn subscribe(&self, session: SessionId, after: Seq) -> Subscription {
        let (outbox, frames) = mpsc::channel(4);
        let connection = self.clone();
        let following = tokio::spawn(async move {
            let followed = match connection {
                Self::Own(host) => host.follow(&session, after, &outbox).await,
                Self::Attached(remote) => remote.follow(session, after, &outbox).await,
            };
            if let Err(refusal) = followed {
                let _ = outbox.send(HostFrame::Refused(refusal)).await;
            }
        });
        Subscription { frames, _following: AbortOnDropHandle::new(following) }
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
        let ended = || HostFrame::Refused(ErrorCode::Unreachable.with("The host's events have ended."));
        self.frames.recv().await.unwrap_or_else(ended)
    }
}
