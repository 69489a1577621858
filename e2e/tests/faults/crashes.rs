use std::time::Duration;

use goalpost_e2e::*;

#[tokio::test]
async fn whatever_was_acknowledged_survives_a_kill() {
    let mut host = Host::keyless().await;
    let session = host.new_session().await;
    session.prompt("/goal version 0").await;
    for version in 1..=13 {
        session.prompt(&format!("/goal edit version {version}")).await;
        host.restart().await;
        assert_eq!(session.goal().await["objective"], format!("version {version}"));
    }
}

#[tokio::test]
async fn a_crash_closes_open_work_and_keeps_the_answer_and_the_queue() {
    let replies = [Reply::text("So far").hold(&Gate::new()), Reply::text("ok")];
    let model = ScriptedModel::start(replies).await;
    let mut host = Host::setup().model(&model).probes().start().await;
    let session = host.new_session().await;
    session.prompt("go").await;
    session.prompt("then this").await;
    let forever = json!({ "sessionId": session.id, "content": [{ "type": "text", "text": "/forever" }] });
    let _running = tokio::spawn(host.request("session.prompt").json(&forever).send());
    session.logged("command/run").await;
    until("the answer to be saved", async || host.setup.sql("SELECT 1 FROM partial_answers").await > 0).await;
    host.restart().await;

    let log = session.log().await;
    assert!(log.last("command/done")["text"].as_str().unwrap().starts_with("Interrupted"));
    assert_eq!(log.last("assistant/message")["text"], "So far");
    assert_eq!((log.count("step/end"), log.last("turn/end")), (1, &json!({ "outcome": "interrupted" })));
    assert_eq!((&host.listed().await[0]["running"], model.requests().len()), (&json!(false), 1));

    session.call("queue.release", json!({})).await;
    assert_eq!(model.request(1).await.last_text(), "then this");
}

#[tokio::test]
async fn a_restart_disarms_the_goal_until_it_is_resumed() {
    for clean in [false, true] {
        let model = ScriptedModel::start([Reply::text("hm").hold(&Gate::new()), Reply::text("again")]).await;
        let mut host = Host::with(&model).await;
        let session = host.new_session().await;
        session.prompt("/goal --rounds 2 ship").await;
        model.request(0).await;
        if clean {
            assert!(host.terminate().await.success());
        }
        host.restart().await;
        let goal = session.goal().await;
        assert_eq!(json!([goal["phase"], goal["armed"], goal["hold"]]), json!(["active", false, "restart"]));
        assert!(session.prompt("/goal").await.contains("not armed. The host restarted."));
        assert_eq!(session.log().await.all("turn/end"), [&json!({ "outcome": "interrupted" })]);
        session.run("/goal resume").await;
        assert_eq!(session.goal().await["rounds"], 2);
    }
}

/// `GOALPOST_KILLS` makes the run longer.
#[tokio::test]
async fn kills_at_seeded_moments_lose_nothing_and_leave_a_valid_conversation() {
    let respond = |request: &Seen| match request.index % 4 {
        _ if request.tools.is_empty() => Reply::text("notes"),
        0 => Reply::call("write", json!({ "path": "a.txt", "content": request.index.to_string() })),
        1 => Reply::call("bash", json!({ "command": "cat a.txt" }))
            .and_call("read", json!({ "path": "a.txt" })),
        _ => Reply::deltas(vec!["word "; 20]).paced(Duration::from_millis(1)),
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let mut host = Host::with(&model).await;
    let session = host.new_session().await;
    let mut acknowledged = Vec::new();
    let mut seed = 0x9e37_79b9_u32;
    for kill in 0..std::env::var("GOALPOST_KILLS").map_or(20, |kills| kills.parse().unwrap()) {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let work = async {
            for (step, text) in
                ["/compact", "/shell echo", "say", "/goal edit", "/goal --rounds 2", "say"].iter().enumerate()
            {
                let text = format!("{text} {kill}-{step}.");
                if session.try_prompt(&text).await.is_ok() {
                    acknowledged.push(format!("{kill}-{step}."));
                }
            }
            std::future::pending::<()>().await;
        };
        let _ = tokio::time::timeout(Duration::from_millis((seed >> 24).into()), work).await;
        host.restart().await;

        let log = session.log().await;
        for (start, end) in [
            ("command/run", "command/done"),
            ("turn/start", "turn/end"),
            ("step/start", "step/end"),
            ("tool/call", "tool/result"),
        ] {
            assert_eq!(log.count(start), log.count(end), "{start} after kill {kill}");
        }
        let stored = json!(log.0).to_string();
        assert_eq!(acknowledged.iter().find(|mark| !stored.contains(&format!(" {mark}"))), None);
    }
    session.prompt("/goal clear").await;
    assert_eq!(session.run("last").await.last("turn/end")["outcome"], "completed");
    assert_eq!(model.violations(), [""; 0]);
    assert_eq!(host.setup.sql("SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok'").await, 0);
}
