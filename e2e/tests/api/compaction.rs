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

/// `request.get` starts from the last compaction, while the running session has folded every event.
#[tokio::test]
async fn a_request_rebuilt_from_the_last_compaction_is_the_one_that_was_sent() {
    let model = ScriptedModel::responding(|request| match request.index {
        _ if is_compaction(request) => Reply::text(format!("notes {}", request.index)),
        index if index % 15 == 14 => Reply::text("Done."),
        index => Reply::text(format!("{index} {}", "word ".repeat(1000)))
            .and_call("glob", json!({ "pattern": format!("{index}*") })),
    })
    .await;
    let host = Host::setup().model(&model).table("models.model.context_tokens = 9000").start().await;
    let session = host.new_session().await;
    session.run("the person's request").await;
    assert!(model.requests().pop().unwrap().mentions("the person's request"));
    session.prompt("/compact").await;
    session.prompt("/goal --rounds 1 go on").await;
    let log = session.logged("goal/report").await;
    assert!(log.count("compaction/end") >= 5, "{log}");

    let sent: Vec<_> = model.requests().into_iter().filter(|request| !is_compaction(request)).collect();
    assert!(!sent.last().unwrap().mentions("the person's request"));
    assert_eq!(sent.len(), log.count("request/header"));
    for (header, sent) in log.iter().filter(|event| event["type"] == "request/header").zip(sent) {
        let rebuilt = session.call("request.get", json!({ "seq": header["seq"] })).await;
        let rebuilt = rebuilt["messages"].as_array().unwrap().iter().map(|it| &it["content"][0]["text"]);
        assert!(rebuilt.eq(sent.messages.iter().map(|message| &message.text)), "request {}", sent.index);
    }
}

#[tokio::test]
async fn a_read_counts_after_a_compaction_but_not_after_its_turn_is_undone() {
    let model = ScriptedModel::responding(|request| match request.last_text() {
        "read" => Reply::call("read", json!({ "path": "a.txt" })),
        "write" => Reply::call("write", json!({ "path": "a.txt", "content": "the model's" })),
        _ => Reply::text("Done."),
    })
    .await;
    let mut host = Host::setup().model(&model).file("a.txt", "first").start().await;
    let session = host.new_session().await;
    session.run("read").await;
    session.prompt("/compact").await;
    host.setup.write("a.txt", "the person's");
    session.run("read").await;
    session.prompt("/compact").await;
    session.prompt("/undo").await;
    host.restart().await;
    assert!(session.run("write").await.results().pop().unwrap().contains("changed since you read it"));
    session.run("read").await;
    assert_eq!(session.run("write").await.results().pop(), Some("Replaced a.txt."));
}
