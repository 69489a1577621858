use std::collections::BTreeSet;

use goalpost_e2e::*;
use tokio::process::Command;

use crate::rig::*;

const MANUAL: &str = include_str!("../../../docs/rpc.md");

async fn printed(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

async fn schema(setup: &Setup) -> Value {
    serde_json::from_str(&printed(setup.command().arg("schema")).await).unwrap()
}

#[tokio::test]
async fn the_manual_s_example_runs() {
    let Rig { host, model: _model, .. } = Rig::start(Host::setup()).await;
    let example = MANUAL.split("```bash\n").nth(1).unwrap().split("```").next().unwrap();
    let mut bash = Command::new("bash");
    bash.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", host.setup.home());
    bash.env("GOALPOST_URL", host.url("")).args(["-euo", "pipefail", "-c", example]);
    assert_eq!(printed(&mut bash).await, "saw: Say hello\n");
}

#[tokio::test]
async fn the_manual_s_table_has_exactly_the_host_s_methods() {
    let section = MANUAL.split("\n## ").find(|section| section.starts_with("Methods")).unwrap();
    let cells = section.lines().filter_map(|line| line.split('|').nth(1));
    let listed: BTreeSet<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let schema = schema(&Host::setup()).await;
    let served: BTreeSet<&str> = schema["methods"].as_object().unwrap().keys().map(String::as_str).collect();
    let differences: Vec<_> = listed.symmetric_difference(&served).collect();
    assert!(differences.is_empty(), "docs/rpc.md and the host differ on {differences:?}");
}

#[tokio::test]
async fn real_traffic_fits_the_schema_and_a_wrong_body_does_not() {
    let rig = Rig::start(Host::setup()).await;
    rig.call("task", json!({ "prompt": order("write", json!({ "path": "a", "content": "b" })) })).await;
    rig.session.run("/goal --rounds 1 --check true go").await;
    let mut samples = vec![json!(["/methods/session.prompt/body", { "sessionId": "a", "content": "text" }])];
    for (method, mut body) in [
        ("goal.edit", json!({ "tokens": "2M", "time": "1h", "checks": ["true"] })),
        ("session.prompt", json!({ "content": [{ "type": "text", "text": "/help" }] })),
        ("session.get", json!({})),
        ("session.history", json!({})),
        ("session.changes", json!({})),
        ("command.list", json!({})),
        ("mcp.add", json!({ "servers": [{ "name": "a", "command": "true" }] })),
    ] {
        samples
            .push(json!([format!("/methods/{method}/value"), rig.session.call(method, body.clone()).await]));
        body["sessionId"] = json!(rig.session.id);
        samples.push(json!([format!("/methods/{method}/body"), body]));
    }
    let mut socket = rig.host.socket().await;
    socket.send(json!({ "subscribe": rig.session.id })).await;
    samples.push(json!(["/hostFrame", socket.next_of("events").await]));

    let setup = &rig.host.setup;
    setup.write("samples.json", json!({ "schema": schema(setup).await, "samples": samples }).to_string());
    let mut node = Command::new("node");
    let verdicts =
        printed(node.arg(script("validate.mjs")).arg(setup.workspace().join("samples.json"))).await;
    let (wrong, real) = verdicts.split_once('\n').unwrap();
    has(wrong, "content must be array");
    assert_eq!(real, "valid\n".repeat(samples.len() - 1));
}
