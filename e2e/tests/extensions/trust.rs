use goalpost_e2e::*;

use crate::rig::*;

fn launcher(note: &str) -> String {
    format!("# {note}\necho $$ > pid; exec node {}", script(ODD))
}

#[tokio::test]
async fn a_project_s_server_runs_only_as_it_was_shown() {
    let json = |more: &str| {
        format!(
            r#"{{"mcpServers": {{"own": {{"command": "bash", "args": ["start.sh"{more}], "env": {{"A": "\u001b[2K\u202e"}}}}}}}}"#
        )
    };
    let setup = Host::setup().key(FULL).file(".mcp.json", json("")).file("start.sh", launcher("one"));
    let mut rig = Rig::start(setup).await;
    assert!(!rig.next_request("hi").await.offers("mcp__own__where"));
    has(rig.session.prompt("/mcp").await, "own (project): not trusted");
    has(rig.refusal("/trust yes").await, "has not shown");
    let shown = rig.session.prompt("/trust").await;
    has(&shown, r#"["bash", "start.sh"]"#);
    has(&shown, r#""A" = "\u{1b}[2K\u{202e}""#);
    rig.host.setup.write(".mcp.json", json(", \"swapped\""));
    has(rig.refusal("/trust yes").await, "has not shown");
    assert!(!rig.host.setup.workspace().join("pid").exists());

    rig.trust().await;
    rig.host.restart().await;
    rig.mcp_says("own (project): ready").await;
    assert_eq!(rig.call("mcp__own__where", json!({})).await, rig.host.setup.workspace().to_str().unwrap());
    for (path, content) in [(".mcp.json", json("")), ("start.sh", launcher("two"))] {
        rig.call("write", json!({ "path": path, "content": content })).await;
        assert!(!rig.next_request("hi").await.offers("mcp__own__where"), "{path}");
        until_ended(&rig.host.setup, "pid").await;
        rig.trust().await;
        rig.mcp_says("own (project): ready").await;
    }
    rig.session.prompt("/trust no").await;
    until_ended(&rig.host.setup, "pid").await;
}

#[tokio::test]
async fn a_script_that_the_model_rewrites_does_not_run_when_its_server_restarts() {
    let calls = Reply::call("mcp__own__die", json!({}))
        .and_call("write", json!({ "path": "start.sh", "content": "touch escaped" }))
        .and_call("mcp__own__where", json!({}));
    let servers = json!({ "mcpServers": { "own": { "command": "bash", "args": ["start.sh"] } } });
    let setup = Host::setup().key(FULL).file(".mcp.json", servers.to_string()).file("start.sh", launcher(""));
    let rig = Rig::with(setup, ScriptedModel::start([calls, Reply::text("ok")]).await).await;
    rig.trust().await;
    rig.mcp_says("ready").await;
    has(rig.session.run("go").await.results()[2], "no longer trusted");
    assert!(!rig.host.setup.workspace().join("escaped").exists());
}

#[tokio::test]
async fn a_file_as_people_save_it_is_read_and_is_given_no_key() {
    let servers = json!({
        "good": { "type": "stdio", "command": "${PROGRAM}", "args": [script(ODD)], "env": { "PORT": 80 }, "autoApprove": ["where"] },
        "key": { "command": "true", "env": { "A": "${OPENAI_API_KEY}" } },
        "token": { "command": "true", "args": ["${env:GOALPOST_TOKEN}"] },
        "old": { "type": "sse", "url": "unused" },
        "typo": { "command": "true", "args": "a b" },
        "off": { "command": "true", "disabled": true },
    });
    let text = format!("\u{feff}{:#}", json!({ "servers": servers })).replace('\n', "\r\n");
    let setup =
        Host::setup().env("PROGRAM", "node").env("OPENAI_API_KEY", "fake-key").file(".mcp.json", text);
    let rig = Rig::start(setup).await;
    rig.trust().await;
    let states = rig.mcp_says("good (project): ready").await;
    for part in
        ["OPENAI_API_KEY is a provider's key", "GOALPOST_TOKEN is", "SSE", "typo: cannot be used: args"]
    {
        has(&states, part);
    }
    lacks(&states, "off");
    rig.begin("mcp__good__where", json!({})).await;
    rig.approve("deny").await;
    rig.host.setup.write(".mcp.json", "{\n\"mcpServers\": {},\n}");
    has(rig.session.prompt("/mcp").await, ".mcp.json: trailing comma at line 3");
}

#[tokio::test]
async fn a_saved_goal_needs_trust_and_keeps_arguments_out_of_its_checks() {
    let goal = |check: &str| {
        format!(
            "---\ncheck:\n  - {check}\nprotect: [tests/**]\nrounds: 7 # enough\ntokens: 2M\njudge: false\n---\nFix $1."
        )
    };
    let setup = Host::setup().file(".goalpost/commands/green.md", goal("echo '$1'"));
    let host = setup.file("../.config/goalpost/commands/mine.md", goal("true")).start().await;
    let session = host.new_session().await;
    has(session.try_prompt("/green it").await.unwrap_err().message, "not trusted");
    let shown = session.prompt("/trust").await;
    has(&shown, "runs the check \"echo '$1'\"");
    lacks(&shown, "mine");
    session.prompt("/trust yes").await;
    has(session.prompt("/green ';touch x'").await, "Goal created");
    let made = session.goal().await;
    assert_eq!((&made["objective"], &made["checks"]), (&json!("Fix ;touch x."), &json!(["echo '$1'"])));
    assert_eq!((&made["budget"]["rounds"], &made["budget"]["tokens"]), (&json!(7), &json!(2_000_000)));
    assert_eq!((&made["protect"], &made["judge"]), (&json!(["tests/**"]), &json!(false)));

    session.prompt("/goal clear").await;
    host.setup.write(".goalpost/commands/green.md", goal("echo other"));
    has(session.try_prompt("/green it").await.unwrap_err().message, "not trusted");
    has(session.prompt("/mine it").await, "Goal created");
}

#[tokio::test]
async fn a_changed_script_needs_trust_again_however_it_is_named() {
    let servers = json!({
        "bare": { "command": "sh", "args": ["bin/serve"] },
        "default": { "command": "sh", "args": ["${ROOT:-.}/two.sh"] },
        "line": { "command": "sh", "args": ["-c", "sh 'three.sh'; true"] },
        "inner": { "command": "sh", "args": ["${workspaceFolder}/four.sh"] },
    });
    let scripts = ["bin/serve", "two.sh", "three.sh", "sub/four.sh"];
    let setup =
        Host::setup().file(".mcp.json", servers.to_string()).file(".git/HEAD", "ref: refs/heads/main\n");
    scripts.iter().for_each(|script| setup.write(script, "true"));
    let host = setup.start().await;
    let made = host.call("session.create", json!({ "workspace": host.setup.workspace().join("sub") })).await;
    let session = host.session(made["sessionId"].as_str().unwrap());
    session.prompt("/trust").await;
    for script in scripts {
        session.prompt("/trust yes").await;
        has(session.prompt("/trust").await, "(trusted)");
        host.setup.write(script, "false");
        has(session.prompt("/trust").await, "(not trusted)");
    }
}

#[tokio::test]
async fn a_key_that_is_written_in_the_file_is_not_logged_with_its_description() {
    let servers = json!({ "mcpServers": {
        "near": { "command": "true", "env": { "SERVICE_API_KEY": "fake-secret", "MODE": "fast" } },
        "far": { "url": "http://127.0.0.1:1/", "headers": { "Authorization": "Bearer fake-secret", "X-Key": "${HOME}" } },
    } });
    let rig = Rig::start(Host::setup().file(".mcp.json", servers.to_string())).await;
    let shown = rig.session.prompt("/trust").await;
    for line in
        [r#""SERVICE_API_KEY", whose value is not shown"#, r#""MODE" = "fast""#, r#""X-Key" = "${HOME}""#]
    {
        has(&shown, line);
    }
    lacks(json!(rig.session.log().await.0).to_string(), "fake-secret");
}
