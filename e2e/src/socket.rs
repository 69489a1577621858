//! A WebSocket client for `/api/events`.

use futures::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use crate::{Api, wait::PATIENCE};

pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// A refused handshake gives its HTTP status.
    pub async fn connect(api: &Api, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = format!("ws://{}/api/events", api.address).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match connect_async_with_config(request, None, true).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("cannot reach the WebSocket: {error}"),
        }
    }

    pub async fn send(&mut self, frame: Value) {
        self.0.send(Message::text(frame.to_string())).await.unwrap();
    }

    /// `None` once the host has closed the socket.
    pub async fn next(&mut self) -> Option<Value> {
        match self.0.next().await? {
            Ok(Message::Text(text)) => Some(serde_json::from_str(&text).unwrap()),
            _ => None,
        }
    }

    /// Skips frames of other kinds.
    pub async fn next_of(&mut self, kind: &str) -> Value {
        let found = timeout(PATIENCE, async {
            loop {
                let frame =
                    self.next().await.unwrap_or_else(|| panic!("the socket closed before a {kind} frame"));
                if frame["kind"] == kind {
                    return frame;
                }
            }
        });
        found.await.unwrap_or_else(|_| panic!("no {kind} frame came"))
    }

    /// Every event up to the frame that holds one of this type.
    pub async fn events_through(&mut self, kind: &str) -> Vec<Value> {
        let mut events: Vec<Value> = Vec::new();
        while !events.iter().any(|event| event["type"] == kind) {
            events.append(self.next_of("events").await["events"].as_array_mut().unwrap());
        }
        events
    }
}
