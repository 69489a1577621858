//! What is measured of every agent. Each row checks that its work was done.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    slice,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use goalpost_e2e::*;
use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};

use super::{Agent, Step};
use crate::{
    MIB, SAMPLES, duration,
    inputs::{commit_all, kilobyte},
    memory, middle, millis, peak_memory, sampled, timed,
};

/// Every agent gets every sample, however slow it is.
const PATIENCE: Duration = Duration::MAX;
const REST: Duration = Duration::from_secs(1);
const WORD: &str = "word ";

#[derive(Clone, Copy)]
pub(super) enum Figure {
    Millis(f64),
    Mebibytes(f64),
    Bytes(f64),
}

/// `None`: the agent has no such feature.
type Rows = Vec<(String, Option<Figure>)>;

impl Figure {
    pub fn amount(self) -> f64 {
        let (Self::Millis(amount) | Self::Mebibytes(amount) | Self::Bytes(amount)) = self;
        amount
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Millis(millis) => f.write_str(&duration(millis)),
            Self::Mebibytes(size) => write!(f, "{size:.*} MiB", usize::from(size < 100.0)),
            Self::Bytes(size @ ..1e6) => write!(f, "{:.1} KB", size / 1e3),
            Self::Bytes(size) => write!(f, "{:.1} MB", size / 1e6),
        }
    }
}

fn row(measure: impl Into<String>, figure: Figure) -> (String, Option<Figure>) {
    (measure.into(), Some(figure))
}

pub(super) async fn measure<A: Agent>(shrink: usize) -> Rows {
    let parts = [
        start::<A>().await,
        long_session::<A>(500 / shrink).await,
        streams::<A>(1, 20_000 / shrink).await,
        streams::<A>(20, 2000 / shrink).await,
        headless_task::<A>(50 / shrink, "tool calls", mixed_step).await,
        headless_task::<A>(50 / shrink, "commands", command_step).await,
    ];
    parts.concat()
}

async fn start<A: Agent>() -> Rows {
    let model =
        ScriptedModel::start([Reply::text("Hello."), Reply::text("A round.").hold(&Gate::new())]).await;
    let (mut first, mut later) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        let (home, started) = (A::new_home(&model), Instant::now());
        let mut agent = A::start(home).await;
        first.push(millis(started.elapsed()));
        agent.stop().await;
        later.push(timed(agent.restart()).await);
        agent.stop().await;
    }
    let mut agent = A::start(A::new_home(&model)).await;
    tokio::time::sleep(REST).await;
    let [idle, private] = ["VmRSS", "RssAnon"].map(|field| memory(agent.pid(), field).unwrap());

    let session = agent.create().await;
    assert_eq!(agent.turns(slice::from_ref(&session), "Hello").await, ["Hello."]);
    let shown = quick(async |_| agent.show_goal(&session).await).await;
    let changed = quick(async |sample| agent.set_goal(&session, &format!("Objective {sample}")).await).await;
    agent.stop().await;
    let installed: u64 = files(&A::installed()).iter().map(|file| size(file)).sum();
    vec![
        row("Process start to ready", Figure::Millis(middle(later))),
        row("The same in a new home", Figure::Millis(middle(first))),
        row("Idle memory", Figure::Mebibytes(idle)),
        row("The same without the pages of files", Figure::Mebibytes(private)),
        row("Installed size", Figure::Mebibytes(installed as f64 / MIB)),
        ("Bare `/goal` over RPC, which only Goalpost stores".into(), shown),
        ("A change of the goal over RPC, stored".into(), changed),
        row("Request size before any history", Figure::Bytes(model.request(0).await.body.len() as f64)),
    ]
}

/// The median time of 200 calls. `None` if `call` returns false.
async fn quick(mut call: impl AsyncFnMut(usize) -> bool) -> Option<Figure> {
    let mut samples = Vec::new();
    for sample in 0..200 {
        let started = Instant::now();
        samples.push(call(sample).await.then(|| millis(started.elapsed()))?);
    }
    Some(Figure::Millis(middle(samples)))
}

