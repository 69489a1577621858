//! The HTTP server: records each request, checks it, and streams the script's reply.

use std::{
    convert::Infallible,
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
    serve::ListenerExt,
};
use futures::{StreamExt, stream};
use tokio::{net::TcpListener, sync::Notify, task::JoinHandle};

use crate::{
    Reply, Seen,
    protocol::{self, Piece, Protocol},
    reply::{Ending, Kind},
    rules,
};

/// How long `request` waits before it calls the request missing.
const PATIENCE: Duration = Duration::from_secs(60);

/// Listens on a free loopback port until it is dropped.
pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

struct Shared {
    script: Mutex<Script>,
    arrived: Notify,
}

struct Script {
    respond: Box<dyn FnMut(&Seen) -> Reply + Send>,
    models: Vec<String>,
    count: usize,
    is_recording: bool,
    requests: Vec<Seen>,
    violations: Vec<String>,
}

impl ScriptedModel {
    /// Answers with the replies in order, then with a 400 that says the script ran out.
    pub async fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut replies = Vec::from_iter(replies).into_iter();
        Self::responding(move |seen| {
            let ran_out = || Reply::status(400, format!("the script ran out before request {}", seen.index));
            replies.next().unwrap_or_else(ran_out)
        })
        .await
    }

    /// `respond` is not asked about a request that breaks a protocol's rules.
    pub async fn responding(respond: impl FnMut(&Seen) -> Reply + Send + 'static) -> Self {
        let (requests, violations) = Default::default();
        let script = Script {
            respond: Box::new(respond),
            models: vec!["scripted".into()],
            count: 0,
            is_recording: true,
            requests,
            violations,
        };
        let shared = Arc::new(Shared { script: Mutex::new(script), arrived: Notify::new() });
        let router = Router::new()
            .route("/v1/models", get(list))
            .route("/api/tags", get(list))
            .route("/{*route}", post(answer))
            .layer(DefaultBodyLimit::disable())
            .with_state(shared.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a loopback port is free");
        let address = listener.local_addr().expect("a listener has an address");
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let server = tokio::spawn(async move { _ = axum::serve(listener, router).await });
        Self { address, shared, server }
    }

    /// Keeps no requests from now on, for a benchmark or a long demo.
    #[must_use]
    pub fn without_recording(self) -> Self {
        self.shared.script().is_recording = false;
        self
    }

    /// The models that it lists, in place of `scripted`. It answers to any name all the same.
    #[must_use]
    pub fn listing(self, models: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.shared.script().models = models.into_iter().map(Into::into).collect();
        self
    }

    /// Good for every protocol.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// How many requests came, recorded or not.
    pub fn request_count(&self) -> usize {
        self.shared.script().count
    }

    /// Every request so far, the refused ones too.
    pub fn requests(&self) -> Vec<Seen> {
        self.shared.script().requests.clone()
    }

    /// Waits for the request with this index. Panics if it does not come within a minute.
    pub async fn request(&self, index: usize) -> Seen {
        let wait = async {
            loop {
                let arrived = self.shared.arrived.notified();
                if let Some(seen) = self.shared.script().requests.get(index) {
                    return seen.clone();
                }
                arrived.await;
            }
        };
        let seen = tokio::time::timeout(PATIENCE, wait).await;
        seen.unwrap_or_else(|_| panic!("request {index} never came; there were {}", self.request_count()))
    }

    /// Why requests were refused for breaking a protocol's rules.
    pub fn violations(&self) -> Vec<String> {
        self.shared.script().violations.clone()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Shared {
    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn list(State(shared): State<Arc<Shared>>, uri: Uri) -> Response {
    Json(protocol::listing(&uri, &shared.script().models)).into_response()
}

async fn answer(State(shared): State<Arc<Shared>>, uri: Uri, headers: HeaderMap, body: String) -> Response {
    let Some(protocol) = protocol::at(uri.path()) else { return StatusCode::NOT_FOUND.into_response() };
    let mut seen = Seen { headers, ..Seen::default() };
    let verdict = protocol.read(&uri, &body, &mut seen).and_then(|()| rules::check(&seen));
    seen.body = body;

    let mut script = shared.script();
    seen.index = script.count;
    script.count += 1;
    let reply = match verdict {
        Ok(()) => (script.respond)(&seen),
        Err(violation) => {
            script.violations.push(violation.to_string());
            Reply::status(400, violation.to_string())
        }
    };
    let response = respond(protocol, &seen, reply);
    if script.is_recording {
        script.requests.push(seen);
        shared.arrived.notify_waiters();
    }
    response
}

fn respond(protocol: &dyn Protocol, seen: &Seen, reply: Reply) -> Response {
    let streamed = |pieces| ([(CONTENT_TYPE, protocol.content_type())], stream_body(pieces));
    let (code, mut response) = match &reply.kind {
        Kind::Answer => (200, streamed(protocol::pieces(protocol, seen, &reply)).into_response()),
        Kind::Status(code, message) => (*code, Json(protocol.error(*code, message)).into_response()),
        Kind::Overflow => (400, Json(protocol.overflow()).into_response()),
        Kind::Raw(code, body) => {
            let mut pieces = vec![Piece::Send(body.clone())];
            if let Ending::Repeat(text) = &reply.ending {
                pieces.push(Piece::Forever(text.clone(), None));
            }
            (*code, streamed(pieces).into_response())
        }
    };
    *response.status_mut() = StatusCode::from_u16(code).expect("the script gives an HTTP status");
    for (name, value) in reply.headers {
        response
            .headers_mut()
            .insert(name, HeaderValue::try_from(value).expect("the script gives a valid header"));
    }
    response
}

fn stream_body(pieces: Vec<Piece>) -> Body {
    let chunks = stream::unfold(pieces.into_iter().peekable(), async |mut pieces| {
        loop {
            if let Piece::Forever(text, pause) = pieces.peek()? {
                if let Some(pause) = pause {
                    tokio::time::sleep(*pause).await;
                }
                return Some((text.clone(), pieces));
            }
            match pieces.next()? {
                Piece::Send(text) | Piece::Forever(text, _) => return Some((text, pieces)),
                Piece::Pause(pause) => tokio::time::sleep(pause).await,
                Piece::Hold(gate) => gate.opened().await,
            }
        }
    });
    Body::from_stream(chunks.map(Ok::<_, Infallible>))
}
