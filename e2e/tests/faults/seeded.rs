//! Properties of the running host, tried on seeded histories. Those of pure code are beside that code.

use goalpost_e2e::*;
use shared::transcript::Transcript;

use crate::dice::Dice;

/// Text and parallel calls of all sizes. Now and then it says that the request is too long.
async fn erratic(mut dice: Dice) -> ScriptedModel {
    ScriptedModel::responding(move |seen| {
        let text = Reply::text("word ".repeat(1 + dice.pick(&[0, 20, 400])));
        let read =
            |reply: Reply, limit| reply.and_call("read", json!({ "path": "long.txt", "limit": limit }));
        match dice.below(8) {
            _ if seen.tools.is_empty() => Reply::text("notes"),
            0 => Reply::overflow(),
            1..4 => text,
            _ => (0..=dice.below(4)).map(|_| dice.pick(&[1, 9, 200])).fold(text, read),
        }
    })
    .await
}

async fn start(model: &ScriptedModel) -> Host {
    let setup = Host::setup().model(model).table("models.model.context_tokens = 4000");
    setup.file("long.txt", "a line of text\n".repeat(200)).start().await
}

const PROMPTS: [&str; 8] = ["go", "go", "go", "go", "/compact", "/undo --conversation", "/redo", "/goal"];

#[tokio::test]
async fn any_history_of_compactions_rewinds_and_restarts_keeps_calls_paired() {
    let mut dice = Dice::of_this_run();
    let model = erratic(dice.split()).await;
    let (mut host, mut compactions) = (start(&model).await, 0);
    for _ in 0..4 {
        let session = host.new_session().await;
        for _ in 0..15 {
            let _may_be_refused = session.try_prompt(dice.pick(&PROMPTS)).await;
            session.idle().await;
            if dice.below(6) == 0 {
                host.restart().await;
            }
        }
        compactions += session.log().await.count("compaction/end");
    }
    // The model's server refuses a call without its result, and a result without its call.
    assert_eq!(model.violations(), [""; 0]);
    let keeps_calls = |seen: &&Seen| seen.mentions("<earlier_conversation>") && seen.mentions("long.txt");
    assert!(compactions > 10 && model.requests().iter().filter(keeps_calls).count() > 10, "{compactions}");
}

#[tokio::test]
async fn a_client_that_pages_and_reconnects_at_any_moment_draws_the_whole_log() {
    let mut dice = Dice::of_this_run().split();
    let model = erratic(dice.split()).await;
    let host = start(&model).await;
    let session = host.new_session().await;
    let mut script = dice.split();
    let work = async {
        for _ in 0..20 {
            let _may_be_refused = session.try_prompt(script.pick(&PROMPTS)).await;
            session.idle().await;
        }
        session.call("session.rename", json!({ "title": "The end" })).await;
    };
    let client = async |mut dice: Dice| {
        let joins_at = 1 + dice.below(60);
        session.until("the moment to join", |log| log.len() >= joins_at).await;
        let page = async |before: Value, limit: usize| {
            let mut page = session.call("session.history", json!({ "before": before, "limit": limit })).await;
            std::mem::take(page["events"].as_array_mut().unwrap())
        };
        let mut arrived = page(Value::Null, 1 + dice.below(9)).await;
        loop {
            let seqs = || arrived.iter().map(|event| event["seq"].as_u64().unwrap());
            let (oldest, newest) = (seqs().min().unwrap(), seqs().max().unwrap());
            let has_end = arrived.iter().any(|event| event["type"] == "session/rename");
            if has_end && oldest == 1 {
                return arrived;
            }
            arrived.extend(page(json!(oldest), 1 + dice.below(9)).await);
            if !has_end {
                let mut socket = host.socket().await;
                socket.send(json!({ "subscribe": session.id, "after": newest })).await;
                let mut frame = socket.next_of("events").await;
                arrived.extend(frame["events"].as_array_mut().unwrap().drain(..).take(1 + dice.below(20)));
            }
        }
    };
    let ((), clients) = tokio::join!(work, futures::future::join_all((0..4).map(|_| client(dice.split()))));
    let draw = |events: &[Value]| {
        let mut transcript = Transcript::new(&[]);
        for event in events {
            transcript.apply(&serde_json::from_str(&event.to_string()).unwrap());
        }
        transcript
    };
    let log = session.log().await;
    for arrived in clients {
        assert!(arrived.len() == log.len() && draw(&arrived).nodes().eq(draw(&log).nodes()));
    }
}
