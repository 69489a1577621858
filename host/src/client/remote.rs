//! A running `serve`, over HTTP and its WebSocket.

use std::{fmt::Display, net::SocketAddr};

use axum::body::Bytes;
use futures::{SinkExt, StreamExt};
use shared::{
    ids::{Seq, SessionId},
    live::{ClientFrame, EVENTS_PATH, HostFrame},
    rpc::{ErrorCode, RpcError},
};
use tokio::sync::mpsc;
use tokio_tungstenite::{
    connect_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use crate::{data_dir::DataDir, server::Token};

pub struct Remote {
    /// Where it was first found.
    pub address: SocketAddr,
    data: DataDir,
    token: Token,
    http: reqwest::Client,
}

impl Remote {
    pub fn new(address: SocketAddr, data: DataDir, token: Token) -> reqwest::Result<Self> {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        Ok(Self { address, data, token, http })
    }

    pub(super) async fn call(&self, method: &str, body: Vec<u8>) -> Result<Bytes, RpcError> {
        let request = self.http.post(format!("http://{}/api/{method}", self.listening()?));
        let response = request.bearer_auth(&self.token).body(body).send().await.map_err(|_| self.lost())?;
        let succeeded = response.status().is_success();
        let value = response.bytes().await.map_err(|_| self.lost())?;
        if succeeded { Ok(value) } else { Err(serde_json::from_slice(&value).map_err(not_understood)?) }
    }

    /// Moves `after` along, so that a later call can go on from there.
    pub(super) async fn follow(
        &self,
        session: SessionId,
        after: &mut Seq,
        frames: &mpsc::Sender<HostFrame>,
    ) -> Result<(), RpcError> {
        let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let opened = connect_async_with_config(
            format!("ws://{}{EVENTS_PATH}", self.listening()?),
            Some(unlimited),
            true,
        );
        let (mut socket, _) = opened.await.map_err(|_| self.lost())?;
        for frame in [
            ClientFrame::Hello { token: self.token.to_string() },
            ClientFrame::Subscribe { subscribe: session, after: *after },
        ] {
            let json = serde_json::to_string(&frame).map_err(not_understood)?;
            socket.send(Message::text(json)).await.map_err(|_| self.lost())?;
        }
        while let Some(Ok(Message::Text(json))) = socket.next().await {
            let frame = serde_json::from_str(&json).map_err(not_understood)?;
            match frame {
                HostFrame::Refused(refusal) if refusal.code == ErrorCode::Unauthorized => {
                    return Err(refusal);
                }
                HostFrame::Events { ref events, .. } => {
                    *after = events.last().map_or(*after, |last| last.seq)
                }
                HostFrame::Delta(_) | HostFrame::Ready | HostFrame::Refused(_) => {}
                _ => continue,
            }
            let _ = frames.send(frame).await;
        }
        Err(self.lost())
    }

    /// A restart may move it, and the token is not for whatever takes its old port.
    fn listening(&self) -> Result<SocketAddr, RpcError> {
        self.data.serving_address().ok_or_else(|| self.lost())
    }

    fn lost(&self) -> RpcError {
        ErrorCode::Unreachable.with(format!("The Goalpost at {} cannot be reached.", self.address))
    }
}

pub(super) fn not_understood(error: impl Display) -> RpcError {
    ErrorCode::Internal
        .with(format!("The host's answer was not understood. Is it another version? ({error})"))
}
