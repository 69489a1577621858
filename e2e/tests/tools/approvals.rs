use goalpost_e2e::*;

use crate::agent::*;

#[tokio::test]
async fn a_request_is_self_contained_and_answered_once_from_any_client() {
    let agent = Agent::new().await;
    let request = agent.asking("bash", outside("touch made")).await;
    let log = agent.session.log().await;
    let expected = json!({
        "call": log.iter().find(|event| event["type"] == "tool/call").unwrap()["seq"],
        "action": { "kind": "command", "command": "touch made" },
        "cause": { "kind": "leaves-sandbox" },
        "reason": "it needs to",
        "rule": { "kind": "exact", "command": "touch made", "reach": "outside" },
    });
    assert_eq!(log.last("approval/request"), &expected);
    let deny = json!({ "request": request["seq"], "decision": "deny", "note": "use the vendored copy" });
    agent.session.call("approval.answer", deny.clone()).await;
    has(agent.end().await.unwrap_err(), "use the vendored copy");
    assert_eq!(agent.session.log().await.last("approval/answer"), &deny);
    let late = json!({ "request": request["seq"], "decision": "always" });
    assert_eq!(agent.session.try_call("approval.answer", late).await.unwrap_err().code, "not-found");
    assert_eq!(person(&agent.host.setup, "ls"), "");
    agent.decided("bash", outside("touch made"), "once").await.unwrap();
    agent.decided("bash", outside("touch made"), "deny").await.unwrap_err();
}

#[tokio::test]
async fn a_cancel_or_a_crash_withdraws_a_request_and_runs_nothing() {
    let mut agent = Agent::new().await;
    let cancelled = agent.asking("bash", outside("touch made")).await;
    agent.session.cancel().await;
    assert_eq!(agent.session.log().await.last("approval/withdraw")["request"], cancelled["seq"]);
    let crashed = agent.asking("bash", outside("touch made")).await;
    agent.host.restart().await;
    assert_eq!(agent.state().await["asking"]["approvals"], json!([]));
    for request in [cancelled, crashed] {
        let answer = json!({ "request": request["seq"], "decision": "once" });
        assert_eq!(agent.session.try_call("approval.answer", answer).await.unwrap_err().code, "not-found");
    }
    assert_eq!(person(&agent.host.setup, "ls"), "");
    has(agent.bash("echo on").await.unwrap(), "on");
    assert_eq!(agent.model.violations(), [""; 0]);
}

#[tokio::test]
async fn rules_last_as_long_as_was_said_and_can_be_revoked() {
    let mut agent = Agent::new().await;
    agent.decided("bash", outside("git version"), "session").await.unwrap();
    agent.decided("bash", outside("git check-ref-format a/1"), "always").await.unwrap();
    agent.host.restart().await;
    agent.call("bash", outside("git version --build-options")).await.unwrap();
    let listed = "1. Always: run `git check-ref-format …` outside the sandbox\n2. This session: run `git version …` outside the sandbox";
    assert_eq!(agent.session.prompt("/rules").await, listed);
    agent.session.prompt("/rules revoke 2").await;
    agent.decided("bash", outside("git version"), "session").await.unwrap();
    assert_eq!(person(&agent.host.setup, "ls -A; mkdir ../other"), "");

    let other = agent
        .host
        .call("session.create", json!({ "workspace": agent.host.setup.home().join("other") }))
        .await;
    agent.session = agent.host.session(other["sessionId"].as_str().unwrap());
    agent.decided("bash", outside("git check-ref-format a/1"), "deny").await.unwrap_err();

    agent.session = agent.host.new_session().await;
    agent.call("bash", outside("git check-ref-format a/2")).await.unwrap();
    agent.decided("bash", outside("git version"), "deny").await.unwrap_err();
    let rule = agent.session.call("rule.list", json!({})).await["always"][0].take();
    assert_eq!(agent.session.call("rule.revoke", json!({ "rule": rule })).await["always"], json!([]));
    agent.decided("bash", outside("git check-ref-format a/2"), "deny").await.unwrap_err();
}

