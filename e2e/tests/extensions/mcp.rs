use std::{fs, process::Stdio};

use goalpost_e2e::*;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::rig::*;

async fn ready(setup: Setup) -> Rig {
    let rig = Rig::start(setup).await;
    rig.mcp_says("ready").await;
    rig
}

fn shell_server(name: &str, line: &str) -> String {
    format!("[mcp.{name}]\ncommand = \"bash\"\nargs = [\"-c\", {line:?}]\ncwd = \"${{workspaceFolder}}\"")
}

#[tokio::test]
async fn the_reference_server_works_over_stdio_and_gets_no_key() {
    let setup =
        Host::setup().env("OPENAI_API_KEY", "fake-key").env("GOALPOST_TOKEN", "fake-token-0123456789");
    let table = server("all", EVERYTHING, "env = { GREETING = \"${WORD} ${UNSET:-there}\" }");
    let rig = ready(setup.env("WORD", "hello").key(FULL).table(&table)).await;
    has(rig.call("mcp__all__get-sum", json!({ "a": 2, "b": 3 })).await, "is 5");
    let environment = rig.call("mcp__all__get-env", json!({})).await;
    has(&environment, "hello there");
    lacks(&environment, "fake-");
    rig.call("mcp__all__get-tiny-image", json!({})).await;
    assert_eq!(rig.session.log().await.last("tool/result")["content"][1]["mediaType"], "image/png");
    rig.call("mcp__all__get-sum", json!({ "a": "two" })).await;
    assert_eq!(rig.session.log().await.last("tool/result")["isError"], true);
    assert_eq!(rig.model.violations(), Vec::<String>::new());
}

#[tokio::test]
async fn a_client_s_http_server_serves_its_session_alone_and_its_secrets_are_kept_nowhere() {
    let mut node = Command::new("node");
    node.args(["--import", &script("on-loopback.mjs"), &script(EVERYTHING), "streamableHttp"]);
    let mut node = node.stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(node.stdout.take().unwrap()).lines();
    let url = loop {
        if let Some(port) = lines.next_line().await.unwrap().unwrap().strip_prefix("port ") {
            break format!("http://127.0.0.1:{port}/mcp?key=fake-secret-1");
        }
    };
    let rig = Rig::start(Host::setup().key(FULL)).await;
    let servers = json!([
        { "name": "web", "url": url, "headers": { "Authorization": "Bearer fake-secret-2" } },
        { "name": "loud", "command": "bash", "args": ["-c", "echo bad key $KEY >&2; exit 4"], "env": { "KEY": "fake-secret-3" } },
    ]);
    rig.session.call("mcp.add", json!({ "servers": servers })).await;
    rig.mcp_says("web (client): ready").await;
    rig.mcp_says("loud (client): failed: it ended (exit code 4). It last wrote:\nbad key [hidden]").await;
    has(rig.call("mcp__web__echo", json!({ "message": "héllo" })).await, "héllo");
    has(rig.host.new_session().await.prompt("/mcp").await, "no MCP servers");

    node.kill().await.unwrap();
    has(rig.call("mcp__web__echo", json!({ "message": "again" })).await, "Connection refused");
    rig.mcp_says("web (client): stopped").await;
    lacks(rig.host.setup.log(), "fake-secret");
    for file in fs::read_dir(rig.host.setup.data_dir()).unwrap().flatten() {
        lacks(String::from_utf8_lossy(&fs::read(file.path()).unwrap_or_default()), "fake-secret");
    }
    for server in [json!({ "name": "a" }), json!({ "name": "a", "url": "ftp://fake-secret" })] {
        let refusal = rig.session.try_call("mcp.add", json!({ "servers": [server] })).await.unwrap_err();
        assert!(refusal.code == "bad-request" && refusal.message.contains("`url`"), "{refusal:?}");
    }
}

#[tokio::test]
async fn a_tool_asks_whatever_its_server_says_of_it_and_is_refused_under_plan() {
    let rig = ready(Host::setup().table(&server("odd", ODD, ""))).await;
    rig.begin("mcp__odd__where", json!({ "a": 1 })).await;
    let action = json!({ "kind": "mcp", "server": "odd", "tool": "where", "arguments": "{\n  \"a\": 1\n}" });
    assert_eq!(rig.approve("deny").await["action"], action);
    has(rig.end().await, "Denied");
    rig.begin("mcp__odd__where", json!({})).await;
    rig.approve("session").await;
    rig.end().await;
    // Not in the workspace, whose files a program may load unasked.
    has(rig.call("mcp__odd__where", json!({})).await, "goalpost/mcp");
    rig.begin("mcp__odd__grow", json!({})).await;
    rig.approve("once").await;
    rig.end().await;
    rig.session.prompt("/permissions plan").await;
    has(rig.call("mcp__odd__where", json!({})).await, "read-only");
}

