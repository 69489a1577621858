//! The RPC as a script sees it. It uses plain JSON, so that tests pin the names on the wire.

use std::{fmt, ops::Deref};

use serde_json::{Value, json};
use shared::state::SessionState;

use crate::{Socket, eventually};

const MODEL_SURFACE: [&str; 9] = [
    "user/message",
    "turn/start",
    "step/start",
    "request/header",
    "assistant/message",
    "tool/call",
    "tool/result",
    "step/end",
    "turn/end",
];

#[derive(Clone)]
pub struct Api {
    /// `HOST:PORT`.
    pub address: String,
    pub token: String,
    pub http: reqwest::Client,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub status: u16,
    pub code: String,
    pub message: String,
}

#[derive(Clone)]
pub struct Session {
    pub id: String,
    api: Api,
}

/// A session's events, oldest first.
#[derive(Debug, PartialEq)]
pub struct Log(pub Vec<Value>);

impl Api {
    pub(crate) fn from_printed(line: &str) -> Option<Self> {
        let (address, token) = line.split_once("http://")?.1.split_once("/#token=")?;
        // No pool, so that no call meets a connection to a host that has been killed.
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0);
        Some(Self { address: address.into(), token: token.trim().into(), http: http.build().unwrap() })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn request(&self, method: &str) -> reqwest::RequestBuilder {
        self.http.post(self.url(&format!("/api/{method}"))).bearer_auth(&self.token)
    }

    pub async fn try_call(&self, method: &str, body: Value) -> Result<Value, Refusal> {
        Self::outcome(self.request(method).json(&body)).await
    }

    pub async fn outcome(request: reqwest::RequestBuilder) -> Result<Value, Refusal> {
        let response = request.send().await.expect("the host answers");
        let status = response.status().as_u16();
        let value: Value = response.json().await.expect("the answer is JSON");
        let text = |field: &str| value[field].as_str().unwrap_or_default().to_owned();
        if status == 200 {
            Ok(value)
        } else {
            Err(Refusal { status, code: text("code"), message: text("message") })
        }
    }

    pub async fn call(&self, method: &str, body: Value) -> Value {
        self.try_call(method, body)
            .await
            .unwrap_or_else(|refusal| panic!("{method} was refused: {refusal:?}"))
    }

    pub async fn new_session(&self) -> Session {
        self.session(self.call("session.create", json!({})).await["sessionId"].as_str().unwrap())
    }

    pub fn session(&self, id: &str) -> Session {
        Session { id: id.into(), api: self.clone() }
    }

    /// The sessions that the list shows.
    pub async fn listed(&self) -> Vec<Value> {
        self.call("session.list", json!({})).await["sessions"].as_array().unwrap().clone()
    }

    /// Past the token.
    pub async fn socket(&self) -> Socket {
        let mut socket = Socket::connect(self, &[]).await.expect("the WebSocket opens");
        socket.send(json!({ "token": self.token })).await;
        socket.next_of("ready").await;
        socket
    }
}

impl Session {
    /// Adds the `sessionId` to `body`.
    pub async fn try_call(&self, method: &str, mut body: Value) -> Result<Value, Refusal> {
        body["sessionId"] = json!(self.id);
        self.api.try_call(method, body).await
    }

    pub async fn call(&self, method: &str, body: Value) -> Value {
        self.try_call(method, body)
            .await
            .unwrap_or_else(|refusal| panic!("{method} was refused: {refusal:?}"))
    }

    /// `fields` are more of the body, such as `mode`.
    pub async fn try_prompt_with(&self, text: &str, mut fields: Value) -> Result<Value, Refusal> {
        fields["content"] = json!([{ "type": "text", "text": text }]);
        self.try_call("session.prompt", fields).await
    }

    pub async fn try_prompt(&self, text: &str) -> Result<Value, Refusal> {
        self.try_prompt_with(text, json!({})).await
    }

    /// A command's result text, if there is one.
    pub async fn prompt(&self, text: &str) -> String {
        let answer =
            self.try_prompt(text).await.unwrap_or_else(|refusal| panic!("{text} was refused: {refusal:?}"));
        answer["command"]["text"].as_str().unwrap_or_default().into()
    }

    /// Prompts, and waits until the session is idle.
    pub async fn run(&self, text: &str) -> Log {
        self.prompt(text).await;
        self.idle().await
    }

    pub async fn cancel(&self) {
        self.call("session.cancel", json!({})).await;
    }

    pub async fn state(&self) -> Value {
        self.call("session.get", json!({})).await["state"].take()
    }

    pub async fn goal(&self) -> Value {
        self.call("goal.get", json!({})).await["goal"].take()
    }

    pub async fn log(&self) -> Log {
        let history = self.call("session.history", json!({ "limit": u32::MAX })).await;
        Log(history["events"].as_array().unwrap().clone())
    }

    pub async fn until(&self, what: &str, holds: impl Fn(&Log) -> bool) -> Log {
        let check = async || {
            let log = self.log().await;
            if holds(&log) { Ok(log) } else { Err(log) }
        };
        eventually(what, check).await
    }

    /// Waits for an event of this type.
    pub async fn logged(&self, kind: &str) -> Log {
        self.until(kind, |log| log.count(kind) > 0).await
    }

    pub async fn idle(&self) -> Log {
        let closed = |log: &Log, start, end| log.count(start) == log.count(end);
        let idle =
            |log: &Log| closed(log, "turn/start", "turn/end") && closed(log, "command/run", "command/done");
        self.until("an idle session", idle).await
    }
}

impl Log {
    pub fn types(&self) -> Vec<&str> {
        self.iter().map(|event| event["type"].as_str().unwrap()).collect()
    }

    /// The `data` of each event of this type.
    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.iter().filter(|event| event["type"] == kind).map(|event| &event["data"]).collect()
    }

    pub fn last(&self, kind: &str) -> &Value {
        self.all(kind).pop().unwrap_or_else(|| panic!("no {kind} in:\n{self}"))
    }

    pub fn count(&self, kind: &str) -> usize {
        self.all(kind).len()
    }

    /// The text of each tool result.
    pub fn results(&self) -> Vec<&str> {
        self.all("tool/result").iter().map(|result| result["content"][0]["text"].as_str().unwrap()).collect()
    }

    pub fn fold(&self) -> SessionState {
        let mut state = SessionState::default();
        self.iter().for_each(|event| state.apply(&serde_json::from_str(&event.to_string()).unwrap()));
        state
    }

    pub fn has_model_surface(&self) -> bool {
        self.types().iter().any(|kind| MODEL_SURFACE.contains(kind))
    }
}

impl Deref for Log {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|event| {
            writeln!(f, "{} {} {:.400}", event["seq"], event["type"], event["data"].to_string())
        })
    }
}