#[tokio::test]
async fn a_prefix_is_not_stretched_to_another_command_or_out_of_the_sandbox() {
    let agent = Agent::under("ask").await;
    agent.decided("bash", json!({ "command": "git version" }), "always").await.unwrap();
    agent.bash("git version --build-options").await.unwrap();
    for rest in ["; touch x", " && touch x", " | tee x", " $(touch x)", " > x", "\ntouch x"] {
        agent.decided("bash", json!({ "command": format!("git version{rest}") }), "deny").await.unwrap_err();
    }
    agent.decided("bash", json!({ "command": "A=1 git version" }), "deny").await.unwrap_err();
    agent.decided("bash", outside("git version"), "deny").await.unwrap_err();
}

#[tokio::test]
async fn ask_shows_each_change_and_keeps_what_the_person_does_meanwhile() {
    let agent = Agent::start(Host::setup().file("a", "old\n").args(&["--permissions", "ask"])).await;
    agent.read("a").await.unwrap();
    let request = agent.asking("write", write("a", "new\n")).await;
    has(request["action"]["diff"].as_str().unwrap(), "-old\n+new\n");
    agent.host.setup.write("a", "mine\n");
    agent.answer(&request, "session").await;
    has(agent.end().await.unwrap_err(), "changed while");
    assert_eq!(agent.host.setup.read("a"), "mine\n");
    agent.call("write", write("b", "x")).await.unwrap();
    agent.decided("write", write("../b", "x"), "deny").await.unwrap_err();
    has(agent.decided("bash", json!({ "command": "touch ../b" }), "once").await.unwrap_err(), "Read-only");
}

#[tokio::test]
async fn full_asks_for_nothing() {
    let agent = Agent::under("full").await;
    agent.call("write", write("../a", "x")).await.unwrap();
    agent.call("bash", outside("cp ../a ../b")).await.unwrap();
    assert_eq!(agent.host.setup.read("../b"), "x");
}

#[tokio::test]
async fn a_question_waits_for_its_answer_and_may_be_declined() {
    let agent = Agent::new().await;
    let answer = async |answer: Value| {
        agent.begin("question", json!({ "question": "Which port?", "options": ["80", "8080"] })).await;
        let open = agent.settled().await["asking"]["questions"][0].take();
        assert_eq!((&open["question"], &open["options"]), (&json!("Which port?"), &json!(["80", "8080"])));
        agent.session.call("question.answer", json!({ "request": open["seq"], "answer": answer })).await;
        agent.end().await
    };
    assert_eq!(answer(json!("3000")).await.unwrap(), "The person answered: 3000");
    has(answer(Value::Null).await.unwrap_err(), "No answer");
}

#[tokio::test]
async fn the_to_do_list_is_part_of_the_session() {
    let mut agent = Agent::new().await;
    let items = json!([{ "text": "Read", "status": "done" }, { "text": "Fix", "status": "active" }]);
    assert_eq!(agent.call("todo", json!({ "items": items })).await.unwrap(), "1 of 2 done.");
    agent.call("todo", json!({ "items": [{ "text": " ", "status": "done" }] })).await.unwrap_err();
    agent.host.restart().await;
    assert_eq!(agent.state().await["todos"], items);
}

#[tokio::test]
async fn a_yes_that_comes_after_a_switch_to_plan_changes_nothing() {
    let agent = Agent::new().await;
    for (tool, args) in [("bash", outside("touch made")), ("write", write("made", "x"))] {
        agent.session.prompt("/permissions ask").await;
        let request = agent.asking(tool, args).await;
        agent.session.prompt("/permissions plan").await;
        agent.answer(&request, "once").await;
        has(agent.end().await.unwrap_err(), "read-only");
    }
    assert_eq!(person(&agent.host.setup, "ls"), "");
}

#[tokio::test]
async fn pausing_a_goal_withdraws_its_request() {
    let model = ScriptedModel::start([Reply::call("bash", outside("touch made"))]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("/goal make it").await;
    session.logged("approval/request").await;
    let log = session.run("/goal pause").await;
    assert_eq!(log.count("approval/withdraw"), 1);
    has(log.results()[0], "nothing was done");
}
