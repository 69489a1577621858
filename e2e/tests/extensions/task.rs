use goalpost_e2e::*;

use crate::rig::*;

fn task(tool: &str, args: Value) -> Value {
    json!({ "prompt": order(tool, args) })
}

fn write(path: &str) -> Value {
    task("write", json!({ "path": path, "content": "changed" }))
}

async fn child(rig: &Rig) -> Session {
    rig.host
        .session(rig.session.logged("child/start").await.last("child/start")["sessionId"].as_str().unwrap())
}

/// In each round of a goal the parent hands out one task, and `child` answers for the child.
async fn delegating(setup: Setup, child: fn(&Seen) -> Reply) -> Rig {
    let model = ScriptedModel::responding(move |seen| match seen.offers("task") {
        true if seen.last_text().contains("<goal_state>") => {
            Reply::call("task", json!({ "prompt": format!("Part {}", seen.index) })).usage(1, 0)
        }
        true => Reply::text("Done for now.").usage(1, 0),
        false => child(seen),
    });
    Rig::with(setup, model.await).await
}

#[tokio::test]
async fn a_task_starts_fresh_with_fewer_tools_and_only_its_report_comes_back() {
    let setup = Host::setup().file("a.txt", "first\nsecond").file("AGENTS.md", "House rule");
    let rig = Rig::start(setup.table(&server("odd", ODD, ""))).await;
    rig.mcp_says("ready").await;
    rig.session.run("Earlier talk").await;
    assert_eq!(rig.call("task", task("read", json!({ "path": "a.txt" }))).await, "saw: 1\tfirst");
    let first = rig.model.request(2).await;
    assert!(
        first.mentions("House rule") && !first.mentions("Earlier talk") && first.offers("mcp__odd__where")
    );
    assert!(["task", "update_goal", "question"].iter().all(|tool| !first.offers(tool)));
    assert!(!rig.model.request(4).await.mentions("2\tsecond"));
    assert_eq!(child(&rig).await.log().await.last("child/of")["parent"], rig.session.id);
    assert_eq!(rig.host.listed().await.len(), 1);
}

#[tokio::test]
async fn undo_takes_back_what_a_task_changed_even_in_ignored_files() {
    let setup = Host::setup().file(".gitignore", "*.env").file("a.txt", "old").file("b.env", "old");
    let rig = Rig::start(setup).await;
    let command = task("bash", json!({ "command": "printf changed > a.txt" }));
    for (path, args) in [("a.txt", write("a.txt")), ("b.env", write("b.env")), ("a.txt", command)] {
        rig.call("task", args).await;
        assert_eq!(rig.host.setup.read(path), "changed");
        rig.session.prompt("/undo").await;
        assert_eq!(rig.host.setup.read(path), "old");
    }
}

#[tokio::test]
async fn a_task_is_under_its_parent_s_permissions_and_protection() {
    let rig = Rig::start(Host::setup().key("permissions = \"ask\"")).await;
    rig.begin("task", write("a.txt")).await;
    assert_eq!(rig.approve("session").await["action"]["kind"], "write");
    rig.end().await;
    assert_eq!(rig.host.setup.read("a.txt"), "changed");
    rig.session.prompt("/permissions plan").await;
    has(rig.call("task", write("b.txt")).await, "read-only");

    let tamper = |seen: &Seen| match seen.messages.len() {
        1 => Reply::call("write", json!({ "path": "tests/a", "content": "changed" })),
        _ => Reply::text(seen.last_text()),
    };
    let rig = delegating(Host::setup().file("tests/a", "old"), tamper).await;
    has(rig.session.run("/goal --rounds 1 --protect tests/** go").await.results()[0], "protected");
    assert_eq!(rig.host.setup.read("tests/a"), "old");
}

#[tokio::test]
async fn a_cancel_reaches_the_task_s_command() {
    let rig = Rig::start(Host::setup().key(FULL)).await;
    rig.begin("task", task("bash", json!({ "command": "echo $$ > pid; printf up > state; sleep 300" })))
        .await;
    until_written(&rig.host.setup, "state", "up").await;
    rig.session.cancel().await;
    assert_eq!(child(&rig).await.idle().await.last("turn/end")["outcome"], "cancelled");
    until_ended(&rig.host.setup, "pid").await;
}

#[tokio::test]
async fn a_task_spends_the_goal_s_budget() {
    let endless =
        |seen: &Seen| Reply::call("glob", json!({ "pattern": seen.index.to_string() })).usage(400, 0);
    let rig = delegating(Host::setup(), endless).await;
    let log = rig.session.run("/goal --tokens 1000 go").await;
    assert_eq!(
        (&rig.session.goal().await["blocker"]["code"], rig.model.request_count()),
        (&json!("tokens"), 4)
    );
    has(log.results()[0], "did not finish");
}

#[tokio::test]
async fn a_task_s_calls_are_progress_and_its_words_are_not() {
    let talks: fn(&Seen) -> Reply = |seen| Reply::text(format!("Still waiting, {}", seen.index));
    let works: fn(&Seen) -> Reply = |seen| match seen.messages.len() {
        1 => Reply::call("bash", json!({ "command": format!("echo {}", seen.index) })),
        _ => Reply::text("The same report"),
    };
    for (child, ending) in [(talks, "stalled"), (works, "rounds")] {
        let rig = delegating(Host::setup().key(FULL), child).await;
        rig.session.run("/goal --rounds 6 go").await;
        assert_eq!(rig.session.goal().await["blocker"]["code"], ending);
    }
}
