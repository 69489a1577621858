//! An editor: `@agentclientprotocol/sdk`, driven through `e2e/node/acp-bridge.mjs`.

use std::{
    path::PathBuf,
    process::Stdio,
    sync::{Arc, Mutex},
};

use goalpost_e2e::*;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
};

pub struct Editor {
    bridge: Child,
    heard: Arc<Mutex<Vec<Value>>>,
    requests: u64,
    pub workspace: PathBuf,
    pub session: String,
}

impl Editor {
    /// Initialized, with no session yet.
    pub async fn start(setup: &Setup, args: &[&str]) -> Self {
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/node/acp-bridge.mjs"))
            .args(command_line(setup, &[&["acp"], args].concat()));
        node.current_dir(setup.home()).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut bridge = node.spawn().expect("Node is installed");
        let (mut lines, heard) =
            (BufReader::new(bridge.stdout.take().unwrap()).lines(), Arc::<Mutex<Vec<Value>>>::default());
        let listener = heard.clone();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                listener.lock().unwrap().push(serde_json::from_str(&line).unwrap());
            }
        });
        let mut editor =
            Self { bridge, heard, requests: 0, workspace: setup.workspace(), session: String::new() };
        let agent = editor.call("initialize", json!({ "protocolVersion": 1 })).await.unwrap();
        assert_eq!(
            json!([agent["protocolVersion"], agent["agentCapabilities"]["loadSession"]]),
            json!([1, true])
        );
        editor
    }

    pub async fn open(setup: &Setup, args: &[&str]) -> Self {
        let mut editor = Self::start(setup, args).await;
        editor.create(json!([])).await;
        editor
    }

    pub async fn create(&mut self, servers: Value) -> Value {
        let created =
            self.call("session/new", json!({ "cwd": self.workspace, "mcpServers": servers })).await.unwrap();
        self.session = created["sessionId"].as_str().unwrap().into();
        created
    }

    pub async fn load(&mut self, session: &str) -> Result<Value, Value> {
        self.session = session.into();
        self.call("session/load", json!({ "sessionId": session, "cwd": self.workspace, "mcpServers": [] }))
            .await
    }

    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.begin(method, params).await;
        self.answer(id).await
    }

    pub async fn begin_prompt(&mut self, text: &str) -> u64 {
        self.begin(
            "session/prompt",
            json!({ "sessionId": self.session, "prompt": [{ "type": "text", "text": text }] }),
        )
        .await
    }

    /// The stop reason, or the host's code for its refusal.
    pub async fn ending(&self, prompt: u64) -> String {
        let word = self
            .answer(prompt)
            .await
            .map_or_else(|error| error["data"]["code"].clone(), |it| it["stopReason"].clone());
        word.as_str().unwrap().into()
    }

    pub async fn prompt(&mut self, text: &str) -> String {
        let prompt = self.begin_prompt(text).await;
        self.ending(prompt).await
    }

    pub async fn cancel(&mut self) {
        self.tell(json!({ "notify": "session/cancel", "params": { "sessionId": self.session } })).await;
    }

    /// Answers the latest permission request.
    pub async fn choose(&mut self, option: &str) {
        self.tell(json!({ "choose": option })).await;
    }

    /// The first thing of this kind that the bridge has passed on.
    pub async fn hears(&self, kind: &str) -> Value {
        self.find(kind, |message| message.get(kind).is_some()).await[kind].take()
    }

    pub fn updates(&self, kind: &str) -> Vec<Value> {
        let heard = self.heard.lock().unwrap();
        heard
            .iter()
            .map(|message| &message["update"])
            .filter(|update| update["sessionUpdate"] == kind)
            .cloned()
            .collect()
    }

    /// The chunks of one kind, joined.
    pub fn text(&self, kind: &str) -> String {
        self.updates(kind).iter().filter_map(|chunk| chunk["content"]["text"].as_str()).collect()
    }

    pub async fn reads(&self, text: &str) {
        let said = async || {
            Some(self.text("agent_message_chunk")).filter(|said| !said.contains(text)).map_or(Ok(()), Err)
        };
        eventually(text, said).await;
    }

    async fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.tell(json!({ "id": self.requests, "request": method, "params": params })).await;
        self.requests
    }

    pub async fn answer(&self, id: u64) -> Result<Value, Value> {
        let mut answer = self.find("an answer", |message| message["id"] == id).await;
        answer.get("error").cloned().map_or_else(|| Ok(answer["result"].take()), Err)
    }

    async fn find(&self, what: &str, is_it: impl Fn(&Value) -> bool) -> Value {
        let look = async || {
            let heard = self.heard.lock().unwrap();
            heard.iter().find(|message| is_it(message)).cloned().ok_or_else(|| json!(*heard))
        };
        eventually(what, look).await
    }

    async fn tell(&mut self, order: Value) {
        self.bridge.stdin.as_mut().unwrap().write_all(format!("{order}\n").as_bytes()).await.unwrap();
    }
}
