//! Large inputs. A small one is made through the product, and its rows are multiplied behind the host's back.

use goalpost_e2e::*;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, sqlite::SqliteConnectOptions};
use tokio::process::Command;

use crate::Driven;

/// The turns that are really run, of each kind. A `/compact` comes before the last fifth of them.
const QUESTIONS_IN_BLOCK: usize = 50;
const WORK_IN_BLOCK: usize = 10;
const CALLS_IN_WORK: usize = 20;
/// What `Work` writes and reads.
pub const NOTES: &str = "notes.txt";
/// What `Rewrite` writes.
pub const TABLE: &str = "table.txt";

pub const MCP_SERVER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/node/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
);
pub const LONG_GOAL: &str =
    "/goal --check 'test -s notes.txt' --protect 'src/**/*[02468]0.rs' --rounds 3 Go on";
pub const EASY_GOAL: &str = "Claim it at once";

/// Words that differ with `seed`.
pub fn kilobyte(seed: usize) -> String {
    (0..170).map(|word| format!("w{:04} ", (seed * 31 + word * 17) % 5000)).collect()
}

/// The last words of the answer to `prompt`, unless one of its tool calls failed.
pub fn ending(prompt: &str) -> String {
    format!("Finished {prompt}.")
}

/// It answers prompts of the form `VERB NUMBER [ANYTHING]`:
///
/// - `Question`: 1 KB of text.
/// - `Change`: writes the prompt into [`NOTES`]. A goal's round does the like.
/// - `Work`: the same, then reads it until it has made 20 calls.
/// - `Print N`: runs a command that prints N bytes.
/// - `Rewrite N`: writes N lines into [`TABLE`], which differ from those of any other prompt.
/// - `Stream N`: N deltas.
/// - `Edit`, `Find N`, `Delegate`, `Skill N`, `Echo N`: one call of `edit`, `glob`, `task`, `skill` or an MCP tool.
///
/// It claims a goal whose objective holds [`EASY_GOAL`], and as a judge believes that.
pub async fn model() -> ScriptedModel {
    ScriptedModel::responding(respond).await.without_recording()
}

fn respond(request: &Seen) -> Reply {
    let calls = request.messages.iter().rev().step_by(2).take_while(|it| it.call_id.is_some()).count();
    let prompt = &request.messages[request.messages.len() - 1 - 2 * calls].text;
    let (verb, rest) = prompt.split_once([' ', '\n']).unwrap_or_default();
    let number = || rest.split(' ').next().unwrap().parse::<usize>().unwrap();
    let write = |path, content: String| Reply::call("write", json!({ "path": path, "content": content }));
    let result = request.last_text();
    let successes =
        ["Created", "Replaced", "Edited", "Finished", "Echo: ", "src/", "of the notes", "of the output"];
    let worked = successes.iter().any(|it| result.contains(it));
    match (verb, calls) {
        _ if request.offers("verdict") => Reply::call("verdict", json!({ "met": true, "reason": "It is." })),
        (_, 1..) if !worked => Reply::text(result),
        ("Change" | "Work", 0) => write(NOTES, notes(prompt)),
        ("<goal_state>", 0) => write(NOTES, notes(&request.index.to_string())),
        ("<goal_state>", 1) if prompt.contains(EASY_GOAL) => {
            Reply::call("update_goal", json!({ "status": "complete", "reason": "Done." }))
        }
        ("<goal_state>", _) => Reply::text("Changed."),
        ("Work", ..CALLS_IN_WORK) => {
            Reply::call("read", json!({ "path": NOTES, "offset": calls, "limit": 1 }))
        }
        ("Print", 0) => {
            let command = format!("seq -f 'line %09.0f of the output' {}", number() / 29);
            Reply::call("bash", json!({ "command": command }))
        }
        ("Rewrite", 0) => {
            write(TABLE, (0..number()).map(|line| format!("row {line} of {prompt}\n")).collect())
        }
        ("Edit", 0) => {
            Reply::call("edit", json!({ "path": TABLE, "old": "row", "new": "row.", "all": true }))
        }
        ("Find", 0) => Reply::call("glob", json!({ "pattern": format!("**/{}.rs", number()) })),
        ("Delegate", 0) => Reply::call("task", json!({ "prompt": format!("Change {rest}") })),
        ("Skill", 0) => Reply::call("skill", json!({ "name": format!("skill-{}", number()) })),
        ("Echo", 0) => Reply::call("mcp__all__echo", json!({ "message": "x".repeat(number()) })),
        ("Stream", _) => Reply::deltas(vec!["word "; number()]).then_text(format!("\n\n{}", ending(prompt))),
        ("<record>", _) => Reply::text(kilobyte(request.index)),
        ("Question", _) => Reply::text(format!("{}\n\n{}", kilobyte(request.index), ending(prompt))),
        _ => Reply::text(ending(prompt)),
    }
}

