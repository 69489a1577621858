use goalpost_e2e::*;

#[tokio::test]
async fn the_command_takes_a_goal_through_its_states() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    for (input, succeeds, says, phase) in [
        ("/goal clear", true, "no goal to clear", None),
        ("/goal pause", false, "No goal is currently set.", None),
        ("/goal edit other", false, "No goal is currently set.", None),
        ("/goal --rounds 3", false, "needs an objective", None),
        ("/goal --rounds 0 x", false, "--rounds must be more than zero", None),
        ("/goal --bogus x", false, "Unknown option --bogus", None),
        ("/goal pause after the tests pass", true, "not armed. No model is connected.", Some("active")),
        ("/goal another", false, "unfinished", Some("active")),
        ("/goal resume", false, "no model", Some("active")),
        ("/goal PAUSE", true, "Goal paused.", Some("paused")),
        ("/goal pause", false, "already paused", Some("paused")),
        ("/goal edit", false, "Nothing to change", Some("paused")),
        ("/goal edit ship", true, "Objective: pause after the tests pass → ship", Some("paused")),
        ("/goal edit --rounds 7", true, "Rounds: 100 → 7", Some("paused")),
        ("/goal status", true, "Commands: /goal resume", Some("paused")),
        ("/goal resume", true, "Goal resumed: ship", Some("active")),
        ("/goal clear", true, "Goal cleared.", None),
    ] {
        assert_eq!(session.try_prompt(input).await.is_ok(), succeeds, "{input}");
        let text = session.log().await.last("command/done")["text"].as_str().unwrap().to_owned();
        assert!(text.contains(says), "{input}: {text}");
        assert_eq!(session.goal().await["phase"].as_str(), phase, "{input}");
    }
    let log = session.log().await;
    assert_eq!(log.last("goal/change"), &json!({ "action": "clear", "goal": null }));
    assert!(log.types().iter().all(|kind| kind.starts_with("command/") || *kind == "goal/change"));
}

#[tokio::test]
async fn the_methods_refuse_an_outdated_reference() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    let created =
        session.call("goal.create", json!({ "objective": " ship ", "rounds": 5, "time": "90m" })).await;
    let goal = &created["goal"];
    let state = ["revision", "objective", "phase", "armed", "rounds"].map(|field| goal[field].clone());
    assert_eq!(json!(state), json!([1, "ship", "active", false, 0]));
    assert_eq!(goal["budget"], json!({ "rounds": 5, "time": "1h30m" }));

    let seen = |revision| json!({ "ref": { "id": goal["id"], "revision": revision } });
    assert_eq!(session.call("goal.pause", seen(1)).await["goal"]["revision"], 2);
    for method in ["goal.create", "goal.edit", "goal.pause", "goal.resume", "goal.clear"] {
        assert_eq!(session.try_call(method, seen(1)).await.unwrap_err().code, "stale-goal", "{method}");
    }
    assert_eq!(session.call("goal.clear", seen(2)).await, json!({ "goal": null }));
    assert_eq!(session.log().await.types(), ["goal/change"; 3]);
}

#[tokio::test]
async fn budgets_default_to_the_configuration() {
    let host = Host::setup().table("[goal]\nrounds = 9\ntokens = 5000").start().await;
    let session = host.new_session().await;
    session.prompt("/goal ship").await;
    assert_eq!(session.goal().await["budget"], json!({ "rounds": 9, "time": "2h", "tokens": 5000 }));
}
