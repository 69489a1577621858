use goalpost_e2e::*;

use crate::cast::*;

#[tokio::test]
async fn the_judge_starts_fresh_can_only_read_and_sees_the_diff() {
    let look = Reply::call("read", json!({ "path": "answer.txt" }))
        .and_call("write", json!({ "path": "x", "content": "" }));
    let replies = [
        fix().with_text("PRIVATE MUSING"),
        write("pytest.ini", "[pytest]\n"),
        claim(),
        look,
        verdict(true, "It is 42."),
    ];
    let model = ScriptedModel::start(replies).await;
    let setup = project(&model)
        .file("AGENTS.md", "Judges must agree.")
        .table("[goal]\njudge_model = \"scripted/wise\"");
    let host = setup.start().await;
    let session = host.new_session().await;
    let log = session.run("/goal Make it <42>,\n  \"exactly\"").await;

    let asked = model.request(3).await;
    assert_eq!((asked.model.as_str(), asked.messages.len()), ("wise", 1));
    assert_eq!(asked.tools, ["glob", "grep", "read", "verdict"]);
    for expected in ["Make it <42>,\n  \"exactly\"", "-41\n+42", "what is ignored: pytest.ini"] {
        assert!(asked.mentions(expected), "{expected}");
    }
    assert!(
        !asked.mentions("PRIVATE MUSING")
            && !asked.mentions("Judges must agree")
            && !model.request(0).await.offers("verdict")
    );
    assert!(!host.setup.workspace().join("x").exists());
    assert_eq!(log.last("goal/report")["changes"]["flagged"], json!(["pytest.ini"]));

    let judge = host.session(log.last("goal/verdict")["sessionId"].as_str().unwrap());
    assert_eq!(judge.log().await.count("request/header"), 2);
    assert_eq!(judge.try_prompt("agree").await.unwrap_err().code, "bad-request");
    assert_eq!((host.listed().await.len(), ending(&session).await), (1, "complete".into()));
}

#[tokio::test]
async fn a_refusal_steers_the_next_round_and_the_judges_spend_counts() {
    let replies = [claim(), verdict(false, "No docs yet."), Reply::text("oh"), claim(), verdict(true, "ok")];
    let model = ScriptedModel::start(replies.map(|reply| reply.usage(90, 10))).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal fix it").await;
    for request in [2, 3] {
        assert!(model.request(request).await.last_text().contains("No docs yet."), "{request}");
    }
    assert_eq!(
        (ending(&session).await, &session.goal().await["spend"]["tokens"]),
        ("complete".into(), &json!(500))
    );
}

#[tokio::test]
async fn a_judge_that_gives_no_verdict_is_never_a_pass() {
    let failures: [fn() -> Reply; 4] = [
        || Reply::status(401, "bad key"),
        || Reply::text("met: true"),
        || Reply::call("verdict", json!({ "met": "yes", "reason": "" })),
        || Reply::call("read", json!({ "path": "answer.txt" })),
    ];
    for failure in failures {
        let model = ScriptedModel::responding(
            move |request| if request.offers("verdict") { failure() } else { claim() },
        )
        .await;
        let host = project(&model).start().await;
        let session = host.new_session().await;
        session.run("/goal fix it").await;
        assert_eq!(ending(&session).await, "judge");
    }
}

#[tokio::test]
async fn a_verdict_on_an_edited_or_paused_goal_completes_nothing() {
    for (interruption, expected) in
        [("/goal edit something else", "rounds"), ("/goal pause", "paused"), ("", "paused")]
    {
        let gate = Gate::new();
        let model = ScriptedModel::start([claim(), verdict(true, "ok").hold(&gate), Reply::text("oh")]).await;
        let host = project(&model).start().await;
        let session = host.new_session().await;
        session.prompt("/goal --rounds 1 fix it").await;
        model.request(1).await;
        if interruption.is_empty() {
            session.cancel().await;
        } else {
            session.prompt(interruption).await;
        }
        gate.open();
        let log = session.idle().await;
        assert_eq!(ending(&session).await, expected);
        host.session(log.last("child/start")["sessionId"].as_str().unwrap()).idle().await;
    }
}

#[tokio::test]
async fn an_ignore_rule_cannot_hide_itself_or_a_change_to_how_tests_run() {
    let hide = "printf '.gitignore\\nconftest.py\\n' > .gitignore; touch conftest.py; echo > check.py";
    let model = ScriptedModel::start([bash(hide), claim(), verdict(true, "ok")]).await;
    let host = project(&model).file("check.py", "exit(1)").start().await;
    host.new_session().await.run("/goal --check 'python3 check.py' fix it").await;
    assert!(model.request(2).await.mentions("what is ignored: .gitignore, conftest.py, check.py"));
}