fn notes(subject: &str) -> String {
    (0..CALLS_IN_WORK).map(|line| format!("line {line} of the notes on {subject}\n")).collect()
}

/// A host for [`model`]. It knows the size of the context, and so compacts.
pub fn setup(model: &ScriptedModel) -> Setup {
    Host::setup().model(model).table("models.model.context_tokens = 200000")
}

/// A session of about this many turns with 1 KB answers. Its last prompt is `Change 0`. Returns its id.
pub async fn turns(host: &mut Host, turns: usize) -> String {
    long_session(host, "Question", QUESTIONS_IN_BLOCK, |_| turns / QUESTIONS_IN_BLOCK).await
}

/// As [`turns`], with at least this many events, from turns that each change a file and make 20 tool calls.
pub async fn events(host: &mut Host, events: usize) -> String {
    host.setup.write(NOTES, notes(&format!("Work {WORK_IN_BLOCK}")));
    long_session(host, "Work", WORK_IN_BLOCK, |in_block| events.div_ceil(in_block)).await
}

/// The host must have no other session. `blocks` is given the number of events in one.
async fn long_session(host: &mut Host, verb: &str, turns: usize, blocks: impl Fn(usize) -> usize) -> String {
    let mut driven = Driven::new(host).await;
    for turn in 1..=turns {
        ask(&mut driven, &format!("{verb} {turn}")).await;
        if turn == turns - turns / 5 {
            driven.session.prompt("/compact").await;
        }
    }
    let events = driven.session.log().await.len();
    let numbers =
        ["call", "keepFrom", "keepRequest", "queued"].map(|field| (field, format!("+ n * {events}")));
    let ids = ["callId", "invocationId"].map(|field| (field, "|| '_' || n".into()));
    let moved = numbers.into_iter().chain(ids).chain([("turn", format!("+ n * {turns}"))]);
    let moved: String =
        moved.map(|(field, by)| format!(", '$.data.{field}', (body ->> '$.data.{field}') {by}")).collect();
    let copy = format!(
        "INSERT INTO events (session, seq, time, body)
         SELECT session, seq + n * {events}, time, json_replace(body{moved}) FROM copies CROSS JOIN originals;
         UPDATE sessions SET state = NULL"
    );
    multiply(host, blocks(events), &copy).await;
    // This folds the log, and stores the state.
    ask(&mut Driven::resume(host, &driven.session.id).await, "Change 0").await;
    driven.session.id
}

/// This many sessions of one turn, titled `Question 0` and so on. The host must have no other. Returns the first.
pub async fn sessions(host: &mut Host, sessions: usize) -> String {
    let mut driven = Driven::new(host).await;
    ask(&mut driven, "Question 0").await;
    copy_session(host, sessions).await;
    driven.session.id
}

/// As [`sessions`], each with a goal that has spent its one round.
pub async fn goals(host: &mut Host, goals: usize) {
    host.new_session().await.run("/goal --rounds 1 Question 0").await;
    copy_session(host, goals).await;
}

