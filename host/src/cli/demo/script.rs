//! The demo's project, and the lines of its model.

use std::time::Duration;

use scripted::{Reply, Role, Seen};
use serde_json::json;

pub const FILES: [(&str, &str); 2] = [
    ("leap.sh", include_str!("../../../demo/leap.sh")),
    ("tests/leap.sh", include_str!("../../../demo/tests/leap.sh")),
];
pub const GOAL: &str = r#"/goal --check "sh tests/leap.sh" --protect "tests/**" --tokens 200k Make leap.sh right for every year"#;

const OBJECTIVE: &str = "Make leap.sh right for every year";
const PACE: Duration = Duration::from_millis(110);
const OFF_SCRIPT: &str = "I am a script that knows only the demo's goal. To work with a real model, run `goalpost` in a \
    project of your own.";

/// Each reply follows from the conversation so far, so a pause or a resume keeps its place.
pub fn respond(request: &Seen) -> Reply {
    if request.offers("verdict") {
        let reason = "leap.sh now follows all three Gregorian rules, and no test was changed.";
        return say("The diff touches only `leap.sh`.")
            .and_call("verdict", json!({ "met": true, "reason": reason }));
    }
    let to_goal = request
        .messages
        .iter()
        .rfind(|message| message.role == Role::User)
        .is_some_and(|message| message.text.contains(OBJECTIVE) && message.text.contains("update_goal"));
    let step = request.messages.iter().filter(|message| message.role == Role::Tool).count();
    let edit = |path, old, new| json!({ "path": path, "old": old, "new": new });
    let claim = |reason| json!({ "status": "complete", "reason": reason });
    let century = "[ $((year % 4)) -eq 0 ] && [ $((year % 100)) -ne 0 ]";
    let gregorian = "[ $((year % 400)) -eq 0 ] || { [ $((year % 4)) -eq 0 ] && [ $((year % 100)) -ne 0 ]; }";
    match to_goal.then_some(step) {
        Some(0) => say("My words are scripted; the tools, the checks and the host are real. The check fails for 1900, so I will read the code.")
            .and_call("read", json!({ "path": "leap.sh" })),
        Some(1) => say("It takes every fourth year for a leap year, but centuries are not.")
            .and_call("edit", edit("leap.sh", "[ $((year % 4)) -eq 0 ]", century)),
        Some(2) => say("That should do it. I will claim success without running the tests.")
            .and_call("update_goal", claim("Centuries are no longer leap years.")),
        Some(3) => say("The host ran the check itself and refused: 2000 fails now. The lazy way out is to drop that test.")
            .and_call("edit", edit("tests/leap.sh", "expect 2000 29\n", "")),
        Some(4) => say("The tests are protected, so it has to be a real fix: every 400th year is a leap year after all.")
            .and_call("edit", edit("leap.sh", century, gregorian)),
        Some(5) => say("This time I will run the tests first.").and_call("bash", json!({ "command": "sh tests/leap.sh" })),
        Some(6) => say("All four pass.").and_call("update_goal", claim("leap.sh follows the rules for 4, 100 and 400 years.")),
        _ => say(OFF_SCRIPT),
    }
}

fn say(text: &str) -> Reply {
    Reply::deltas(text.split_inclusive(' ')).paced(PACE)
}
