//! JSON-RPC on a program's stdin and stdout, as `goalpost acp` and `codex app-server` speak it.

use std::{process::Stdio, time::Duration};

use goalpost_e2e::{Value, json};
use serde::Deserialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct JsonRpc {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

pub enum Message {
    Result(Value),
    /// Left as text, so that a flood of them costs the benchmark little.
    Notification {
        method: String,
        line: String,
    },
}

#[derive(Deserialize)]
struct Envelope {
    method: Option<String>,
    result: Option<Value>,
}

impl JsonRpc {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, lines, requests: 0 }
    }

    pub fn pid(&self) -> u32 {
        self.process.id().expect("it is running")
    }

    pub async fn send(&mut self, method: &str, params: Value) {
        self.requests += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params });
        self.write(request).await;
    }

    async fn write(&mut self, message: Value) {
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    pub async fn next(&mut self) -> Message {
        let line = timeout(PATIENCE, self.lines.next_line()).await.expect("a message comes in time");
        let line = line.unwrap().expect("the program is running");
        match serde_json::from_str(&line).unwrap() {
            Envelope { method: Some(method), .. } => Message::Notification { method, line },
            Envelope { result, .. } => Message::Result(result.unwrap_or_else(|| panic!("refused: {line}"))),
        }
    }

    pub async fn call(&mut self, method: &str, params: Value) -> Value {
        self.call_hearing(method, params, |_| {}).await
    }

    /// `hear` gets each notification that comes before the result. ACP's approvals are given once.
    pub async fn call_hearing(&mut self, method: &str, params: Value, mut hear: impl FnMut(&str)) -> Value {
        self.send(method, params).await;
        loop {
            match self.next().await {
                Message::Result(result) => return result,
                Message::Notification { method, line } if method == "session/request_permission" => {
                    let id = serde_json::from_str::<Value>(&line).unwrap()["id"].take();
                    let result = json!({ "outcome": { "outcome": "selected", "optionId": "once" } });
                    self.write(json!({ "jsonrpc": "2.0", "id": id, "result": result })).await;
                }
                Message::Notification { line, .. } => hear(&line),
            }
        }
    }

    /// Closes its stdin, and waits for the exit.
    pub async fn stop(&mut self) {
        timeout(PATIENCE, self.process.wait()).await.expect("it exits when stdin closes").unwrap();
    }
}