async fn long_session<A: Agent>(turns: usize) -> Rows {
    let arrival = Arc::new(Mutex::new(Instant::now()));
    let arrived = arrival.clone();
    let respond = move |request: &Seen| {
        *arrived.lock().unwrap() = Instant::now();
        let turn = request.index.saturating_sub(1);
        assert!(request.messages.len() > 2 * turn, "a request lacks some of the conversation");
        Reply::text(kilobyte(turn))
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let mut agent = A::start(A::new_home(&model)).await;
    // What an agent writes only once is no part of a session.
    let first = [agent.create().await];
    agent.turns(&first, "Warm up").await;
    agent.stop().await;
    let empty = stored(agent.home()).await;

    agent.restart().await;
    let session = [agent.create().await];
    let (started, mut to_request) = (Instant::now(), Vec::new());
    for turn in 0..turns {
        let sent = Instant::now();
        assert_eq!(agent.turns(&session, &format!("Question {turn}")).await[0].trim(), kilobyte(turn).trim());
        to_request.push(millis(*arrival.lock().unwrap() - sent));
    }
    let all = millis(started.elapsed());
    agent.stop().await;
    let grown = stored(agent.home()).await - empty;

    let mut opening = Vec::new();
    for _ in 0..SAMPLES {
        agent.restart().await;
        let newest = format!("Question {}", turns - 1);
        opening.push(timed(async { assert!(agent.open(&session[0]).await.contains(&newest)) }).await);
        agent.stop().await;
    }
    let to_request = middle(to_request.split_off(turns - SAMPLES));
    vec![
        row(format!("{turns} turns of 1 KB answers, over RPC"), Figure::Millis(all)),
        row(format!("Prompt to model request at turn {turns}, over RPC"), Figure::Millis(to_request)),
        row("Open that session cold, over RPC", Figure::Millis(middle(opening))),
        row("That session on disk", Figure::Bytes(grown as f64)),
    ]
}

async fn streams<A: Agent>(sessions: usize, deltas: usize) -> Rows {
    let respond =
        move |request: &Seen| Reply::deltas(vec![WORD; if request.last_text() == "Go" { deltas } else { 1 }]);
    let model = ScriptedModel::responding(respond).await.without_recording();
    let mut agent = A::start(A::new_home(&model)).await;
    let mut ids = Vec::new();
    for _ in 0..sessions {
        ids.push(agent.create().await);
    }
    agent.turns(&ids, "Warm up").await;
    let time = sampled(PATIENCE, async || {
        let whole = |answer: &String| answer.trim() == WORD.repeat(deltas).trim();
        timed(async { assert!(agent.turns(&ids, "Go").await.iter().all(whole)) }).await
    });
    let (time, peak) = (time.await, peak_memory(agent.pid()));
    agent.stop().await;
    let measure = match sessions {
        1 => format!("One answer of {deltas} deltas, over RPC"),
        _ => format!("{sessions} sessions of {deltas} deltas at once"),
    };
    vec![row(measure, Figure::Millis(time)), row("Peak memory of that", Figure::Mebibytes(peak))]
}

/// A file is written, read, and counted by a command, and then the next one.
fn mixed_step(step: usize) -> (Step, String) {
    let (name, line) = (format!("file{}.txt", step / 3), format!("Line {}", step / 3));
    match step % 3 {
        0 => (Step::Write { file: name.into(), line }, String::new()),
        1 => (Step::Read { file: name.into() }, line),
        _ => (Step::Run { command: format!("wc -c {name}") }, format!("{} {name}", line.len() + 1)),
    }
}

/// The same work for every agent, whatever other tools it has.
fn command_step(step: usize) -> (Step, String) {
    (Step::Run { command: format!("echo Line {step} | tee file{step}.txt") }, format!("Line {step}"))
}

/// In a repository. `script` gives each step, and what its result must hold.
async fn headless_task<A: Agent>(calls: usize, kind: &str, script: fn(usize) -> (Step, String)) -> Rows {
    let respond = move |request: &Seen| {
        let step = request.messages.iter().filter(|message| message.call_id.is_some()).count();
        match step.checked_sub(1) {
            Some(last) if !request.last_text().contains(&script(last).1) => Reply::text(request.last_text()),
            _ if step == calls => Reply::text("All done."),
            _ => A::call(script(step).0),
        }
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let time = sampled(PATIENCE, async || {
        // So that it has set up its home.
        let mut agent = A::start(A::new_home(&model)).await;
        agent.stop().await;
        agent.home().write("README.md", "A project.\n");
        commit_all(agent.home()).await;
        timed(async {
            let output = A::headless(agent.home(), "Go").output().await.unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "All done.", "{output:?}");
        })
        .await
    });
    vec![row(format!("A headless task of {calls} {kind}"), Figure::Millis(time.await))]
}

/// The floor under any stored command.
pub(super) async fn durable_commit() -> Option<Figure> {
    let folder = tempfile::tempdir().unwrap();
    let options =
        SqliteConnectOptions::new().filename(folder.path().join("floor.db")).create_if_missing(true);
    let mut database = options.connect().await.unwrap();
    let prepare = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (n)";
    sqlx::raw_sql(prepare).execute(&mut database).await.unwrap();
    quick(async |_| sqlx::query("INSERT INTO rows VALUES (1)").execute(&mut database).await.is_ok()).await
}

/// The bytes in a home, without diagnostic logs, and with each database's journal folded in.
async fn stored(home: &Setup) -> u64 {
    let root = home.home();
    for file in files(&root) {
        if file.extension().is_some_and(|ending| ending == "db" || ending == "sqlite") {
            let mut database = SqliteConnectOptions::new().filename(file).connect().await.unwrap();
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut database).await.unwrap();
            database.close().await.unwrap();
        }
    }
    let is_log = |file: &Path| {
        file.strip_prefix(&root).unwrap().iter().any(|name| name.to_string_lossy().starts_with("log"))
    };
    files(&root).iter().filter(|file| !is_log(file)).map(|file| size(file)).sum()
}

fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_symlink() || !path.is_dir() {
        return vec![path.into()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files(&entry.unwrap().path())).collect()
}

fn size(file: &Path) -> u64 {
    fs::symlink_metadata(file).unwrap().len()
}
