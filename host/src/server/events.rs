//! The WebSocket: one a client, carrying any number of sessions.

use std::{collections::HashMap, time::Duration};

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use futures::SinkExt;
use shared::{
    ids::SessionId,
    live::{ClientFrame, HEARTBEAT_MILLIS, HostFrame},
    rpc::{ErrorCode, RpcError},
};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until, timeout},
};
use tokio_tungstenite::tungstenite;
use tokio_util::task::AbortOnDropHandle;

use super::Server;

/// A client that takes longer to name its token, or to take a frame, is dropped. It can resume.
const PATIENCE: Duration = Duration::from_secs(10);
const WAITING_FRAMES: usize = 8;
/// Clients send only tokens and session ids.
const MAX_CLIENT_FRAME_BYTES: usize = 8 * 1024;

pub(super) async fn upgrade(State(server): State<Server>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(MAX_CLIENT_FRAME_BYTES).max_frame_size(MAX_CLIENT_FRAME_BYTES);
    upgrade.read_buffer_size(MAX_CLIENT_FRAME_BYTES).on_upgrade(async move |mut socket| {
        if let Err(refusal) = converse(&server, &mut socket).await
            && send(&mut socket, &HostFrame::Refused(refusal), true).await
        {
            let _ = timeout(PATIENCE, socket.send(Message::Close(None))).await;
        }
    })
}

async fn converse(server: &Server, socket: &mut WebSocket) -> Result<(), RpcError> {
    match timeout(PATIENCE, receive(socket)).await {
        Ok(Some(Ok(ClientFrame::Hello { token }))) => server.access.check_token(&token)?,
        _ => server.access.check_token("")?,
    }
    let mut summaries = server.host.feeds.summaries();
    let (outbox, mut frames) = mpsc::channel(WAITING_FRAMES);
    let mut subscriptions: HashMap<SessionId, AbortOnDropHandle<()>> = HashMap::new();
    let mut next = Some(HostFrame::Ready);
    let mut last_sent = Instant::now();
    loop {
        if let Some(frame) = &next {
            if !send(socket, frame, frames.is_empty()).await {
                return Ok(());
            }
            last_sent = Instant::now();
        }
        next = tokio::select! {
            frame = frames.recv() => frame,
            summary = summaries.recv() => match summary {
                Ok(summary) => Some(summary),
                Err(_fell_behind) => return Ok(()),
            },
            () = sleep_until(last_sent + Duration::from_millis(HEARTBEAT_MILLIS)) => Some(HostFrame::Heartbeat),
            request = receive(socket) => {
                match request.transpose()? {
                    None => return Ok(()),
                    Some(ClientFrame::Hello { .. }) => {}
                    Some(ClientFrame::Unsubscribe { unsubscribe }) => drop(subscriptions.remove(&unsubscribe)),
                    Some(ClientFrame::Subscribe { subscribe: id, after }) => {
                        let (host, outbox, followed) = (server.host.clone(), outbox.clone(), id.clone());
                        let following = tokio::spawn(async move {
                            if let Err(refusal) = host.follow(&followed, after, &outbox).await {
                                let _ = outbox.send(HostFrame::Refused(refusal)).await;
                            }
                        });
                        subscriptions.insert(id, AbortOnDropHandle::new(following));
                    }
                }
                None
            }
        };
    }
}

/// `None` once the client has gone.
async fn receive(socket: &mut WebSocket) -> Option<Result<ClientFrame, RpcError>> {
    loop {
        match socket.recv().await? {
            Ok(Message::Text(text)) => {
                let expected = "A frame is {token}, {subscribe, after} or {unsubscribe}.";
                return Some(serde_json::from_str(&text).map_err(|_| ErrorCode::BadRequest.with(expected)));
            }
            Ok(_) => {}
            Err(error) => {
                let is_large =
                    matches!(error.into_inner().downcast_ref(), Some(tungstenite::Error::Capacity(_)));
                let limit = MAX_CLIENT_FRAME_BYTES >> 10;
                return is_large
                    .then(|| Err(ErrorCode::TooLarge.with(format!("The frame is over {limit} KiB."))));
            }
        }
    }
}

/// Frames that are waiting share a write, which the last of them makes.
async fn send(socket: &mut WebSocket, frame: &HostFrame, is_last: bool) -> bool {
    let json = serde_json::to_string(frame).expect("a frame is plain JSON");
    let write = async {
        socket.feed(Message::text(json)).await?;
        if is_last { socket.flush().await } else { Ok(()) }
    };
    let sent = timeout(PATIENCE, write).await;
    if sent.is_err() {
        tracing::warn!("dropped a client that took no frame for {} s. It can resume", PATIENCE.as_secs());
    }
    matches!(sent, Ok(Ok(())))
}
