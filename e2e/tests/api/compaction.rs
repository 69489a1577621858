use goalpost_e2e::*;

fn is_compaction(request: &Seen) -> bool {
    request.tools.is_empty()
}

/// Answers at length, and writes short notes when asked for them.
async fn talkative() -> ScriptedModel {
    ScriptedModel::responding(|request| match is_compaction(request) {
        true => Reply::text("THE NOTES"),
        false => Reply::text(format!("answer {} {}", request.index, "word ".repeat(2000))),
    })
    .await
}

#[tokio::test]
async fn the_command_replaces_older_messages_with_notes_for_good() {
    let model = talkative().await;
    let mut host = Host::with(&model).await;
    let session = host.new_session().await;
    assert!(session.try_prompt("/compact").await.unwrap_err().message.contains("nothing to compact"));
    session.run("first question").await;
    assert_eq!(session.prompt("/compact the paths").await, "Compacted.");
    let asked = model.request(1).await;
    assert!(asked.mentions("first question") && asked.mentions("Dwell on: the paths"));
    host.restart().await;
    session.run("second question").await;
    let next = model.request(2).await;
    assert!(
        next.mentions("THE NOTES") && !next.mentions("answer 0") && next.last_text() == "second question"
    );
}

#[tokio::test]
async fn a_nearly_full_context_is_compacted_before_the_request() {
    let model = talkative().await;
    let host = Host::setup().model(&model).table("models.model.context_tokens = 12000").start().await;
    let session = host.new_session().await;
    for turn in 0..10 {
        session.run(&format!("question {turn}")).await;
        assert_eq!(model.requests().pop().unwrap().last_text(), format!("question {turn}"));
    }
    assert!((1..5).contains(&session.log().await.count("compaction/end")));
    assert!(model.requests().iter().all(|request| request.body.len() < 12_000 * 4));
}

#[tokio::test]
async fn an_overflow_compacts_and_is_retried_once() {
    let overflow = Reply::overflow;
    let replies =
        [Reply::text("long ".repeat(9000)), overflow(), overflow(), Reply::text("THE NOTES"), overflow()];
    let model = ScriptedModel::start(replies).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("first").await;
    let log = session.run("second").await;
    let requests = model.requests();
    assert!(is_compaction(&requests[3]) && requests[3].body.len() < requests[2].body.len() * 2 / 3);
    assert!(requests[4].mentions("THE NOTES") && requests[4].last_text() == "second");
    assert_eq!((requests.len(), &log.last("turn/end")["outcome"]), (5, &json!("failed")));
}

#[tokio::test]
async fn a_goal_set_during_a_turn_survives_compaction_verbatim() {
    let gate = Gate::new();
    let work = || Reply::text("x".repeat(9000)).and_call("teleport", json!({}));
    let replies = [
        work().hold(&gate),
        work(),
        Reply::overflow(),
        Reply::text("notes"),
        Reply::text("ok").hold(&Gate::new()),
    ];
    let model = ScriptedModel::start(replies).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("do A").await;
    model.request(0).await;
    session.prompt("/goal do B,\n  exactly so").await;
    gate.open();
    let after = model.request(4).await;
    assert!(
        after.mentions("do A")
            && after.last_text().contains("<objective>\ndo B,\n  exactly so\n</objective>")
    );
}

#[tokio::test]
async fn the_command_waits_for_no_turn_and_no_turn_starts_under_it() {
    let (turn, notes) = (Gate::new(), Gate::new());
    let model = ScriptedModel::start([
        Reply::text("a").hold(&turn),
        Reply::text("notes").hold(&notes),
        Reply::text("b"),
    ])
    .await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("first").await;
    assert!(session.try_prompt("/compact").await.unwrap_err().message.contains("busy"));
    turn.open();
    session.idle().await;
    tokio::join!(session.prompt("/compact"), async {
        model.request(1).await;
        session.prompt("second").await;
        assert_eq!(session.log().await.count("turn/start"), 1);
        notes.open();
    });
    assert!(model.request(2).await.mentions("notes"));
}
