//! `opencode serve`: HTTP, and server-sent events for the stream. It describes them at `/doc`.

use std::{
    fs,
    hash::{BuildHasher, RandomState},
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use futures::future::{join, join_all};
use goalpost_e2e::*;
use reqwest::{Client, Method, Response};
use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use super::{Agent, Step, package, peer};
use crate::text;

const PATIENCE: Duration = Duration::from_secs(120);
/// All that would use the network.
const SWITCHED_OFF: [&str; 5] = [
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
    "OPENCODE_DISABLE_MODELS_FETCH",
    "npm_config_offline",
];
/// A session without one would cost a second model request.
const TITLE: &str = "Benchmark";

pub struct Opencode {
    home: Setup,
    server: Server,
    events: Option<Events>,
}

struct Server {
    process: Child,
    http: Client,
    url: String,
    password: String,
}

struct Events {
    stream: Response,
    unread: Vec<u8>,
}

fn command(home: &Setup) -> Command {
    let mut command = peer(Opencode::installed().join("bin/opencode"), home);
    command.envs(SWITCHED_OFF.map(|name| (name, "true")));
    command
}

impl Server {
    async fn start(home: &Setup) -> Self {
        let password = RandomState::new().hash_one(()).to_string();
        let mut serve = command(home);
        serve.args(["serve", "--hostname", "127.0.0.1"]).env("OPENCODE_SERVER_PASSWORD", &password);
        let mut process = serve.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let url = loop {
            let line = lines.next_line().await.unwrap().expect("opencode says where it listens");
            if let Some(start) = line.find("http://") {
                break line[start..].trim().into();
            }
        };
        let http = Client::builder().no_proxy().tls_certs_only([]).read_timeout(PATIENCE).build().unwrap();
        Self { process, http, url, password }
    }

    /// A POST if it has a body.
    async fn request(&self, path: &str, body: Option<Value>) -> Response {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = self.http.request(method, format!("{}{path}", self.url));
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.basic_auth("opencode", Some(&self.password)).send().await.unwrap();
        assert!(response.status().is_success(), "{path}: {:?}", response.text().await);
        response
    }

    async fn call(&self, path: &str, body: Option<Value>) -> Value {
        self.request(path, body).await.json().await.unwrap()
    }
}

impl Events {
    async fn until_idle(&mut self, mut sessions: usize) {
        while sessions > 0 {
            self.unread.extend(self.stream.chunk().await.unwrap().expect("the stream stays open"));
            let whole = self.unread.iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
            let lines = self.unread.drain(..whole);
            let idle = String::from_utf8_lossy(lines.as_slice()).matches(r#""type":"session.idle""#).count();
            sessions = sessions.saturating_sub(idle);
        }
    }
}

impl Opencode {
    /// Its origin and its password.
    pub fn access(&self) -> (&str, &str) {
        (&self.server.url, &self.server.password)
    }

    /// An unread stream of events would be one more client to serve.
    pub fn stop_listening(&mut self) {
        self.events = None;
    }
}

impl Agent for Opencode {
    fn installed() -> PathBuf {
        package("opencode-{}")
    }

    fn new_home(model: &ScriptedModel) -> Setup {
        let home = Host::setup();
        let folder = home.home().join(".config/opencode");
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": model.base_url() },
            "models": { "model": {} },
        });
        let config = json!({
            "autoupdate": false,
            "share": "disabled",
            "model": "scripted/model",
            "enabled_providers": ["scripted"],
            "provider": { "scripted": provider },
        });
        // Without these it would try to install its plugin library, which nothing here uses, at every start.
        let lock = json!({ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } });
        fs::create_dir_all(folder.join("node_modules")).unwrap();
        fs::write(folder.join("package-lock.json"), lock.to_string()).unwrap();
        fs::write(folder.join("opencode.json"), config.to_string()).unwrap();
        home
    }

    fn headless(home: &Setup, prompt: &str) -> Command {
        let mut command = command(home);
        command.args(["run", "--title", TITLE, prompt]);
        command
    }

    fn call(step: Step) -> Reply {
        match step {
            Step::Write { file, line } => {
                Reply::call("write", json!({ "filePath": file, "content": line + "\n" }))
            }
            Step::Read { file } => Reply::call("read", json!({ "filePath": file })),
            Step::Run { command } => Reply::call("bash", json!({ "command": command })),
        }
    }

    async fn start(home: Setup) -> Self {
        Self { server: Server::start(&home).await, home, events: None }
    }

    async fn stop(&mut self) {
        self.stop_listening();
        kill_process(Pid::from_raw(self.pid().cast_signed()).unwrap(), Signal::TERM).unwrap();
        self.server.process.wait().await.unwrap();
    }

    async fn restart(&mut self) {
        self.server = Server::start(&self.home).await;
    }

    fn home(&self) -> &Setup {
        &self.home
    }

    fn pid(&self) -> u32 {
        self.server.process.id().expect("it is running")
    }

    async fn create(&mut self) -> String {
        if self.events.is_none() {
            self.events =
                Some(Events { stream: self.server.request("/event", None).await, unread: Vec::new() });
        }
        text(&self.server.call("/session", Some(json!({ "title": TITLE }))).await["id"])
    }

    async fn open(&mut self, session: &str) -> String {
        self.server.call(&format!("/session/{session}"), None).await;
        self.server.call(&format!("/session/{session}/message?limit=50"), None).await.to_string()
    }

    async fn turns(&mut self, sessions: &[String], prompt: &str) -> Vec<String> {
        let answers = join_all(sessions.iter().map(async |session| {
            let body = json!({ "parts": [{ "type": "text", "text": prompt }] });
            let message = self.server.call(&format!("/session/{session}/message"), Some(body)).await;
            let answer = message["parts"].as_array().unwrap().iter().find(|part| part["type"] == "text");
            text(&answer.unwrap_or_else(|| panic!("no answer in {message}"))["text"])
        }));
        join(answers, self.events.as_mut().unwrap().until_idle(sessions.len())).await.0
    }
}
