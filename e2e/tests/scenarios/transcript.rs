use std::process::Command;

use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

use crate::cast::*;

/// Two turns, which write `one` and then `two` to a file.
async fn two_turns() -> (ScriptedModel, Host, Page) {
    let replies = [
        write("a.txt", "one\n"),
        Reply::text("Wrote *one*."),
        write("a.txt", "two\n"),
        Reply::text("Wrote two."),
    ];
    let model = ScriptedModel::start(replies.into_iter().chain([Reply::text("Heard.")])).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    converse(&page, "first", "Wrote one.").await;
    converse(&page, "second", "Wrote two.").await;
    (model, host, page)
}

/// Presses a button of the message that says `words`, from the keyboard.
async fn on_message(page: &Page, words: &str, button: &str) {
    let focus = "const [words, label] = arguments[0];
        [...document.querySelectorAll('[data-message]')].find(message => message.innerText == words)
            .querySelector(`[aria-label^='${label}']`).focus()";
    page.eval(focus, json!([words, button])).await;
    page.press(&[Key::Enter]).await;
}

#[tokio::test]
async fn a_message_is_copied_as_written_and_rewound() {
    let (_model, host, page) = two_turns().await;
    on_message(&page, "Wrote one.", "Copy").await;
    assert_eq!(pasted(&page).await, "Wrote *one*.");
    on_message(&page, "second", "Rewind").await;
    page.reads(USER, &["first"]).await;
    assert_eq!(host.setup.read("a.txt"), "one\n");
    page.has_draft("Wrote *one*.").await;
}

#[tokio::test]
async fn an_edited_message_replaces_its_turn_and_a_refusal_loses_nothing() {
    let (model, host, page) = two_turns().await;
    host.setup.write("a.txt", "mine\n");
    on_message(&page, "second", "Edit").await;
    let field = format!("{USER} textarea");
    page.type_into(&field, &format!(", shorter{}", Key::Enter)).await;
    page.shows(ERROR, "a.txt").await;
    assert_eq!(host.setup.read("a.txt"), "mine\n");

    host.setup.write("a.txt", "two\n");
    page.type_into(&field, &Key::Enter.to_string()).await;
    page.reads(ANSWER, &["Wrote one.", "Heard."]).await;
    page.reads(USER, &["first", "second, shorter"]).await;
    assert_eq!(host.setup.read("a.txt"), "one\n");
    assert!(!model.request(4).await.mentions("Wrote two."));
}

#[tokio::test]
async fn a_fork_opens_and_links_back() {
    let (_model, _host, page) = two_turns().await;
    for (message, button) in [("second", "Fork from before"), ("Wrote one.", "Fork from the end")] {
        on_message(&page, message, button).await;
        page.sees("[data-notice=fork]").await;
        page.reads(USER, &["first"]).await;
        page.choose("Open the original").await;
        page.reads(USER, &["first", "second"]).await;
        page.lacks(STOP).await;
    }
}

#[tokio::test]
async fn the_changed_files_follow_the_session() {
    let (_model, _host, page) = two_turns().await;
    page.choose("Changed files").await;
    page.shows("[data-panel=changes]", "a.txt\nadded\n+1").await;
    page.click("[data-panel=changes] summary").await;
    page.reads("[data-panel=changes] .diff .added", &["+two"]).await;
    page.send("/undo").await;
    page.reads("[data-panel=changes] .diff .added", &["+one"]).await;
    page.type_into("[data-panel=changes] summary", &Key::Escape.to_string()).await;
    page.lacks("[data-panel]").await;
    page.holds("document.activeElement.ariaLabel == 'Changed files'").await;
}

#[tokio::test]
async fn the_log_shows_every_event_and_what_the_model_was_sent() {
    let (model, _host, page) = two_turns().await;
    page.choose("Log").await;
    converse(&page, "third", "Heard.").await;
    let log = page.session().await.idle().await;
    page.reads(".event > summary > .name", &log.types().into_iter().rev().collect::<Vec<_>>()).await;

    page.click("[data-panel=log] [type=checkbox]").await;
    page.counts(".event", 5).await;
    page.click(".event summary").await;
    page.sees("[data-sent-request]").await;
    page.each("[data-sent-request] details", "node.open = true").await;
    let sent = model.request(4).await;
    page.counts("[data-sent-request] pre", sent.messages.len() + 2).await;
    let shown = page.each("[data-sent-request] pre", "node.textContent").await;
    assert_eq!(shown[0], sent.system);
    for (shown, message) in
        shown[2..].iter().zip(&sent.messages).filter(|(_, message)| message.calls.is_empty())
    {
        assert_eq!(shown, &message.text);
    }
}

