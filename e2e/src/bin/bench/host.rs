//! The host alone, and over its RPC.

use std::{
    fs,
    sync::{Arc, Mutex},
    time::Instant,
};

use futures::future::join_all;
use goalpost_e2e::*;

use crate::{Driven, SAMPLES, kilobyte_answers, median, millis, row, timed};

const MIB: f64 = 1024.0 * 1024.0;

pub async fn measure() {
    start_and_commands().await;
    long_session().await;
    many_streams().await;
    headless_task().await;
}

/// `field` of `/proc/PID/status`.
fn memory(host: &Host, field: &str) -> String {
    let status = fs::read_to_string(format!("/proc/{}/status", host.pid())).unwrap_or_default();
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<f64>().ok());
    kib.map_or("unknown".into(), |kib| format!("{:.0} MiB", kib / 1024.0))
}

async fn start_and_commands() {
    let mut host = Host::keyless().await;
    let (mut first, mut later) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        let started = Instant::now();
        let _fresh = Host::keyless().await;
        first.push(millis(started.elapsed()));
        host.terminate().await;
        later.push(timed(host.restart()).await);
    }
    row("Process start to ready", format!("{}; the first time, {}", median(later), median(first)));
    row("Idle memory", memory(&host, "VmRSS"));
    let binary = std::env::var_os("GOALPOST_BINARY").expect("./dev bench names the binary");
    row("Installed size", format!("one {:.1} MiB binary", fs::metadata(binary).unwrap().len() as f64 / MIB));

    let driven = Driven::new(&host).await;
    let mut samples = Vec::new();
    for _ in 0..200 {
        samples.push(timed(driven.session.prompt("/goal")).await);
    }
    row("Bare `/goal` over RPC, stored", median(samples));
}

async fn long_session() {
    let model = kilobyte_answers().await;
    let mut host = Host::with(&model).await;
    let mut driven = Driven::new(&host).await;
    let all = timed(async {
        for turn in 0..500 {
            driven.turn(&format!("Question {turn}")).await;
        }
    });
    row("500 turns of 1 KB answers, over RPC", format!("{:.1} s", all.await / 1000.0));
    host.terminate().await;
    let stored = fs::metadata(host.setup.data_dir().join("goalpost.db")).unwrap().len();
    row("That session on disk, with its search index", format!("{:.1} MB", stored as f64 / 1e6));

    let arrival = Arc::new(Mutex::new((Instant::now(), 0)));
    let arrived = arrival.clone();
    let respond = move |request: &Seen| {
        *arrived.lock().unwrap() = (Instant::now(), request.body.len());
        Reply::text("word ".repeat(200))
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let host = Host::with(&model).await;
    let (mut driven, mut samples) = (Driven::new(&host).await, Vec::new());
    for turn in 0..500 + SAMPLES {
        let sent = Instant::now();
        driven.turn("Go on").await;
        let (at, bytes) = *arrival.lock().unwrap();
        match turn {
            0 => row("Request size before any history", format!("{:.1} KB", bytes as f64 / 1000.0)),
            500.. => samples.push(millis(at - sent)),
            _ => {}
        }
    }
    row("Prompt to model request at turn 500, over RPC", median(samples));
}

async fn many_streams() {
    let model = ScriptedModel::responding(|_| Reply::deltas(vec!["word "; 2000])).await.without_recording();
    let host = Host::with(&model).await;
    let mut sessions = join_all((0..20).map(|_| Driven::new(&host))).await;
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        samples.push(timed(join_all(sessions.iter_mut().map(|driven| driven.turn("Go")))).await);
    }
    row("20 sessions of 2,000 deltas at once", format!("{}, {}", median(samples), memory(&host, "VmHWM")));
}

async fn headless_task() {
    let respond = |request: &Seen| match request.messages.len() / 2 {
        50.. => Reply::text("Done."),
        step => {
            let path = format!("file{}.txt", step / 3);
            match step % 3 {
                0 => Reply::call("write", json!({ "path": path, "content": format!("step {step}\n") })),
                1 => Reply::call("read", json!({ "path": path })),
                _ => Reply::call("bash", json!({ "command": format!("wc {path}") })),
            }
        }
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        let setup = Host::setup().model(&model);
        let run = async {
            assert_eq!(setup.command().args(["run", "Go"]).output().await.unwrap().stdout, b"Done.\n")
        };
        samples.push(timed(run).await);
    }
    row("`goalpost run` with 50 tool calls, 16 of them sandboxed commands", median(samples));
}
