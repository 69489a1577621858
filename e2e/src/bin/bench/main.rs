//! `./dev bench [GROUP...]`: the figures of `docs/performance.md`, from the binary that `GOALPOST_BINARY` names.

mod host;
mod page;
mod tree;

use std::time::{Duration, Instant};

use goalpost_e2e::{Api, Host, Reply, ScriptedModel, Session, Socket, json};

const SAMPLES: usize = 5;

#[tokio::main]
async fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    let wanted = |group: &str| chosen.is_empty() || chosen.iter().any(|name| name == group);
    println!("| Measure | Goalpost |\n| --- | --- |");
    if wanted("host") {
        host::measure().await;
    }
    if wanted("page") {
        page::measure().await;
    }
    if wanted("tree") {
        tree::measure().await;
    }
}

fn row(measure: &str, figure: impl std::fmt::Display) {
    println!("| {measure} | {figure} |");
}

/// In milliseconds.
fn median(mut samples: Vec<f64>) -> String {
    samples.sort_by(f64::total_cmp);
    let middle = samples[samples.len() / 2];
    format!("{middle:.*} ms", usize::from(middle < 100.0))
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

async fn timed(work: impl Future) -> f64 {
    let started = Instant::now();
    work.await;
    millis(started.elapsed())
}

async fn kilobyte_answers() -> ScriptedModel {
    let answer = |request: &goalpost_e2e::Seen| {
        let words = (0..170).map(|word| format!("w{:04} ", (request.index * 31 + word * 17) % 5000));
        Reply::text(words.collect::<String>())
    };
    ScriptedModel::responding(answer).await.without_recording()
}

/// A session as a script drives it: one kept-alive connection, and the socket to hear of a turn's end.
struct Driven {
    session: Session,
    socket: Socket,
}

impl Driven {
    async fn new(host: &Host) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let session = Api { http, ..Api::clone(host) }.new_session().await;
        let mut socket = host.socket().await;
        socket.send(json!({ "subscribe": session.id, "after": 0 })).await;
        Self { session, socket }
    }

    async fn turn(&mut self, text: &str) -> Vec<goalpost_e2e::Value> {
        self.session.prompt(text).await;
        self.socket.events_through("turn/end").await
    }
}