#[tokio::test]
async fn code_is_highlighted_once_finished_and_on_screen_and_copied_without_a_secure_context() {
    let (gate, filler) = (Gate::new(), "A line.\n\n".repeat(80));
    let code = "fn main() { let tag = \"<img src=x>é\"; }";
    let start = Reply::text(format!("```python\nimport os\n```\n\n{filler}```rust\n{code}"));
    let model = ScriptedModel::start([start.hold(&gate).then_text("\n```")]).await;
    let host = Host::setup().model(&model).args(&["--allow-host", "goalpost.test"]).start().await;
    let page = Page::start(&host).await;
    page.visit_insecurely(&format!("/#token={}", host.token)).await;
    page.send("go").await;
    page.holds("!isSecureContext").await;
    page.shows("pre[data-language=rust]", "<img").await;
    page.lacks("pre span").await;

    gate.open();
    page.shows("pre[data-language=rust] .string", "<img src=x>é").await;
    page.lacks("pre[data-language=python] span, [data-transcript] img").await;
    page.click("pre[data-language=rust] + button").await;
    assert_eq!(pasted(&page).await, code);
    page.eval(&format!("{VIEWPORT}.scrollTop = 0"), ()).await;
    page.reads("pre[data-language=python] .keyword", &["import"]).await;
}

#[tokio::test]
async fn every_tool_reads_as_what_it_did() {
    let calls = Reply::call("read", json!({ "path": "stats.py", "offset": 2 }))
        .and_call("grep", json!({ "pattern": "mean", "path": "tests" }))
        .and_call("glob", json!({ "pattern": "**/*.py" }))
        .and_call("job", json!({ "id": 7 }))
        .and_call("fetch", json!({ "url": "nowhere" }))
        .and_call("todo", json!({ "items": [{ "text": "Look", "status": "active" }] }));
    let model = ScriptedModel::start([calls, Reply::text("Seen.")]).await;
    let host = project(&model).start().await;
    let page = Page::open(&host).await;
    converse(&page, "go", "Seen.").await;
    page.reads("[data-tool] .subject", &["stats.py", "mean", "**/*.py", "id: 7", "nowhere", "0/1 Look"])
        .await;
    page.each("[data-tool]", "node.open = true").await;
    page.reads("[data-tool] .input", &["offset: 2", "path: tests"]).await;
    page.shows("[data-tool=grep] .output", "from stats import mean").await;
    page.reads("[data-tool=todo] li", &["Look"]).await;
}

#[tokio::test]
async fn a_stalled_turn_says_so() {
    let model = ScriptedModel::responding(|_| Reply::call("glob", json!({ "pattern": "none" }))).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("go").await;
    page.shows("[data-notice=stalled]", "getting nowhere").await;
}

#[tokio::test]
async fn a_worktree_shows_its_branch_its_commits_and_a_failure_to_commit() {
    let replies =
        [write("a", "1"), Reply::text("One."), bash("git switch -qc other; echo 2 > a"), Reply::text("Two.")];
    let model = ScriptedModel::start(replies).await;
    let host = Host::setup().key("permissions = \"full\"").model(&model).start().await;
    let mut git = Command::new("sh");
    git.args([
        "-c",
        "git init -q && git -c user.name=A -c user.email=a@a.test commit -q --allow-empty -m first",
    ]);
    assert!(
        git.current_dir(host.setup.workspace()).env("HOME", host.setup.home()).status().unwrap().success()
    );
    let created = host.call("session.create", json!({ "worktree": true })).await;
    let page = Page::open_at(&host, &format!("/s/{}", created["sessionId"].as_str().unwrap())).await;

    page.shows("[data-notice=worktree]", "branch goalpost/").await;
    converse(&page, "first", "One.").await;
    page.shows("[data-notice=commit]", "Committed as").await;
    page.send("second").await;
    page.shows("[data-notice=commit-failed]", "no longer on the branch").await;
}
