//! `./dev bench [GROUP...]`: the figures of `docs/performance.md`, from the binary that `GOALPOST_BINARY` names.

mod agents;
mod inputs;
mod json_rpc;
mod page;
mod scale;
mod tree;

use std::{
    fs,
    time::{Duration, Instant},
};

use clap::{Parser, ValueEnum};
use goalpost_e2e::{Api, Host, Session, Socket, Value, json};

const SAMPLES: usize = 5;
const FEWEST_SAMPLES: usize = 3;
const MIB: f64 = 1024.0 * 1024.0;

#[derive(Parser)]
struct Options {
    /// By default: peers, page, large-page, tree and scale
    groups: Vec<Group>,
    /// Divide the sizes of host, peers and scale by this, for a quick look
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=10))]
    shrink: u8,
    /// Of scale, only the inputs whose names hold this
    #[arg(long, default_value = "")]
    input: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// Goalpost's column of peers
    Host,
    /// Goalpost beside opencode and Codex
    Peers,
    /// The page in a browser, beside opencode's
    Page,
    /// The page on large inputs, and on a tenth of each
    LargePage,
    /// Tools on 50,000 files, beside git and rg
    Tree,
    /// Each feature through each interface, on a large input and on a tenth of it
    Scale,
}

#[tokio::main]
async fn main() {
    let Options { mut groups, shrink, input } = Options::parse();
    if groups.is_empty() {
        groups = vec![Group::Peers, Group::Page, Group::LargePage, Group::Tree, Group::Scale];
    }
    for group in groups {
        match group {
            Group::Host => agents::measure_alone(shrink.into()).await,
            Group::Peers => agents::compare(shrink.into()).await,
            Group::Page => page::measure().await,
            Group::LargePage => page::large::measure().await,
            Group::Tree => tree::measure().await,
            Group::Scale => scale::measure(shrink.into(), &input).await,
        }
    }
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn row(measure: &str, figure: impl std::fmt::Display) {
    println!("| {measure} | {figure} |");
}

fn middle(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Of samples in milliseconds.
fn median(samples: Vec<f64>) -> String {
    duration(middle(samples))
}

fn duration(millis: f64) -> String {
    match millis {
        ..100.0 => format!("{millis:.1} ms"),
        ..1000.0 => format!("{millis:.0} ms"),
        _ => format!("{:.1} s", millis / 1000.0),
    }
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

async fn timed(work: impl Future) -> f64 {
    let started = Instant::now();
    work.await;
    millis(started.elapsed())
}

/// The median of what `sample` returns. Work that outlasts `patience` gets the fewest samples.
async fn sampled(patience: Duration, mut sample: impl AsyncFnMut() -> f64) -> f64 {
    let (started, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < if started.elapsed() < patience { SAMPLES } else { FEWEST_SAMPLES } {
        samples.push(sample().await);
    }
    middle(samples)
}

/// `field` of `/proc/PID/status`, in MiB. `None` once the process has ended.
fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1))?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

fn peak_memory(pid: u32) -> f64 {
    memory(pid, "VmHWM").expect("a running process has a status in /proc")
}

/// The RPC on connections that are kept alive.
fn kept_alive(host: &Host) -> Api {
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    Api { http, ..Api::clone(host) }
}

/// The last answer of each of the next `turns` turns to end on the socket. They must complete.
async fn answers(socket: &mut Socket, turns: usize) -> Vec<String> {
    let (mut latest, mut answers) = (std::collections::HashMap::new(), Vec::new());
    while answers.len() < turns {
        let frame = socket.next_of("events").await;
        let session = frame["sessionId"].as_str().unwrap();
        for event in frame["events"].as_array().unwrap() {
            if event["type"] == "assistant/message" {
                latest.insert(session.to_owned(), text(&event["data"]["text"]));
            } else if event["type"] == "turn/end" {
                assert_eq!(event["data"]["outcome"], "completed", "{event}");
                answers.push(latest.remove(session).expect("a turn has an answer"));
            }
        }
    }
    answers
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).into()
}

/// A session as a script drives it: one kept-alive connection, and the socket to hear of a turn's end.
struct Driven {
    session: Session,
    socket: Socket,
}

impl Driven {
    async fn new(host: &Host) -> Self {
        Self::resume(host, &host.new_session().await.id).await
    }

    async fn resume(host: &Host, id: &str) -> Self {
        let (session, mut socket) = (kept_alive(host).session(id), host.socket().await);
        let after = session.call("session.get", json!({})).await["state"]["seq"].take();
        socket.send(json!({ "subscribe": id, "after": after })).await;
        Self { session, socket }
    }

    async fn turn(&mut self, text: &str) -> Vec<Value> {
        self.session.prompt(text).await;
        self.socket.events_through("turn/end").await
    }

    async fn answer(&mut self, text: &str) -> String {
        self.session.prompt(text).await;
        answers(&mut self.socket, 1).await.remove(0)
    }
}
