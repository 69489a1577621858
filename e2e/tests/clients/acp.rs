use std::process::Stdio;

use goalpost_e2e::*;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{editor::Editor, *};

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

#[tokio::test]
async fn a_turn_streams_and_another_process_lists_and_replays_it() {
    let gate = Gate::new();
    let todo = Reply::call("todo", json!({ "items": [{ "text": "Count", "status": "active" }] }));
    let last = Reply::text("It says ").hold(&gate).then_text("two.").reasoning("Hm.");
    let model = ScriptedModel::start([todo, edit(), last]).await;
    let setup = project(&model);
    let mut editor = Editor::open(&setup, &[]).await;
    let prompt = editor.begin_prompt("count on").await;
    editor.reads("It says ").await;
    gate.open();
    assert_eq!(editor.ending(prompt).await, "end_turn");
    assert_eq!(editor.text("user_message_chunk"), "");

    let mut later = Editor::start(&setup, &[]).await;
    let listed = later.call("session/list", json!({ "cwd": setup.workspace() })).await.unwrap();
    assert_eq!(
        json!([listed["sessions"][0]["sessionId"], listed["sessions"][0]["title"]]),
        json!([editor.session, "count on"])
    );
    assert_eq!(
        later.call("session/list", json!({ "cwd": setup.home() })).await.unwrap()["sessions"],
        json!([])
    );
    assert_eq!(later.load("gone").await.unwrap_err()["data"]["code"], "unknown-session");
    later.load(&editor.session).await.unwrap();
    assert_eq!(later.text("user_message_chunk"), "count on");
    for editor in [editor, later] {
        assert!(editor.text("agent_message_chunk").starts_with("It says two."));
        assert_eq!(editor.text("agent_thought_chunk"), "Hm.");
        assert_eq!(
            editor.updates("plan")[0]["entries"],
            json!([{ "content": "Count", "priority": "medium", "status": "in_progress" }])
        );
        let (call, done) = (&editor.updates("tool_call")[1], &editor.updates("tool_call_update")[1]);
        assert_eq!(
            json!([call["kind"], call["toolCallId"], "completed"]),
            json!(["edit", done["toolCallId"], done["status"]])
        );
        let path = setup.workspace().join("count.txt");
        assert_eq!(
            done["content"],
            json!([{ "type": "diff", "path": path, "oldText": "one\n", "newText": "two\n" }])
        );
    }
}

#[tokio::test]
async fn text_and_file_links_are_joined_first_and_images_reach_the_model() {
    let model = ScriptedModel::responding(|_| Reply::text("Seen.")).await;
    let host = project(&model).start().await;
    let mut editor = Editor::open(&host.setup, &["--attach"]).await;
    let session = host.session(&editor.session);
    let text = |text: &str| json!({ "type": "text", "text": text });
    let link = json!({ "type": "resource_link", "name": "a b.rs", "uri": "file:///src/a%20b.rs" });
    let file = json!({ "type": "resource", "resource": { "uri": "file:///c.rs", "text": "fn c() {}" } });
    let image = |mime: &str| json!({ "type": "image", "mimeType": mime, "data": PIXEL });
    let mut prompt = async |blocks: Value| {
        editor.call("session/prompt", json!({ "sessionId": session.id, "prompt": blocks })).await
    };

    prompt(json!([link, text("is like"), file, text(".")])).await.unwrap();
    assert_eq!(
        model.request(0).await.last_text(),
        "@/src/a b.rs is like /c.rs.\n\n/c.rs:\n```\nfn c() {}\n```"
    );
    prompt(json!([text("/goal"), image("image/png")])).await.unwrap();
    assert!(model.request(1).await.json().to_string().contains(PIXEL));
    let refused = prompt(json!([image("image/svg+xml")])).await.unwrap_err();
    assert!(refused["message"].as_str().unwrap().contains("image/svg+xml"), "{refused}");
    prompt(json!([text("/goal --rounds 1 fix "), link, text(" now"), file])).await.unwrap();
    assert_eq!(session.goal().await["objective"], "fix /src/a b.rs now /c.rs");
}

