//! A session whose model makes whichever call a test names.

use std::{fs, path::Path, process::Command};

use goalpost_e2e::*;
use scripted::Role;

pub struct Agent {
    pub host: Host,
    pub session: Session,
    pub model: ScriptedModel,
}

/// `Err` holds the text of a result that is an error.
pub type Outcome = Result<String, String>;

impl Agent {
    pub async fn start(setup: Setup) -> Self {
        // A prompt is a list of calls.
        let model = ScriptedModel::responding(|seen| {
            let is_prompt = seen.messages.last().is_some_and(|message| message.role == Role::User);
            let prompt = seen.last_text().lines().last().filter(|_| is_prompt).unwrap_or_default();
            let calls: Vec<(String, Value)> = serde_json::from_str(prompt).unwrap_or_default();
            calls.into_iter().fold(Reply::text("ok"), |reply, (tool, args)| reply.and_call(tool, args))
        })
        .await;
        let host = setup.model(&model).start().await;
        Self { session: host.new_session().await, host, model }
    }

    pub async fn new() -> Self {
        Self::start(Host::setup()).await
    }

    pub async fn under(level: &str) -> Self {
        Self::start(Host::setup().args(&["--permissions", level])).await
    }

    pub async fn begin(&self, tool: &str, args: Value) {
        self.session.prompt(&json!([[tool, args]]).to_string()).await;
    }

    /// The last call's result, once its turn is over. No approval may be asked on the way.
    pub async fn end(&self) -> Outcome {
        let state = self.settled().await;
        assert_eq!(state["turn"], Value::Null, "it asked: {}", state["asking"]);
        let log = self.session.log().await;
        let text = log.results().pop().unwrap_or_else(|| panic!("no result in:\n{log}")).to_owned();
        if log.last("tool/result")["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub async fn call(&self, tool: &str, args: Value) -> Outcome {
        self.begin(tool, args).await;
        self.end().await
    }

    pub async fn bash(&self, command: &str) -> Outcome {
        self.call("bash", json!({ "command": command })).await
    }

    pub async fn read(&self, path: &str) -> Outcome {
        self.call("read", json!({ "path": path })).await
    }

    /// Makes a call that must ask, and returns the open request.
    pub async fn asking(&self, tool: &str, args: Value) -> Value {
        self.begin(tool, args).await;
        self.request().await
    }

    pub async fn request(&self) -> Value {
        let request = self.settled().await["asking"]["approvals"][0].take();
        assert!(request.is_object(), "nothing was asked:\n{}", self.session.log().await);
        request
    }

    pub async fn answer(&self, request: &Value, decision: &str) {
        self.session
            .call("approval.answer", json!({ "request": request["seq"], "decision": decision }))
            .await;
    }

    /// Makes a call that must ask once, and answers.
    pub async fn decided(&self, tool: &str, args: Value, decision: &str) -> Outcome {
        self.answer(&self.asking(tool, args).await, decision).await;
        self.end().await
    }

    pub async fn state(&self) -> Value {
        self.session.state().await
    }

    /// The state, once the turn is over or waits for a person.
    pub async fn settled(&self) -> Value {
        let check = async || {
            let state = self.state().await;
            let waits = ["approvals", "questions"].iter().any(|kind| state["asking"][kind] != json!([]));
            if waits || state["turn"].is_null() { Ok(state) } else { Err(state) }
        };
        eventually("the turn to end or ask", check).await
    }
}

pub fn outside(command: &str) -> Value {
    json!({ "command": command, "outside_sandbox": "it needs to" })
}

pub fn write(path: &str, content: &str) -> Value {
    json!({ "path": path, "content": content })
}

/// Runs a script as the person would, in the workspace.
pub fn person(setup: &Setup, script: &str) -> String {
    let mut bash = Command::new("bash");
    let ran =
        bash.args(["-ec", script]).current_dir(setup.workspace()).env("HOME", setup.home()).output().unwrap();
    assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

pub const GIT_INIT: &str =
    "git config --global user.name Test; git config --global user.email test@example.com
    git init -q; git commit -q --allow-empty -m first";

/// A name for processes that no other test uses.
pub fn marker(setup: &Setup) -> String {
    format!("marked-{}", setup.home().parent().and_then(Path::file_name).unwrap().display())
}

/// Waits until this many processes have been named `marker` by `exec -a`.
pub async fn until_marked(marker: &str, count: usize) {
    let check = async || {
        let names = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|it| fs::read(it.path().join("cmdline")).ok());
        let found = names.filter(|name| name.starts_with(marker.as_bytes())).count();
        if found == count { Ok(()) } else { Err(found) }
    };
    eventually(&format!("{count} marked processes"), check).await;
}

#[track_caller]
pub fn lacks(outcome: Outcome, part: &str) {
    let (Ok(text) | Err(text)) = outcome;
    assert!(!text.contains(part), "`{part}` in: {text}");
}
