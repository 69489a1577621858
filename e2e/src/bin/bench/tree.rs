//! Tools on a tree of 50,000 files, beside the programs that set their pace.

use goalpost_e2e::*;

use crate::{Driven, SAMPLES, duration, heading, inputs, median, row, timed};

pub async fn measure() {
    let respond = |request: &Seen| match request.last_text() {
        "grep" => Reply::call("grep", json!({ "pattern": "needle_\\d+" })),
        "change" => Reply::call("todo", json!({ "items": [] })).and_call("job", json!({})),
        _ => Reply::text("Done."),
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let setup = Host::setup().model(&model);
    inputs::workspace(&setup, 50_000).await;
    let host = setup.start().await;
    let mut driven = Driven::new(&host).await;
    let first = between(&driven.turn("change").await, "checkpoint/start");
    heading(&["Measure", "Goalpost"]);
    row("First checkpoint of 50,000 files", duration(first));

    for (measure, prompt, end, rival) in [
        ("Checkpoint of them unchanged", "change", "checkpoint/start", "git status"),
        ("`grep` through them", "grep", "tool/result", "rg -n 'needle_\\d+' ."),
    ] {
        let (mut own, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..SAMPLES {
            own.push(between(&driven.turn(prompt).await, end));
            theirs.push(timed(inputs::shell(&host.setup, rival)).await);
        }
        let program = rival.split(" -").next().unwrap();
        row(measure, format!("{}; `{program}` takes {}", median(own), median(theirs)));
    }
}

/// The milliseconds from the first tool call to the first event of type `end`.
fn between(events: &[Value], end: &str) -> f64 {
    let time =
        |kind: &str| events.iter().find(|event| event["type"] == kind).unwrap()["time"].as_f64().unwrap();
    time(end) - time("tool/call")
}
