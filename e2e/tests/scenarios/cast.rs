//! Replies and selectors that the conversation's scenarios share.

use goalpost_e2e::*;

pub const APPROVAL: &str = "[data-approval]";
pub const VIEWPORT: &str = "document.querySelector('[aria-label=Transcript]')";

pub fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({ "command": command }))
}

pub fn outside(command: &str) -> Reply {
    Reply::call("bash", json!({ "command": command, "outside_sandbox": "It needs the home folder." }))
}

pub fn write(path: &str, content: &str) -> Reply {
    Reply::call("write", json!({ "path": path, "content": content }))
}

pub fn edit(path: &str, old: &str, new: &str) -> Reply {
    Reply::call("edit", json!({ "path": path, "old": old, "new": new }))
}

pub fn claim() -> Reply {
    Reply::call("update_goal", json!({ "status": "complete", "reason": "I fixed it." }))
}

pub fn verdict(met: bool, reason: &str) -> Reply {
    Reply::call("verdict", json!({ "met": met, "reason": reason }))
}

pub const RUN_TESTS: &str = "python3 -B -m unittest discover -s tests";

/// A Python project whose one test fails.
pub fn project(model: &ScriptedModel) -> Setup {
    let code = "def mean(numbers):\n    return sum(numbers) / (len(numbers) + 1)\n";
    let test = "import unittest\nfrom stats import mean\n\n\nclass Mean(unittest.TestCase):\n    \
                def test_of_three(self):\n        self.assertEqual(mean([1, 2, 6]), 3)\n";
    Host::setup().model(model).file("stats.py", code).file("tests/test_stats.py", test)
}

pub fn fix() -> Reply {
    edit("stats.py", "(len(numbers) + 1)", "len(numbers)")
}

/// Sends a message, and waits until its turn is over.
pub async fn converse(page: &Page, message: &str, answer: &str) {
    page.send(message).await;
    page.shows(page::ANSWER, answer).await;
    page.lacks(page::STOP).await;
}

/// What the clipboard holds, as a paste into the composer shows it.
pub async fn pasted(page: &Page) -> String {
    page.type_into(page::COMPOSER, &format!("{}av", fantoccini::key::Key::Control)).await;
    page.texts(page::COMPOSER).await.remove(0)
}
