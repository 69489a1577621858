//! `kill -9` at seeded moments. `GOALPOST_KILLS` sets how many.
//!
//! At each kill one session is held in one kind of work, and two others do whatever the dice say.

use std::{collections::BTreeMap, future::pending, process::Stdio, time::Duration};

use futures::{StreamExt, future::join_all, stream};
use goalpost_e2e::*;
use scripted::Role;
use shared::state::SessionState;
use tokio::time::sleep;

use crate::dice::Dice;

/// Then a new data folder takes over, so that a kill's cost does not grow with the run.
const KILLS_PER_FOLDER: usize = 10;
const HOSTS_AT_ONCE: usize = 2;
const LATEST_KILL_MILLIS: usize = 150;
const LATEST_START_UP_KILL_MICROS: usize = 15_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Amid {
    Command,
    Answer,
    Tool,
    Approval,
    Compaction,
}

impl Amid {
    const ALL: [Self; 5] = [Self::Command, Self::Answer, Self::Tool, Self::Approval, Self::Compaction];

    /// What starts this kind of work, and never ends it.
    fn prompt(self) -> &'static str {
        match self {
            Self::Command => "/shell setsid sleep 600 & touch held; sleep 600",
            Self::Answer => "ramble",
            Self::Tool => "hang",
            Self::Approval => "ask",
            Self::Compaction => "/compact for ever",
        }
    }

    /// The event that opens it.
    fn opening(self) -> &'static str {
        match self {
            Self::Command => "command/run",
            Self::Answer => "request/header",
            Self::Tool => "tool/call",
            Self::Approval => "approval/request",
            Self::Compaction => "compaction/start",
        }
    }

    /// Whether the kill cut it short, by the events that were logged around the kill.
    fn was_hit(self, log: &Log) -> bool {
        let closed_as = |kind, words| log.all(kind).iter().any(|data| data.to_string().contains(words));
        let opened = log.iter().rposition(|event| event["type"] == self.opening());
        let left_open = |closings: &[&str]| {
            let next = opened.and_then(|at| {
                log[at..].iter().find(|event| {
                    event["type"] == "turn/end" || closings.iter().any(|it| event["type"] == *it)
                })
            });
            next.is_some_and(|event| {
                event["data"]["outcome"] == "interrupted" || event["data"]["stop"] == "interrupted"
            })
        };
        match self {
            Self::Command => closed_as("command/done", "Interrupted"),
            Self::Answer => left_open(&["assistant/message"]),
            Self::Tool => closed_as("tool/result", "was interrupted"),
            Self::Approval => left_open(&["approval/answer", "approval/withdraw"]),
            Self::Compaction => {
                let ended =
                    opened.is_some_and(|at| log[at..].iter().any(|it| it["type"] == "compaction/end"));
                opened.is_some() && !ended && (left_open(&[]) || Self::Command.was_hit(log))
            }
        }
    }
}

const ERRANDS: [&str; 16] = [
    "say",
    "say",
    "write",
    "run",
    "run",
    "ask",
    "ask",
    "delegate",
    "/compact",
    "/compact",
    "/shell echo",
    "/shell sleep 0.05 #",
    "/fork",
    "/goal --rounds 1 --check true",
    "/goal edit",
    "/undo",
];

fn respond(seen: &Seen) -> Reply {
    let words = || Reply::deltas(vec!["Some more words. "; 12]).paced(Duration::from_millis(1));
    let bash = |command: &str| Reply::call("bash", json!({ "command": command }));
    if seen.tools.is_empty() {
        return if seen.mentions("Dwell on: for ever") {
            words().hold(&Gate::new())
        } else {
            words().paced(Duration::from_millis(4))
        };
    }
    let last = seen.messages.iter().rfind(|message| !message.text.contains("phase: cleared"));
    let prompt = last.filter(|message| message.role == Role::User);
    match prompt.and_then(|prompt| prompt.text.split_whitespace().next()).unwrap_or_default() {
        "ramble" => words().hold(&Gate::new()),
        "hang" => bash("setsid sleep 600 & touch held; sleep 600"),
        "ask" => Reply::call("bash", json!({ "command": "true", "outside_sandbox": "To be asked about." })),
        "write" => Reply::call("write", json!({ "path": format!("{}.txt", seen.index), "content": "x" })),
        "run" => bash("ls").and_call("glob", json!({ "pattern": "*.txt" })),
        "delegate" => Reply::call("task", json!({ "prompt": "run" })),
        _ => words(),
    }
}