#[tokio::test]
async fn a_prompt_that_starts_a_goal_streams_its_rounds_until_it_stops() {
    let model = ScriptedModel::start([edit(), Reply::text("Closer."), claim(), Reply::text("Done.")]).await;
    let setup = project(&model);
    let mut editor = Editor::open(&setup, &[]).await;
    assert_eq!(editor.prompt("/goal --no-judge --check 'grep two count.txt' count").await, "end_turn");
    let said = editor.text("agent_message_chunk");
    let places =
        ["Goal created", "\n\nRound 1", "Closer.", "Round 2", "## Goal complete"].map(|text| said.find(text));
    assert!(places[0].is_some() && places.is_sorted(), "{said}");
    let commands = &editor.updates("available_commands_update")[0]["availableCommands"];
    assert!(
        commands.as_array().unwrap().iter().any(|it| it["name"] == "goal" && it["input"]["hint"].is_string()),
        "{commands}"
    );
}

#[tokio::test]
async fn cancel_pauses_a_goal_even_when_it_overtakes_its_prompt() {
    let model = ScriptedModel::responding(|_| Reply::text("Working").then_keep_alive()).await;
    let host = project(&model).start().await;
    let mut editor = Editor::open(&host.setup, &["--attach"]).await;
    let session = host.session(&editor.session);
    let goal = editor.begin_prompt("/goal tidy up").await;
    editor.reads("Working").await;
    assert_eq!(editor.prompt("/goal status").await, "end_turn");
    editor.cancel().await;
    assert_eq!(
        (editor.ending(goal).await.as_str(), &session.goal().await["phase"]),
        ("cancelled", &json!("paused"))
    );
    for text in ["/goal resume", "hello"] {
        let prompt = editor.begin_prompt(text).await;
        editor.cancel().await;
        assert_eq!(editor.ending(prompt).await, "cancelled");
        assert_eq!(session.idle().await.last("turn/end")["outcome"], "cancelled");
    }
}

#[tokio::test]
async fn a_mode_is_a_permission_level_and_an_approval_is_answered_here_or_elsewhere() {
    for (answer, content) in [(Some("once"), "two\n"), (Some("deny"), "one\n"), (None, "two\n")] {
        let model = ScriptedModel::start([edit(), Reply::text("Over.")]).await;
        let host = project(&model).start().await;
        let mut editor = Editor::start(&host.setup, &["--attach"]).await;
        assert_eq!(editor.create(json!([])).await["modes"]["currentModeId"], "workspace");
        let session = host.session(&editor.session);
        assert!(
            editor
                .call("session/set_mode", json!({ "sessionId": session.id, "modeId": "all" }))
                .await
                .is_err()
        );
        editor.call("session/set_mode", json!({ "sessionId": session.id, "modeId": "ask" })).await.unwrap();
        let prompt = editor.begin_prompt("count on").await;
        let asked = editor.hears("permission").await;
        assert_eq!(asked["toolCall"]["toolCallId"], editor.updates("tool_call")[0]["toolCallId"]);
        assert_eq!(asked["toolCall"]["content"][1]["newText"], "two\n");
        if let Some(option) = answer {
            editor.choose(option).await;
        } else {
            let request =
                &session.call("session.get", json!({})).await["state"]["asking"]["approvals"][0]["seq"];
            session.call("approval.answer", json!({ "request": request, "decision": "once" })).await;
            editor.hears("withdrawn").await;
        }
        assert_eq!(
            (editor.ending(prompt).await.as_str(), host.setup.read("count.txt").as_str()),
            ("end_turn", content)
        );
        assert_eq!(editor.updates("current_mode_update")[0]["currentModeId"], "ask");
    }
}