#[tokio::test]
async fn a_server_may_flood_die_hang_or_change_its_tools() {
    let tables =
        server("odd", ODD, "") + &server("brief", ODD, "call_timeout = \"50ms\"\ntools = [\"hang\"]\n");
    let rig = ready(Host::setup().key(FULL).table(&tables)).await;
    rig.mcp_says("brief (configuration): ready, 1 tool\nodd (configuration): ready").await;
    let flood = rig.call("mcp__odd__flood", json!({})).await;
    assert!(flood.len() < 33_000 && !flood.contains('\x1b'), "{} bytes", flood.len());

    has(rig.call("mcp__odd__die", json!({})).await, "stopped during the call");
    rig.mcp_says("stopped until its next call: it ended (exit code 3)").await;
    let file = json!({ "file": rig.host.setup.workspace().join("state") });
    rig.begin("mcp__odd__hang", file.clone()).await;
    until_written(&rig.host.setup, "state", "called").await;
    rig.session.cancel().await;
    until_written(&rig.host.setup, "state", "cancelled").await;
    has(rig.call("mcp__brief__hang", file).await, "no answer came within 50ms");
    let tools: Vec<_> = rig.model.requests().into_iter().map(|request| request.tools).collect();
    assert!(tools.iter().all(|offered| *offered == tools[0]));

    rig.call("mcp__odd__grow", json!({})).await;
    rig.mcp_says("6 tools").await;
    assert_eq!(rig.call("mcp__odd__grown", json!({})).await, "new");
    has(rig.session.prompt("/mcp restart odd").await, "odd (configuration)");
    rig.mcp_says("5 tools").await;
}

#[tokio::test]
async fn broken_servers_stall_nothing_and_none_outlives_a_killed_host() {
    let deaf = "echo $$ > deaf; setsid sleep 300 & echo $! > escaped; trap '' TERM HUP; printf up > state; exec sleep 300";
    let tables = [
        shell_server("deaf", deaf),
        "[mcp.missing]\ncommand = \"no-such-program\"".into(),
        "[mcp.unset]\ncommand = \"${NO_SUCH_VARIABLE}\"".into(),
    ];
    let mut rig = Rig::start(Host::setup().table(&tables.join("\n"))).await;
    rig.session.prompt("/goal").await;
    assert!(!rig.host.setup.workspace().join("deaf").exists());
    assert_eq!(rig.session.run("hi").await.last("turn/end")["outcome"], "completed");
    let states = rig.mcp_says("missing (configuration): failed: it could not run: no-such-program").await;
    has(&states, "deaf (configuration): starting");
    has(&states, "NO_SUCH_VARIABLE is not set");
    until_written(&rig.host.setup, "state", "up").await;
    rig.host.kill().await;
    until_ended(&rig.host.setup, "deaf").await;
    until_ended(&rig.host.setup, "escaped").await;
}

#[tokio::test]
async fn the_request_prefix_depends_on_neither_the_date_nor_the_order_of_starting() {
    // These zones are a day apart.
    let prefix = async |zone: &str, order: [&str; 2]| {
        let gated = |name| server(name, ODD, &format!("env.GATE = \"${{workspaceFolder}}/{name}\"\n"));
        let setup = Host::setup().env("TZ", zone).table(&order.map(gated).concat()).file(order[0], "");
        let rig = Rig::start(setup).await;
        rig.mcp_says(&format!("{} (configuration): ready", order[0])).await;
        rig.host.setup.write(order[1], "");
        rig.mcp_says(&format!("{} (configuration): ready", order[1])).await;
        let request = rig.next_request("hi").await;
        assert!(request.offers("mcp__a__where") && request.offers("mcp__b__where"));
        request.body.replace(rig.host.setup.workspace().to_str().unwrap(), "")
    };
    let (one, other) = tokio::join!(prefix("AAA+12", ["a", "b"]), prefix("AAA-12", ["b", "a"]));
    assert_eq!(one, other);
}

#[tokio::test]
async fn a_first_turn_has_the_tools_of_a_server_that_starts_promptly() {
    let rig = Rig::start(Host::setup().table(&server("odd", ODD, ""))).await;
    assert!(rig.next_request("hi").await.offers("mcp__odd__where"));
}

#[tokio::test]
async fn a_client_s_server_ends_with_its_session() {
    let rig = Rig::start(Host::setup()).await;
    let line = format!("echo $$ > pid; exec node {}", script(ODD));
    let servers = json!([{ "name": "own", "command": "bash", "args": ["-c", line] }]);
    rig.session.call("mcp.add", json!({ "servers": servers })).await;
    rig.mcp_says("own (client): ready").await;
    rig.session.call("session.delete", json!({})).await;
    until_ended(&rig.host.setup, "pid").await;
}
