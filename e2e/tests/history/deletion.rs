use super::*;

/// Waits until the files saved in the checkpoints are just these, by their content.
async fn until_saved(host: &Host, expected: &str) {
    let vault = host.setup.data_dir().join("checkpoints");
    let list = "git --git-dir * cat-file --batch-all-objects --batch | grep -a ^saved- | sort | xargs";
    let check =
        async || Some(sh_in(host, &vault, list)).filter(|saved| saved != expected).map_or(Ok(()), Err);
    eventually(expected, check).await;
}

async fn delete(session: &Session) {
    session.call("session.delete", json!({})).await;
}

#[tokio::test]
async fn deleting_a_session_removes_the_files_that_only_its_checkpoints_held() {
    let (_model, host, kept) = start("echo saved-0 > a; echo .env > .gitignore; echo saved-old > .env").await;
    kept.run("$ echo saved-1 > a").await;
    kept.run("~ .env new").await;
    let (fork, gone) = (opened(&host, &kept, "/fork").await, host.new_session().await);
    gone.run("$ echo saved-secret > b").await;
    sh(&host, "rm b");
    until_saved(&host, "saved-0 saved-1 saved-new saved-old saved-secret").await;
    delete(&kept).await;
    delete(&gone).await;
    until_saved(&host, "saved-0 saved-1 saved-new saved-old").await;

    fork.run("$ echo saved-2 > a").await;
    fork.prompt("/rewind 1").await;
    assert_eq!(sh(&host, "cat a .env | xargs"), "saved-0 saved-old");
    delete(&fork).await;
    until_saved(&host, "").await;

    let fresh = host.new_session().await;
    fresh.run("$ rm a").await;
    fresh.prompt("/undo").await;
    assert_eq!(host.setup.read("a"), "saved-0\n");
}

#[tokio::test]
async fn pruning_waits_for_a_running_turn_and_keeps_a_goals_baseline_and_a_rewinds_copy() {
    let (model, host, gone) = start("").await;
    gone.run("$ echo saved-secret > a").await;
    sh(&host, "echo saved-baseline > a");
    host.new_session().await.run("/goal --rounds 1 wait").await;
    sh(&host, "echo saved-0 > a");
    let working = host.new_session().await;
    working.run("$ echo saved-1 > a").await;
    sh(&host, "echo saved-mine > a");
    working.prompt("/undo --force").await;
    let requests = model.request_count();
    working.prompt("$ echo saved-2 > b # hang").await;
    model.request(requests + 1).await;
    delete(&gone).await;
    working.cancel().await;
    until_saved(&host, "saved-0 saved-1 saved-2 saved-baseline saved-mine").await;
}

#[tokio::test]
async fn a_checkpoint_that_a_stop_left_open_does_not_hold_up_pruning() {
    let (model, mut host, gone) = start("").await;
    gone.run("$ echo saved-secret > a").await;
    sh(&host, "echo saved-0 > a");
    let (stopped, requests) = (host.new_session().await, model.request_count());
    stopped.prompt("$ echo saved-1 > a # hang").await;
    model.request(requests + 1).await;
    stopped.cancel().await;
    stopped.logged("checkpoint/end").await;
    host.terminate().await;
    let unsettle = "DELETE FROM events WHERE rowid = (SELECT max(rowid) FROM events) AND body LIKE '%checkpoint/end%' RETURNING seq";
    assert_eq!(host.setup.sql(unsettle).await, 1);
    host.setup.sql("UPDATE sessions SET state = NULL").await;
    host.restart().await;
    stopped.call("session.rename", json!({ "title": "Its state is stored again" })).await;
    delete(&gone).await;
    until_saved(&host, "saved-0 saved-1").await;
}
