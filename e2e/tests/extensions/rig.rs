//! A session whose model makes the call that a prompt's first line names.

use std::{fs, os::unix::fs::symlink, path::Path};

use goalpost_e2e::*;
use scripted::Role;

pub const EVERYTHING: &str = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
pub const ODD: &str = "odd-server.mjs";
pub const FULL: &str = "permissions = \"full\"";

pub struct Rig {
    pub host: Host,
    pub session: Session,
    pub model: ScriptedModel,
}

impl Rig {
    pub async fn start(setup: Setup) -> Self {
        let model = ScriptedModel::responding(|seen| {
            let is_prompt = seen.messages.last().is_some_and(|message| message.role == Role::User);
            let line = seen.last_text().lines().next().unwrap_or_default();
            match serde_json::from_str::<(String, Value)>(line) {
                Ok((tool, args)) if is_prompt => Reply::call(tool, args),
                _ => Reply::text(format!("saw: {line:.200}")),
            }
        });
        Self::with(setup, model.await).await
    }

    pub async fn with(setup: Setup, model: ScriptedModel) -> Self {
        let host = setup.model(&model).start().await;
        Self { session: host.new_session().await, host, model }
    }

    pub async fn begin(&self, tool: &str, args: Value) {
        self.session.prompt(&order(tool, args)).await;
    }

    /// The last result's text, once the turn is over.
    pub async fn end(&self) -> String {
        self.session.idle().await.results().pop().expect("a tool was called").into()
    }

    pub async fn call(&self, tool: &str, args: Value) -> String {
        self.begin(tool, args).await;
        self.end().await
    }

    /// Answers the open approval, and returns its request.
    pub async fn approve(&self, decision: &str) -> Value {
        let open = |log: &Log| log.count("approval/request") > log.count("approval/answer");
        let log = self.session.until("an approval", open).await;
        let request = log.iter().rfind(|event| event["type"] == "approval/request").unwrap();
        self.session
            .call("approval.answer", json!({ "request": request["seq"], "decision": decision }))
            .await;
        request["data"].clone()
    }

    /// The request that a new message brings about.
    pub async fn next_request(&self, text: &str) -> Seen {
        let index = self.model.request_count();
        self.session.run(text).await;
        self.model.request(index).await
    }

    /// Waits until `/mcp` says this.
    pub async fn mcp_says(&self, part: &str) -> String {
        let check = async || {
            let text = self.session.prompt("/mcp").await;
            if text.contains(part) { Ok(text) } else { Err(text) }
        };
        eventually(part, check).await
    }

    pub async fn refusal(&self, command: &str) -> String {
        let refusal = self.session.try_prompt(command).await.expect_err(command);
        assert_eq!(refusal.code, "command-error", "{refusal:?}");
        refusal.message
    }

    pub async fn trust(&self) {
        self.session.prompt("/trust").await;
        self.session.prompt("/trust yes").await;
    }
}

pub fn order(tool: &str, args: Value) -> String {
    json!([tool, args]).to_string()
}

pub fn script(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("node").join(name);
    assert!(path.exists(), "{} is missing. `./dev test` installs it", path.display());
    path.display().to_string()
}

/// A table of the configuration.
pub fn server(name: &str, file: &str, more: &str) -> String {
    format!("[mcp.{name}]\ncommand = \"node\"\nargs = [{:?}]\n{more}", script(file))
}

pub fn link(setup: &Setup, path: &str, target: impl AsRef<Path>) {
    let path = setup.workspace().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

/// Waits until the workspace's file holds this.
pub async fn until_written(setup: &Setup, path: &str, content: &str) {
    until(content, async || fs::read_to_string(setup.workspace().join(path)).is_ok_and(|it| it == content))
        .await;
}

/// Waits until the process whose id a command wrote to this file is gone.
pub async fn until_ended(setup: &Setup, pid_file: &str) {
    let folder = Path::new("/proc").join(setup.read(pid_file).trim());
    until("the process to end", async || !folder.exists()).await;
}

#[track_caller]
pub fn lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "`{part}` in: {:.3000}", text.as_ref());
}