#[tokio::test]
async fn a_question_ends_the_prompt_and_the_next_one_answers_it() {
    let question = Reply::call("question", json!({ "question": "Which port?", "options": ["80", "443"] }));
    let model = ScriptedModel::start([question, Reply::text("8080 it is.")]).await;
    let setup = project(&model);
    let mut editor = Editor::open(&setup, &[]).await;
    assert_eq!(editor.prompt("serve it").await, "end_turn");
    assert!(editor.text("agent_message_chunk").starts_with("Which port?\n\n- 80\n- 443"));
    let blocks = json!([{ "type": "text", "text": "this" }, { "type": "image", "mimeType": "image/png", "data": PIXEL }]);
    let refused =
        editor.call("session/prompt", json!({ "sessionId": editor.session, "prompt": blocks })).await;
    assert!(refused.unwrap_err()["message"].as_str().unwrap().contains("cannot hold an image"));
    assert_eq!(editor.prompt("8080").await, "end_turn");
    assert!(
        model.request(1).await.last_text().contains("8080")
            && editor.text("agent_message_chunk").ends_with("8080 it is.")
    );
}

#[tokio::test]
async fn a_turn_that_ends_badly_says_how() {
    let model =
        ScriptedModel::start([Reply::status(401, "bad key"), Reply::text("Long").at_output_limit()]).await;
    let setup = project(&model);
    let mut editor = Editor::open(&setup, &[]).await;
    assert_eq!([editor.prompt("one").await, editor.prompt("two").await], ["internal", "max_tokens"]);
    editor.reads("bad key").await;
}

#[tokio::test]
async fn a_session_that_another_process_owns_is_read_and_says_where_it_is_open() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("Mine.").hold(&gate)]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.prompt("go").await;
    let mut editor = Editor::start(&host.setup, &[]).await;
    editor.load(&session.id).await.unwrap();
    editor.reads(&format!("goalpost serve\\` (process {})", host.pid())).await;
    assert_eq!(editor.prompt("me too").await, "session-busy");
    gate.open();
    editor.reads("Mine.").await;
}

#[tokio::test]
async fn stdout_holds_only_protocol_and_closing_stdin_stops_the_work() {
    let model = ScriptedModel::responding(|_| Reply::text("Working").then_keep_alive()).await;
    let setup = project(&model).probes();
    let piped = Stdio::piped;
    let mut agent =
        setup.command().arg("acp").stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap();
    let (mut stdin, mut stdout) =
        (agent.stdin.take().unwrap(), BufReader::new(agent.stdout.take().unwrap()).lines());
    let mut exchange = async |method: &str, params: Value, awaited: &str| {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        stdin.write_all(b"\xff\n").await.unwrap();
        stdin.write_all(format!("not JSON\r\n\n{request}\r\n").as_bytes()).await.unwrap();
        loop {
            let line = stdout.next_line().await.unwrap().expect("the agent goes on");
            let message: Value = serde_json::from_str(&line).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            if line.contains(awaited) {
                return message;
            }
        }
    };
    exchange("initialize", json!({ "protocolVersion": 1 }), "agentInfo").await;
    exchange("no/such", json!({}), "-32601").await;
    let created =
        exchange("session/new", json!({ "cwd": setup.workspace(), "mcpServers": [] }), "modes").await;
    for (text, awaited) in [("/defect", "a defect of its own"), ("/goal tidy up", "Working")] {
        let prompt = json!({ "sessionId": created["result"]["sessionId"], "prompt": [{ "type": "text", "text": text }] });
        exchange("session/prompt", prompt, awaited).await;
    }
    drop(stdin);
    let output = agent.wait_with_output().await.unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("a probe's defect"));
    assert_eq!(setup.sql("SELECT 1 FROM events WHERE body ->> 'type' = 'turn/end'").await, 1);
}

