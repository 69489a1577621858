//! Whose change a file is, when a person works while a turn waits for them.

use std::{fs, time::UNIX_EPOCH};

use goalpost_e2e::*;

use crate::agent::*;

#[tokio::test]
async fn what_a_person_changes_during_an_approval_is_not_undone_unasked() {
    let files = ["a", "b", "gone", "old/kept"];
    let agent = Agent::start(files.iter().fold(Host::setup(), |setup, file| setup.file(file, "0\n"))).await;
    let setup = &agent.host.setup;
    let calls = json!([
        ["write", write("draft/new", "1")],
        ["bash", { "command": "rm gone; mv old moved; mv draft final; echo 1 > made" }],
        ["write", write("a", "1")],
        ["bash", outside("true")],
    ]);
    agent.session.prompt(&calls.to_string()).await;
    let request = agent.request().await;
    let asked = agent.session.log().await.iter().next_back().unwrap()["time"].as_u64().unwrap();
    let edit = async || {
        person(setup, "echo me > b; echo me > notes");
        let time = fs::metadata(setup.workspace().join("b")).unwrap().modified().unwrap();
        time.duration_since(UNIX_EPOCH).unwrap().as_millis() > asked.into()
    };
    until("the files' clock to pass the request", edit).await;
    agent.answer(&request, "deny").await;
    agent.end().await.unwrap_err();

    let refusal = agent.session.try_prompt("/undo").await.unwrap_err();
    has(refusal.message, "Changed since:\n  b\n  notes\nAdd --keep");
    agent.session.prompt("/undo --keep").await;
    assert_eq!(person(setup, "grep -r . | sort | xargs"), "a:0 b:me gone:0 notes:me old/kept:0\n");
}

#[tokio::test]
async fn what_a_job_changes_between_calls_is_the_turns_own() {
    let agent = Agent::new().await;
    let job = "echo up; until [ -e ../go ]; do sleep 0.01; done; echo 1 > made; sleep 300";
    let calls = json!([["bash", { "command": job, "background": true }], ["bash", outside("true")]]);
    agent.session.prompt(&calls.to_string()).await;
    let request = agent.request().await;
    agent.host.setup.write("../go", "");
    until("the job's file", async || agent.host.setup.workspace().join("made").exists()).await;
    agent.answer(&request, "deny").await;
    agent.end().await.unwrap_err();
    has(agent.session.prompt("/undo").await, "Removed:\n  made");
}
