//! Records a small database of today's format for `e2e/formats`, with what the host says of it.
//!
//! `record-format N.db` runs `GOALPOST_BINARY`. It writes that file, and `N.jsonl`: `[method, body, value]` a line.

use std::{collections::BTreeSet, env, fs, path::PathBuf};

use goalpost_e2e::*;
use scripted::Role;

/// Where the host believes that it runs, so that no path of this machine is stored.
const HOME: &str = "/home/example";
const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const PROJECT: &str = "/shell git config --global user.name Example; git config --global user.email a@example.com; \
    echo ignored > .gitignore; echo 0 > ignored; echo 0 > test.txt; git init -q; git add .; git commit -qm first";

fn respond(seen: &Seen) -> Reply {
    let write = |path| Reply::call("write", json!({ "path": path, "content": "1\n" }));
    let prompt = seen.messages.last().filter(|message| message.role == Role::User);
    match prompt.and_then(|prompt| prompt.text.lines().next()).unwrap_or_default() {
        _ if seen.offers("verdict") => {
            Reply::call("verdict", json!({ "met": true, "reason": "It is there." }))
        }
        "Look at this" if seen.index == 0 => Reply::text("Half").cut_off(),
        "Write" => write("notes 笔记.txt").and_call("write", json!({ "path": "ignored", "content": "1\n" })),
        "Plan" => Reply::call("todo", json!({ "items": [{ "text": "Plan", "status": "done" }] }))
            .and_call("task", json!({ "prompt": "Report" }))
            .reasoning("First a list."),
        "Question" => Reply::call("question", json!({ "question": "Which?", "options": ["This", "That"] })),
        "Fail" => Reply::status(401, "The key is wrong."),
        "Wait" => Reply::text("So far").hold(&Gate::new()),
        "<goal_state>" if !seen.mentions("echo 1") => {
            Reply::call("bash", json!({ "command": "echo 1 > test.txt" }))
        }
        "<goal_state>" => Reply::call("update_goal", json!({ "status": "complete", "reason": "Done." })),
        _ => Reply::text("The scheduler works. 调度器正常。"),
    }
}

/// Sends a prompt that makes the model ask, and returns the request's `seq`.
async fn asked(session: &Session, prompt: &str, kind: &str) -> Value {
    session.prompt(prompt).await;
    let open = async || session.state().await["asking"][kind][0].get("seq").cloned().ok_or("nothing is open");
    eventually(kind, open).await
}

async fn opened(host: &Host, session: &Session, command: &str) -> Session {
    host.session(session.try_prompt(command).await.unwrap()["command"]["open"].as_str().unwrap())
}

/// Leaves one session in mid-answer, as a crash does.
async fn play(host: &mut Host) {
    let talk = host.new_session().await;
    talk.prompt(PROJECT).await;
    let content = json!([{ "type": "text", "text": "Look at this" }, { "type": "image", "mediaType": "image/png", "data": PIXEL }]);
    talk.call("session.prompt", json!({ "content": content, "requestId": "first" })).await;
    talk.idle().await;
    for prompt in ["Write", "/undo", "/redo", "/undo", "Plan", "Fail", "/effort high", "/permissions ask"] {
        talk.run(prompt).await;
    }
    for (prompt, kind, method, mut answer) in [
        ("Question", "questions", "question.answer", json!({ "answer": "That" })),
        ("Write", "approvals", "approval.answer", json!({ "decision": "session" })),
    ] {
        asked(&talk, prompt, kind).await;
        talk.cancel().await;
        answer["request"] = asked(&talk, prompt, kind).await;
        talk.call(method, answer).await;
        talk.idle().await;
    }
    talk.run("/rules revoke 1").await;
    let fork = opened(host, &talk, "/fork").await;
    for prompt in ["/compact", "Say more"] {
        talk.run(prompt).await;
    }
    fork.call("session.rename", json!({ "title": "A fork 分支" })).await;
    fork.call("session.archive", json!({ "archived": true })).await;

    let worktree = opened(host, &talk, "/worktree side").await;
    for prompt in ["Write", "/shell rm notes*; git checkout -qb elsewhere", "Write"] {
        worktree.run(prompt).await;
    }
    let broad = host.call("session.create", json!({ "workspace": HOME })).await;
    for prompt in ["Write", "/goal --rounds 1 --check false Tidy up"] {
        host.session(broad["sessionId"].as_str().unwrap()).run(prompt).await;
    }

    let goal = host.new_session().await;
    goal.run("/goal --check 'test -f test.txt' --protect test.txt --rounds 1 --cost 5 Ship the scheduler")
        .await;
    for prompt in ["/goal accept", "/goal edit --rounds 3", "/goal resume", "Say more"] {
        goal.run(prompt).await;
    }

    let cut = host.new_session().await;
    for prompt in ["Wait", "Never mind", "Wait"] {
        cut.prompt(prompt).await;
    }
    cut.call("queue.remove", json!({ "queued": cut.state().await["queue"][0]["seq"] })).await;
    host.restart().await;
    cut.call("queue.release", json!({})).await;
    let saved = "SELECT 1 FROM partial_answers WHERE request = (SELECT max(seq) FROM events WHERE events.session = partial_answers.session)";
    until("the answer to be saved", async || host.setup.sql(saved).await > 0).await;
}

/// The calls whose values later versions must still give.
async fn questions(host: &Host) -> Vec<(&'static str, Value)> {
    let mut calls = vec![("goal.list", json!({}))];
    calls.extend(["scheduler", "调度"].map(|query| ("session.search", json!({ "query": query }))));
    let mut ids: Vec<Value> = host.listed().await.iter().map(|listed| listed["sessionId"].clone()).collect();
    let mut kinds = BTreeSet::new();
    while let Some(id) = ids.pop() {
        let log = host.session(id.as_str().unwrap()).log().await;
        if log.count("session/fork") == 0 {
            ids.extend(log.all("child/start").iter().map(|child| child["sessionId"].clone()));
        }
        let request = log.iter().rfind(|event| event["type"] == "request/header").unwrap();
        calls.extend([
            ("session.history", json!({ "sessionId": id, "limit": log.len(), "before": log.len() + 1 })),
            ("goal.get", json!({ "sessionId": id })),
            ("request.get", json!({ "sessionId": id, "seq": request["seq"] })),
        ]);
        kinds.extend(log.types().into_iter().map(String::from));
    }
    println!("{} kinds of event: {kinds:?}", kinds.len());
    calls
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let database = PathBuf::from(env::args().nth(1).expect("give the file to write"));
    let model = ScriptedModel::responding(respond).await;
    let mut setup =
        Host::setup().model(&model).table("models.model.usd_per_million = { input = 1, output = 4 }");
    let (home, project) = (setup.home().display().to_string(), format!("{HOME}/project"));
    let mounts = ["--dev-bind", "/", "/", "--tmpfs", "/home", "--bind", &home, HOME, "--die-with-parent"];
    let place = ["--setenv", "HOME", HOME, "--chdir", &project];
    setup.wrapper = ["bwrap"].into_iter().chain(mounts).chain(place).map(Into::into).collect();
    let mut host = setup.start().await;
    play(&mut host).await;

    let mut lines = String::new();
    for (method, body) in questions(&host).await {
        lines += &format!("{}\n", json!([method, body, host.call(method, body.clone()).await]));
    }
    let (code, said) = host.setup.goalpost(&["backup", "copy.db"]).await;
    anyhow::ensure!(code == 0, "{said}");
    fs::write(&database, fs::read(host.setup.workspace().join("copy.db"))?)?;
    Ok(fs::write(database.with_extension("jsonl"), lines)?)
}