#[tokio::test]
async fn a_prompt_with_half_of_a_surrogate_pair_is_refused_under_its_own_id() {
    let setup = Host::setup();
    let mut agent = setup.command().arg("acp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut stdout) =
        (agent.stdin.take().unwrap(), BufReader::new(agent.stdout.take().unwrap()).lines());
    let mut exchange = async |id: u64, method: &str, params: &str| {
        let request = format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{params},"id":{id}}}"#);
        stdin.write_all((request + "\n").as_bytes()).await.unwrap();
        let answer: Value = serde_json::from_str(&stdout.next_line().await.unwrap().unwrap()).unwrap();
        assert_eq!(answer["id"], id, "{answer}");
        answer
    };
    exchange(1, "initialize", r#"{"protocolVersion":1}"#).await;
    for (id, half) in [(2, r"\ud83d"), (3, r"\ude00")] {
        let params = format!(r#"{{"sessionId":"s","prompt":[{{"type":"text","text":"cut {half}"}}]}}"#);
        let error = exchange(id, "session/prompt", &params).await["error"].take();
        assert!(error["message"].as_str().unwrap().contains("half of a surrogate pair"), "{error}");
    }
    assert_eq!(exchange(4, "session/list", "{}").await["result"]["sessions"], json!([]));
}

#[tokio::test]
async fn the_editors_mcp_servers_serve_the_session_and_ask_first() {
    let model =
        ScriptedModel::start([Reply::call("mcp__all__get-env", json!({})), Reply::text("Over.")]).await;
    let setup = project(&model);
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/node/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
    );
    let mut editor = Editor::start(&setup, &[]).await;
    editor.create(json!([
        { "type": "sse", "name": "old", "url": model.base_url(), "headers": [] },
        { "name": "all", "command": "node", "args": [script], "env": [{ "name": "GREETING", "value": "from the editor" }] },
    ])).await;
    editor.reads("An MCP server was left out").await;
    until("the server", async || {
        editor.prompt("/mcp").await == "end_turn"
            && editor.text("agent_message_chunk").contains("all (client): ready")
    })
    .await;
    let prompt = editor.begin_prompt("go").await;
    assert_eq!(editor.hears("permission").await["toolCall"]["title"], "Use get-env of all with {}");
    editor.choose("once").await;
    assert_eq!(editor.ending(prompt).await, "end_turn");
    assert!(model.request(1).await.last_text().contains("from the editor"));
}

#[tokio::test]
async fn a_team_command_that_is_queued_stays_open_and_a_cancel_takes_it_back() {
    let model = ScriptedModel::responding(|_| Reply::text("Working").then_keep_alive()).await;
    let host = project(&model).file(".goalpost/commands/fix.md", "Fix it").start().await;
    let mut editor = Editor::open(&host.setup, &["--attach"]).await;
    let first = editor.begin_prompt("go").await;
    editor.reads("Working").await;
    let second = editor.begin_prompt("/fix").await;
    editor.reads("Done.").await;
    editor.cancel().await;
    assert_eq!([editor.ending(first).await, editor.ending(second).await], ["cancelled", "cancelled"]);
    let log = host.session(&editor.session).idle().await;
    assert_eq!((log.count("queue/remove"), log.count("turn/start")), (1, 1));
}

#[tokio::test]
async fn the_editors_mcp_servers_come_back_after_the_host_restarts() {
    let mut host = Host::setup().start().await;
    let mut editor = Editor::start(&host.setup, &["--attach"]).await;
    editor.create(json!([{ "name": "own", "command": "true", "args": [], "env": [] }])).await;
    host.restart().await;
    let session = host.session(&editor.session);
    until("the server", async || session.prompt("/mcp").await.contains("own (client)")).await;
}

#[tokio::test]
async fn the_size_of_the_context_follows_the_model() {
    let model = ScriptedModel::responding(|_| Reply::text("ok").usage(10, 1)).await;
    let setup = Host::setup().model(&model).table("models.big.context_tokens = 90000");
    let mut editor = Editor::open(&setup, &[]).await;
    editor.prompt("/model scripted/big").await;
    editor.prompt("hello").await;
    assert_eq!(editor.updates("usage_update")[0]["size"], 90000);
}