/// A session, and all that the host has told its clients of it.
struct Subject {
    session: Session,
    /// What was read before this life of the host, and then what its subscriber was sent.
    known: Vec<Value>,
    /// Each is in an acknowledged prompt.
    marks: Vec<String>,
    /// The requests whose approval was acknowledged.
    approved: Vec<Value>,
    /// The sessions that an acknowledged `/fork` made.
    forked: Vec<String>,
    undone: usize,
}

impl Subject {
    async fn work(&mut self, host: &Host, held_in: Option<Amid>, mut dice: Dice) {
        let Self { session, known, marks, approved, forked, undone } = self;
        let mut socket = host.socket().await;
        socket.send(json!({ "subscribe": session.id, "after": known.len() })).await;
        let listen = async {
            loop {
                known.append(socket.next_of("events").await["events"].as_array_mut().unwrap());
            }
        };
        let act = async {
            if let Some(amid) = held_in {
                session.prompt(amid.prompt()).await;
                return pending().await;
            }
            loop {
                let (errand, mark) = (dice.pick(&ERRANDS), format!("mark-{}", dice.below(1 << 30)));
                let is_bare = ["/fork", "/undo"].contains(&errand);
                let text = if is_bare { errand.into() } else { format!("{errand} {mark}") };
                let mode = json!({ "mode": dice.pick(&["queue", "steer"]) });
                match session.try_prompt_with(&text, mode).await {
                    Ok(answer) => {
                        marks.extend((!is_bare).then_some(mark));
                        forked.extend(answer["command"]["open"].as_str().map(String::from));
                        *undone += usize::from(errand == "/undo");
                    }
                    Err(refusal) => assert_eq!(refusal.code, "command-error", "{refusal:?}"),
                }
                let waits = dice.below(3) > 0;
                let settled = async || {
                    let state = session.state().await;
                    for open in state["asking"]["approvals"].as_array().unwrap() {
                        let answer = json!({ "request": open["seq"], "decision": "once" });
                        let answered = session.try_call("approval.answer", answer).await;
                        approved.extend(answered.ok().map(|_| open["seq"].clone()));
                    }
                    !waits || state["turn"].is_null()
                };
                until("the turn to end", settled).await;
            }
        };
        tokio::select! { () = listen => {}, () = act => {} }
    }

    fn assert_nothing_lost(&mut self, log: &Log) {
        assert!(log.starts_with(&self.known), "a client saw events that are gone:\n{log}");
        let stored = json!(log.0).to_string();
        self.marks.drain(..).for_each(|mark| has(&stored, &mark));
        assert!(log.count("rewind/end") >= self.undone, "{log}");
        for request in self.approved.drain(..) {
            assert!(log.all("approval/answer").iter().any(|answer| answer["request"] == request), "{log}");
        }
    }
}

/// It opens, its log has no gap and nothing left open, and its stored state is the fold of that log.
async fn assert_whole(session: &Session) -> Log {
    let stored: SessionState = serde_json::from_value(session.state().await).unwrap();
    let log = session.log().await;
    assert!(log.iter().zip(1..).all(|(event, seq)| event["seq"] == seq), "{log}");
    for (start, end) in [
        ("command/run", "command/done"),
        ("turn/start", "turn/end"),
        ("step/start", "step/end"),
        ("tool/call", "tool/result"),
    ] {
        assert_eq!(log.count(start), log.count(end), "{start} in:\n{log}");
    }
    assert_eq!(stored, Log(log[..stored.seq.0 as usize].to_vec()).fold());
    session.call("rule.list", json!({})).await;
    log
}

async fn assert_goes_on(session: &Session) {
    for prompt in session.state().await["queue"].as_array().unwrap() {
        session.call("queue.remove", json!({ "queued": prompt["seq"] })).await;
    }
    session.prompt("/goal clear").await;
    let log = session.run("next").await;
    assert_eq!(log.last("turn/end")["outcome"], "completed", "{log}");
}

