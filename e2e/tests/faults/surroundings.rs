//! A deleted workspace, a stalled client and a defect in a tool.

use std::fs;

use goalpost_e2e::*;
use scripted::Role;

use crate::bystander::Bystander;

/// Makes the calls once for each prompt.
fn calling(calls: Reply) -> impl FnMut(&Seen) -> Reply + Send + 'static {
    move |seen| match seen.messages.last().map(|message| message.role) {
        Some(Role::User) => calls.clone(),
        _ => Reply::text("ok"),
    }
}

#[tokio::test]
async fn a_deleted_workspace_is_named_is_not_made_anew_and_can_come_back() {
    let calls = Reply::call("write", json!({ "path": "a.txt", "content": "a" }))
        .and_call("read", json!({ "path": "a.txt" }))
        .and_call("grep", json!({ "pattern": "a" }))
        .and_call("glob", json!({ "pattern": "*" }))
        .and_call("bash", json!({ "command": "cat a.txt" }));
    let model = ScriptedModel::responding(calling(calls)).await;
    let host = Host::setup().model(&model).file("../other/b.txt", "").start().await;
    let (session, workspace) = (host.new_session().await, host.setup.workspace());
    let other = host.call("session.create", json!({ "workspace": host.setup.home().join("other") })).await;
    let other = host.session(other["sessionId"].as_str().unwrap());
    // It is also the folder that the host runs in.
    fs::remove_dir_all(&workspace).unwrap();

    let gone = format!("the workspace {} is gone", workspace.display());
    let log = session.run("go").await;
    assert_eq!(log.results().iter().filter(|result| result.contains(&gone)).count(), 5, "{log}");
    has(session.try_prompt("/shell ls").await.unwrap_err().message, &gone);
    session.run("/goal --check true ship").await;
    has(session.run("/goal").await.last("goal/check").to_string(), &gone);
    has(host.try_call("session.create", json!({})).await.unwrap_err().message, "cannot open the workspace");
    assert!(!workspace.exists());

    let succeeds = async |session: &Session| {
        let log = session.run("go").await;
        assert!(
            log.all("tool/result").iter().rev().take(5).all(|result| result["isError"] == false),
            "{log}"
        );
        assert_eq!(log.last("checkpoint/end")["files"], 1);
    };
    succeeds(&other).await;
    fs::create_dir(&workspace).unwrap();
    session.prompt("/goal clear").await;
    succeeds(&session).await;
}

#[tokio::test]
async fn a_stalled_client_holds_nobody_up_is_dropped_and_resumes_with_no_gap() {
    let bystander = Bystander::default();
    let model = bystander.model(|_| Reply::text("ok")).await;
    let host = Host::setup().model(&model).probes().start().await;
    let (other, session) = (bystander.begin(&host).await, host.new_session().await);
    let (mut stalled, mut lively) = (host.socket().await, host.socket().await);
    for socket in [&mut stalled, &mut lively] {
        socket.send(json!({ "subscribe": session.id })).await;
    }
    // More than the system's buffers hold.
    let (long, mut seen) = (format!("/echo {}", "x".repeat(1 << 20)), Vec::new());
    for _ in 0..8 {
        session.prompt(&long).await;
        seen.extend(lively.events_through("command/done").await);
    }
    assert_eq!(seen.len(), 16);
    bystander.finish(&other).await;
    until("the client to be dropped", async || host.setup.log().contains("dropped a client")).await;

    let mut resumed = Vec::new();
    while let Some(mut frame) = stalled.next().await {
        resumed.append(frame["events"].as_array_mut().unwrap_or(&mut Vec::new()));
    }
    assert!(resumed.len() < seen.len());
    let mut again = host.socket().await;
    again.send(json!({ "subscribe": session.id, "after": resumed.len() })).await;
    while resumed.len() < seen.len() {
        resumed.extend(again.events_through("command/done").await);
    }
    assert!(resumed == seen);
}

#[tokio::test]
async fn a_panic_in_a_tool_is_its_result_and_the_turn_goes_on() {
    let bystander = Bystander::default();
    let calls = Reply::call("defect", json!({})).and_call("read", json!({ "path": "a.txt" }));
    let model = bystander.model(calling(calls)).await;
    let host = Host::setup().model(&model).probes().file("a.txt", "still read").start().await;
    let other = bystander.begin(&host).await;
    let log = host.new_session().await.run("go").await;
    has(log.results()[0], "a defect of its own");
    has(log.results()[1], "still read");
    has(host.setup.log(), "a probe's defect");
    assert_eq!(log.last("turn/end")["outcome"], "completed");
    bystander.finish(&other).await;
}
