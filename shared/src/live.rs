//! The frames of the `/api/events` WebSocket.

use serde::{Deserialize, Serialize};

use crate::{
    event::Event,
    ids::{Seq, SessionId},
    rpc::{RpcError, session::SessionSummary},
};

pub const EVENTS_PATH: &str = "/api/events";

/// The host is never silent for longer, so a client can tell a lost host from an idle one.
pub const HEARTBEAT_MILLIS: u64 = 750;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum ClientFrame {
    /// Always the first frame.
    Hello {
        token: String,
    },
    /// Asks for every event after `after`, then for each new one. A second one starts over.
    Subscribe {
        subscribe: SessionId,
        #[serde(default)]
        after: Seq,
    },
    Unsubscribe {
        unsubscribe: SessionId,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum HostFrame {
    /// The token was accepted.
    Ready,
    Heartbeat,
    /// Stored events, in order and with no gap.
    Events {
        session_id: SessionId,
        events: Vec<Event>,
    },
    Delta(Delta),
    /// A line of the session list changed. Every client gets these.
    Summary(SessionSummary),
    /// A session was deleted. Every client gets these.
    Removed {
        session_id: SessionId,
    },
    /// A refused token or subscription.
    Refused(RpcError),
}

/// Text that is still being written. It is no event: the finished message or result replaces it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    pub session_id: SessionId,
    /// The `request/header` or `tool/call` that it belongs to, which the subscriber has already been sent.
    pub anchor: Seq,
    pub channel: Channel,
    /// Whether `text` replaces what the client holds, as after a reconnect, or follows it.
    pub replace: bool,
    pub text: String,
}

impl Delta {
    /// Adds it to `held`, of which only the last `bytes` are kept.
    pub fn extend_tail(&self, held: &mut String, bytes: usize) {
        if self.replace {
            held.clear();
        }
        *held += &self.text;
        held.drain(..held.ceil_char_boundary(held.len().saturating_sub(bytes)));
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Reasoning,
    Text,
    /// A running tool's output. Only its end is kept.
    Output,
}