/// What each kill came amid: in the session that was held there, and in the others by chance.
async fn kill_repeatedly(seed: usize, kills: usize) -> Vec<(Amid, bool)> {
    let model = ScriptedModel::responding(respond).await.without_recording();
    let mut host = Host::setup().model(&model).table("models.model.context_tokens = 2600").start().await;
    let (mut dice, mut hits, mut subjects) = (Dice(seed as u64), Vec::new(), Vec::new());
    for _ in 0..3 {
        let session = host.new_session().await;
        let known = session.run("say").await.0;
        let (marks, approved, forked, undone) = Default::default();
        subjects.push(Subject { session, known, marks, approved, forked, undone });
    }
    let mut forks = Vec::new();
    for (kill, aim) in Amid::ALL.into_iter().cycle().take(kills).enumerate() {
        println!("seed {seed}, kill {kill}: amid {aim:?}");
        subjects.rotate_left(1);
        let (held, starts) =
            (subjects[0].session.clone(), Vec::from_iter(subjects.iter().map(|it| it.known.len())));
        let sign = host.setup.workspace().join("held");
        let delay = Duration::from_millis(dice.below(LATEST_KILL_MILLIS) as u64);
        let moment = async {
            held.until("the held work", |log| log[starts[0]..].iter().any(|it| it["type"] == aim.opening()))
                .await;
            if matches!(aim, Amid::Command | Amid::Tool) {
                until("its processes", async || std::fs::remove_file(&sign).is_ok()).await;
                assert!(host.setup.processes().len() >= 3, "the host's children cannot be seen");
            }
            sleep(delay).await;
        };
        let roles = subjects.iter_mut().zip([Some(aim), None, None]);
        let work = join_all(roles.map(|(subject, role)| subject.work(&host, role, dice.split())));
        tokio::select! { _ = work => unreachable!("the work has no end"), () = moment => {} }
        host.kill().await;
        host.setup.until_no_process().await;

        // Once more, somewhere around the recovery.
        let mut starting = host.setup.command();
        starting.args(["--no-open", "--listen", "127.0.0.1:0"]).stdout(Stdio::null());
        let mut starting = starting.spawn().unwrap();
        sleep(Duration::from_micros(dice.below(LATEST_START_UP_KILL_MICROS) as u64)).await;
        starting.kill().await.unwrap();
        host.setup.until_no_process().await;

        host.restart_with(&["--listen", "127.0.0.1:0"]).await;
        host.setup.assert_sound().await;
        assert_eq!(host.setup.sql("SELECT 1 FROM sessions WHERE running").await, 0);
        for (at, subject) in subjects.iter_mut().enumerate() {
            subject.session = host.session(&subject.session.id);
            let log = assert_whole(&subject.session).await;
            subject.assert_nothing_lost(&log);
            let recent = Log(log[starts[at]..].to_vec());
            assert!(at > 0 || aim.was_hit(&recent), "{recent}");
            hits.extend(
                Amid::ALL.into_iter().filter(|amid| amid.was_hit(&recent)).map(|amid| (amid, at == 0)),
            );
            for child in recent.all("child/start") {
                assert_whole(&host.session(child["sessionId"].as_str().unwrap())).await;
            }
            assert_goes_on(&subject.session).await;
            subject.known = subject.session.log().await.0;
        }
        let listed = host.call("session.list", json!({ "includeBlank": true })).await;
        subjects.iter().flat_map(|subject| &subject.forked).for_each(|fork| has(listed.to_string(), fork));
        for id in listed["sessions"].as_array().unwrap().iter().map(|it| it["sessionId"].as_str().unwrap()) {
            if !forks.contains(&id.to_owned()) && subjects.iter().all(|subject| subject.session.id != id) {
                forks.push(id.to_owned());
                assert_whole(&host.session(id)).await;
                assert_goes_on(&host.session(id)).await;
            }
        }
        assert_eq!(model.violations(), [""; 0]);
    }
    hits
}

#[tokio::test]
async fn kills_at_seeded_moments_lose_nothing_and_leave_nothing_running() {
    let kills: usize = std::env::var("GOALPOST_KILLS").map_or(20, |kills| kills.parse().unwrap());
    let folders = (0..kills).step_by(KILLS_PER_FOLDER);
    let runs = stream::iter(folders).map(|first| kill_repeatedly(first, KILLS_PER_FOLDER.min(kills - first)));
    let mut counts: BTreeMap<Amid, [usize; 2]> = BTreeMap::new();
    for (amid, was_held) in runs.buffer_unordered(HOSTS_AT_ONCE).concat().await {
        counts.entry(amid).or_default()[usize::from(!was_held)] += 1;
    }
    println!("{kills} kills cut short [held, by chance]: {counts:?}");
    assert!(counts.keys().eq(&Amid::ALL), "every kind of work must be hit");
}
