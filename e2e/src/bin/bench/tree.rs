//! Tools on a tree of 50,000 files, beside the programs that set their pace.

use goalpost_e2e::*;
use tokio::process::Command;

use crate::{Driven, SAMPLES, median, row, timed};

pub async fn measure() {
    let respond = |request: &Seen| match request.last_text() {
        "grep" => Reply::call("grep", json!({ "pattern": "needle_\\d+" })),
        "change" => Reply::call("todo", json!({ "items": [] })).and_call("job", json!({})),
        _ => Reply::text("Done."),
    };
    let model = ScriptedModel::responding(respond).await.without_recording();
    let setup = Host::setup().model(&model);
    for file in 0..50_000 {
        let needle = if file % 1000 == 0 { "needle" } else { "value" };
        let content = format!(
            "let {needle}_{file} = compute();\n{}",
            "// an ordinary line of a source file\n".repeat(40)
        );
        setup.write(&format!("src/{}/{}/{file}.rs", file / 2500, file / 50), content);
    }
    let workspace = setup.workspace();
    let run = async |line: &str| {
        let output = Command::new("sh").args(["-c", line]).current_dir(&workspace).output().await.unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    };
    run("git init -q && git add . && git -c gc.auto=0 -c maintenance.auto=false -c user.name=bench -c user.email=bench@localhost commit -qm files").await;
    let host = setup.start().await;
    let mut driven = Driven::new(&host).await;
    let first = between(&driven.turn("change").await, "checkpoint/start");
    row("First checkpoint of 50,000 files", format!("{:.1} s", first / 1000.0));

    for (measure, prompt, end, rival) in [
        ("Checkpoint of them unchanged", "change", "checkpoint/start", "git status"),
        ("`grep` through them", "grep", "tool/result", "rg -n 'needle_\\d+' ."),
    ] {
        let (mut own, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..SAMPLES {
            own.push(between(&driven.turn(prompt).await, end));
            theirs.push(timed(run(rival)).await);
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
