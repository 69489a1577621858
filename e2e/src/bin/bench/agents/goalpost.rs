//! `goalpost serve`: HTTP, and a WebSocket for the stream.

use std::{env, path::PathBuf};

use futures::future::{join, join_all};
use goalpost_e2e::*;
use tokio::process::Command;

use super::{Agent, Step};
use crate::{answers, kept_alive};

pub(super) struct Goalpost {
    host: Host,
    api: Api,
    socket: Option<Socket>,
}

impl Agent for Goalpost {
    fn installed() -> PathBuf {
        env::var_os("GOALPOST_BINARY").expect("./dev bench names the binary").into()
    }

    fn new_home(model: &ScriptedModel) -> Setup {
        Host::setup().model(model)
    }

    fn headless(home: &Setup, prompt: &str) -> Command {
        let mut command = home.command();
        command.args(["run", prompt]);
        command
    }

    fn call(step: Step) -> Reply {
        match step {
            Step::Write { file, line } => {
                Reply::call("write", json!({ "path": file, "content": line + "\n" }))
            }
            Step::Read { file } => Reply::call("read", json!({ "path": file })),
            Step::Run { command } => Reply::call("bash", json!({ "command": command })),
        }
    }

    async fn start(home: Setup) -> Self {
        let host = home.start().await;
        Self { api: kept_alive(&host), host, socket: None }
    }

    async fn stop(&mut self) {
        (self.api, self.socket) = (kept_alive(&self.host), None);
        self.host.terminate().await;
    }

    async fn restart(&mut self) {
        self.host.restart().await;
    }

    fn home(&self) -> &Setup {
        &self.host.setup
    }

    fn pid(&self) -> u32 {
        self.host.pid()
    }

    async fn create(&mut self) -> String {
        let id = self.api.new_session().await.id;
        if self.socket.is_none() {
            self.socket = Some(self.host.socket().await);
        }
        self.socket.as_mut().unwrap().send(json!({ "subscribe": id, "after": 0 })).await;
        id
    }

    async fn open(&mut self, session: &str) -> String {
        self.api.session(session).call("session.open", json!({})).await.to_string()
    }

    async fn turns(&mut self, sessions: &[String], prompt: &str) -> Vec<String> {
        let prompts = join_all(sessions.iter().map(async |id| self.api.session(id).prompt(prompt).await));
        join(prompts, answers(self.socket.as_mut().unwrap(), sessions.len())).await.1
    }

    async fn show_goal(&mut self, session: &str) -> bool {
        assert!(self.api.session(session).prompt("/goal").await.starts_with("No goal"));
        true
    }

    async fn set_goal(&mut self, session: &str, objective: &str) -> bool {
        let (session, goal) = (self.api.session(session), json!({ "objective": objective }));
        let set = match session.try_call("goal.edit", goal.clone()).await {
            Ok(edited) => edited,
            Err(_no_goal_yet) => {
                session.call("goal.create", goal).await;
                session.call("goal.pause", json!({})).await
            }
        };
        assert_eq!(set["goal"]["objective"], objective);
        true
    }
}
