use super::*;

#[tokio::test]
async fn a_turn_with_no_changing_tool_takes_no_snapshot() {
    let (_model, host, session) = start("echo 0 > a").await;
    let log = session.run("hello").await;
    assert_eq!((log.last("turn/start")["turn"].as_u64(), log.count("checkpoint/start")), (Some(1), 0));
    assert_eq!(session.prompt("/diff").await, "No changes to files were recorded.");
    assert!(!host.setup.data_dir().join("checkpoints").exists());
}

#[tokio::test]
async fn changes_are_given_for_a_turn_a_range_a_file_or_the_session() {
    let (model, host, session) = start("echo 0 > a; echo 0 > gone").await;
    session.run("$ echo 1 > a; rm gone").await;
    sh(&host, "echo me > mine");
    session.run("$ echo 2 >> a; echo 2 > b").await;
    session.prompt("$ echo 3 > c # hang").await;
    model.request(5).await;
    let paths = async |body| {
        let changes = session.call("session.changes", body).await;
        changes["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["path"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(paths(json!({})).await, "a b c gone");
    assert_eq!(paths(json!({ "from": 2, "to": 2 })).await, "a b");
    let one = session.call("session.changes", json!({ "to": 2, "path": "a" })).await;
    assert_eq!(one["files"], json!([{ "path": "a", "kind": "modified", "added": 2, "removed": 1 }]));
    assert!(one["patch"].as_str().unwrap().ends_with("-0\n+1\n+2\n"));
    assert!(session.prompt("/diff 1").await.starts_with("2 files changed:\n  M a +1 -1\n  D gone +0 -1\n"));
    assert_eq!(
        session.try_call("session.changes", json!({ "from": 2, "to": 1 })).await.unwrap_err().code,
        "bad-request"
    );

    assert!(refusal(&session, "/undo").await.contains("busy"));
    session.cancel().await;
    session.prompt("/rewind 2").await;
    assert_eq!(paths(json!({})).await, "a gone");
}

#[tokio::test]
async fn sessions_share_a_workspace() {
    let (_model, host, _) = start("").await;
    let edit = async |name: usize| {
        let session = host.new_session().await;
        session.run(&format!("> {name} text")).await.count("checkpoint/end")
    };
    assert_eq!(futures::future::join_all((0..6).map(edit)).await, [1; 6]);
}
