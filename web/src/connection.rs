//! The page's one WebSocket. It notices a lost host, and resumes where it left off.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use shared::{
    live::{ClientFrame, EVENTS_PATH, HEARTBEAT_MILLIS, HostFrame},
    rpc::{ErrorCode, session::GetHostInfo},
};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WebSocket};

use crate::{app::App, browser, text};

/// Silence is counted in timer ticks, not by the clock: a busy or throttled tab misses ticks as it misses
/// frames, and so reports no false loss.
const TICK: Duration = Duration::from_millis(HEARTBEAT_MILLIS / 3);
const TICKS_UNTIL_LOST: u32 = 7;
/// Much later, so that a large frame on a slow link can still arrive.
const TICKS_UNTIL_ABANDONED: u32 = 60;

#[derive(Default)]
pub struct Connection {
    socket: Option<Socket>,
    ready: bool,
    silent_ticks: u32,
}

impl Connection {
    fn send(&self, frame: &ClientFrame) {
        if let (Some(socket), Ok(frame)) = (&self.socket, serde_json::to_string(frame)) {
            _ = socket.inner.send_with_str(&frame);
        }
    }
}

struct Socket {
    inner: WebSocket,
    _on_open: Closure<dyn FnMut()>,
    _on_message: Closure<dyn FnMut(MessageEvent)>,
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.inner.set_onopen(None);
        self.inner.set_onmessage(None);
        _ = self.inner.close();
    }
}

impl App {
    pub fn stay_connected(self) {
        spawn_local(async move {
            while !self.refused.get_untracked() {
                let socket = self.open_socket().ok();
                self.connection.set_value(Connection { socket, ..Connection::default() });
                self.until_dropped().await;
                self.connection.set_value(Connection::default());
                self.until_reachable().await;
            }
        });
    }

    /// Dropped while there is no connection: the next one subscribes afresh.
    pub fn send_frame(self, frame: &ClientFrame) {
        let connection = self.connection.read_value();
        if connection.ready {
            connection.send(frame);
        }
    }

    fn open_socket(self) -> Result<Socket, JsValue> {
        let origin = window().location().origin()?;
        let inner = WebSocket::new(&format!("{}{EVENTS_PATH}", origin.replacen("http", "ws", 1)))?;
        let on_open = Closure::<dyn FnMut()>::new(move || {
            self.connection.read_value().send(&ClientFrame::Hello { token: self.token.get_value() });
        });
        let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |message: MessageEvent| {
            self.connection.write_value().silent_ticks = 0;
            self.set_lost(false);
            match shared::json::from_str(&message.data().as_string().unwrap_or_default()) {
                Ok(frame) => self.receive(frame),
                Err(error) => web_sys::console::error_1(&format!("unreadable frame: {error}").into()),
            }
        });
        inner.set_onopen(Some(on_open.as_ref().unchecked_ref()));
        inner.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        Ok(Socket { inner, _on_open: on_open, _on_message: on_message })
    }

    async fn until_dropped(self) {
        loop {
            browser::wait(TICK).await;
            let mut connection = self.connection.write_value();
            connection.silent_ticks += 1;
            let state = connection.socket.as_ref().map(|socket| socket.inner.ready_state());
            let closed = !matches!(state, Some(WebSocket::CONNECTING | WebSocket::OPEN));
            if closed || connection.silent_ticks >= TICKS_UNTIL_LOST {
                self.set_lost(true);
            }
            if closed || connection.silent_ticks >= TICKS_UNTIL_ABANDONED {
                return;
            }
        }
    }

    /// Asks over HTTP, because browsers delay a WebSocket more with each one that failed.
    async fn until_reachable(self) {
        while !self.refused.get_untracked() {
            match self.call(GetHostInfo {}).await {
                Ok(info) => return self.learn(info),
                Err(_) => browser::wait(TICK * 2).await,
            }
        }
    }

    fn set_lost(self, lost: bool) {
        if self.lost.get_untracked() != lost {
            self.lost.set(lost);
        }
    }

    fn receive(self, frame: HostFrame) {
        let session = self.open_session();
        let open = |id| session.filter(|session| session.id() == id);
        match frame {
            HostFrame::Ready => {
                self.connection.write_value().ready = true;
                self.list_sessions();
                self.list_workspaces();
                // An opened session has brought it, and so has the end of any outage.
                if self.info.read_untracked().is_none() {
                    self.ask_about_host();
                }
                if let Some(session) = session {
                    session.subscribe();
                }
            }
            HostFrame::Heartbeat => {}
            HostFrame::Removed { session_id } => self.note_removal(&session_id),
            HostFrame::Events { session_id, events } => {
                if let Some(session) = open(session_id) {
                    session.receive(&events);
                }
            }
            HostFrame::Delta(delta) => {
                if let Some(session) = open(delta.session_id.clone()) {
                    session.receive_delta(delta);
                }
            }
            HostFrame::Summary(summary) => self.note_summary(summary),
            HostFrame::Refused(error) if error.code == ErrorCode::Unauthorized => self.refused.set(true),
            HostFrame::Refused(error) => {
                if let Some(session) = session {
                    session.report(text::from_host(&error.message));
                }
            }
        }
    }
}