async fn copy_session(host: &mut Host, sessions: usize) {
    let copy = "
        INSERT INTO sessions (key, id, workspace, reusable, updated, title, blank, attention, state)
        SELECT key + n, lower(hex(randomblob(16))), workspace, 0, updated - n * 60000, 'Question ' || n, 0,
               attention, json_replace(state, '$.title', 'Question ' || n) FROM copies, sessions;
        INSERT INTO blob_uses (session, blob) SELECT session + n, blob FROM copies, blob_uses;
        INSERT INTO events (session, seq, time, body)
        SELECT session + n, seq, time - n * 60000, replace(body, 'Question 0', 'Question ' || n)
        FROM copies CROSS JOIN originals";
    multiply(host, sessions, copy).await;
}

pub async fn ask(driven: &mut Driven, prompt: &str) {
    let answer = driven.answer(prompt).await;
    assert!(answer.ends_with(&ending(prompt)), "{answer}");
}

/// Runs `copy` while the host is down. It has the events as `originals`, and each `n` from 1 in `copies`.
async fn multiply(host: &mut Host, times: usize, copy: &str) {
    host.terminate().await;
    let script = format!(
        r#"BEGIN;
        CREATE TEMP TABLE originals AS SELECT * FROM events;
        CREATE TEMP TABLE copies AS WITH RECURSIVE counted (n) AS
            (SELECT 0 UNION ALL SELECT n + 1 FROM counted LIMIT {times}) SELECT n FROM counted WHERE n > 0;
        {copy};
        INSERT INTO search (rowid, text)
        SELECT (session << 32) + seq, coalesce(body ->> '$.data.text', body ->> '$.data.content[0].text') AS text
        FROM events WHERE rowid > (SELECT count(*) FROM originals)
            AND (body GLOB '{{"type":"user/message"*' OR body GLOB '{{"type":"assistant/message"*') AND text != '';
        COMMIT"#
    );
    let file = host.setup.database();
    let mut database = SqliteConnectOptions::new().filename(file).connect().await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
    host.restart().await;
}

/// A repository of this many source files, 50 to a folder, as `src/0/0/0.rs`. One in 1,000 holds `needle_N`.
pub async fn workspace(setup: &Setup, files: usize) {
    let filler = "// an ordinary line of a source file\n".repeat(40);
    for file in 0..files {
        let name = if file % 1000 == 0 { "needle" } else { "value" };
        let path = format!("src/{}/{}/{file}.rs", file / 2500, file / 50);
        setup.write(&path, format!("let {name}_{file} = compute();\n{filler}"));
    }
    commit_all(setup).await;
    // Snapshots read again any file that is under three seconds old.
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
}

/// This many skills, and as many commands.
pub fn extensions(setup: &Setup, count: usize) {
    for n in 0..count {
        let text = format!("---\ndescription: Number {n}\n---\nA line of the notes.\n{}", kilobyte(n));
        setup.write(&format!(".goalpost/skills/skill-{n}/SKILL.md"), &text);
        setup.write(&format!(".goalpost/commands/command-{n}.md"), &text);
    }
}

/// Lets the session call [`MCP_SERVER`], and starts it.
pub async fn add_mcp_server(session: &Session) {
    let server = json!({ "name": "all", "command": "node", "args": [MCP_SERVER] });
    session.call("mcp.add", json!({ "servers": [server] })).await;
    session.prompt("/permissions full").await;
    has(session.run("Echo 1").await.results()[0], "Echo: x");
}

/// Makes the workspace a repository.
pub async fn commit_all(setup: &Setup) {
    // With that threshold git writes one pack, and not a file for each object.
    let git = "git -c core.bigFileThreshold=1 -c gc.auto=0 -c maintenance.auto=false \
               -c user.name=bench -c user.email=bench@localhost";
    shell(setup, &format!("git init -q && {git} add . && {git} commit -qm files")).await;
}

pub async fn shell(setup: &Setup, line: &str) {
    let output = Command::new("sh").args(["-c", line]).current_dir(setup.workspace()).output().await.unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}
