use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

use crate::cast::*;

#[tokio::test]
async fn a_failing_test_is_read_fixed_run_approved_compacted_and_undone() {
    let model = ScriptedModel::start([
        Reply::call("read", json!({ "path": "stats.py" })),
        bash(RUN_TESTS),
        fix(),
        bash(&format!("touch ~/escaped; {RUN_TESTS}")),
        outside("touch ~/released"),
        Reply::text(format!("The divisor was off by one. {}", "More detail. ".repeat(900))),
        Reply::text("The mean is **fixed**."),
    ])
    .await;
    let host = project(&model).start().await;
    let (broken, home) = (host.setup.read("stats.py"), host.setup.home());
    let page = Page::open(&host).await;
    page.send("Fix the failing test").await;

    page.shows(APPROVAL, "touch ~/released").await;
    page.sees("[data-tool=read][data-status=ok]").await;
    page.shows("[data-tool=bash][data-status=error]", "FAILED (failures=1)").await;
    page.reads("[data-tool=edit] .added[data-line='2']", &["+    return sum(numbers) / len(numbers)"]).await;
    page.click("[data-tool=bash][data-status=ok] summary").await;
    page.shows("[data-tool=bash][data-status=ok]", "\nOK").await;
    assert!(!home.join("escaped").exists() && !home.join("released").exists());
    page.choose("Allow once").await;
    page.shows(ANSWER, "off by one").await;
    page.shows("[data-notice=allowed]", "Allowed once: touch ~/released").await;
    assert!(home.join("released").exists());
    page.lacks(STOP).await;

    page.send("/compact").await;
    page.click("[data-notice=compacted] summary").await;
    page.reads("[data-notice=compacted] strong", &["fixed"]).await;
    page.lacks(STOP).await;
    page.send("/undo").await;
    page.shows(RESULT, "stats.py").await;
    page.lacks(&format!("{USER}, {ANSWER}, [data-tool]")).await;
    assert_eq!(host.setup.read("stats.py"), broken);
    page.equals_a_fresh_load().await;

    page.choose("Redo").await;
    page.reads(USER, &["Fix the failing test"]).await;
    page.lacks("[data-notice=rewound]").await;
    assert_ne!(host.setup.read("stats.py"), broken);
}

#[tokio::test]
async fn an_approval_leaves_the_draft_alone_survives_a_reload_and_is_answered_from_another_tab() {
    let gate = Gate::new();
    let model = ScriptedModel::start([outside("touch made").hold(&gate), Reply::text("Fine.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("go").await;
    page.write("half a th").await;
    gate.open();
    for shown in [
        "touch made",
        "It would have the network",
        "own reason\nIt needs the home folder.",
        "run exactly “touch made” outside",
    ] {
        page.shows(APPROVAL, shown).await;
    }
    page.holds("document.activeElement.matches('[data-composer]') && document.title.includes('Needs you')")
        .await;
    page.write("ought").await;
    page.reload().await;
    page.sees(APPROVAL).await;

    let first = page.second_tab().await;
    page.type_into(&format!("{APPROVAL} textarea"), &format!("use make{}", Key::Enter)).await;
    page.switch_to(first).await;
    page.shows("[data-notice=denied]", "use make").await;
    page.lacks(APPROVAL).await;
    page.has_draft("half a thought").await;
    page.holds("!document.title.includes('Needs you')").await;
    assert!(model.request(1).await.last_text().contains("use make"));
    assert!(!host.setup.workspace().join("made").exists());
}

#[tokio::test]
async fn the_keyboard_alone_allows_for_the_session_and_always() {
    let replies = ["echo one", "echo one", "echo two"].map(outside);
    let model = ScriptedModel::start(replies.into_iter().chain([Reply::text("Fine.")])).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("go").await;
    for (command, button) in [("echo one", "Allow for this session"), ("echo two", "Always allow")] {
        page.shows(APPROVAL, command).await;
        let reach = async || {
            page.press(&[Key::Shift, Key::Tab]).await;
            page.eval("return document.activeElement.innerText", ()).await == button
        };
        until("Shift+Tab to reach the button", reach).await;
        page.press(&[Key::Enter]).await;
    }
    page.shows(ANSWER, "Fine.").await;
    page.holds("document.activeElement.matches('[data-composer]')").await;
    let rules = page.session().await.call("rule.list", json!({})).await;
    assert_eq!(
        (&rules["session"][0]["command"], &rules["always"][0]["command"]),
        (&json!("echo one"), &json!("echo two"))
    );
    page.counts("[data-notice=allowed]", 2).await;
}

#[tokio::test]
async fn an_approval_shows_the_real_path_its_diff_and_hidden_characters() {
    let model =
        ScriptedModel::start([write("link", "new\n"), outside("echo \u{202e}a\n\nls"), Reply::text("No.")])
            .await;
    let host = Host::setup().model(&model).file("../real.txt", "old\n").start().await;
    let real = host.setup.home().join("real.txt");
    std::os::unix::fs::symlink(&real, host.setup.workspace().join("link")).unwrap();
    let page = Page::open(&host).await;
    page.send("go").await;
    page.shows(APPROVAL, real.to_str().unwrap()).await;
    page.reads(&format!("{APPROVAL} :is(.removed, .added)"), &["-old", "+new"]).await;
    page.choose("Deny").await;
    page.shows(APPROVAL, "3 lines\necho \\u{202e}a").await;
    assert_eq!(host.setup.read("../real.txt"), "old\n");
}

#[tokio::test]
async fn questions_are_answered_and_to_dos_are_followed() {
    let todos = |first, second| {
        let items =
            json!([{ "text": "Pick a store", "status": first }, { "text": "Write it", "status": second }]);
        Reply::call("todo", json!({ "items": items }))
    };
    let ask =
        |question| Reply::call("question", json!({ "question": question, "options": ["SQLite", "Files"] }));
    let replies =
        [todos("active", "pending"), ask("Which?"), todos("done", "active"), ask("Named?"), ask("Sure?")];
    let model =
        ScriptedModel::start(replies.into_iter().chain([todos("done", "done"), Reply::text("Built.")])).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("go").await;

    page.shows("[data-todos]", "0 / 2\nPick a store").await;
    page.choose("SQLite").await;
    page.shows("[data-question]", "Named?").await;
    page.click("[data-todos] summary").await;
    page.reads("[data-todos] .done", &["Pick a store"]).await;
    page.type_into("[data-question] textarea", &format!("app.db{}", Key::Enter)).await;
    page.shows("[data-question]", "Sure?").await;
    page.choose("Decline").await;
    page.shows(ANSWER, "Built.").await;
    page.lacks("[data-question], [data-todos]").await;
    for (request, heard) in [(2, "SQLite"), (4, "app.db"), (5, "No answer")] {
        assert!(model.request(request).await.last_text().contains(heard), "{heard}");
    }
}

#[tokio::test]
async fn with_no_sandbox_and_no_git_the_page_says_why() {
    let model = ScriptedModel::start([write("a", "1"), Reply::text("Written.")]).await;
    let setup = Host::setup().model(&model);
    let no_programs = setup.workspace();
    let host = setup.env("PATH", no_programs.to_str().unwrap()).start().await;
    let page = Page::open(&host).await;
    let status = host.call("sandbox.status", json!({})).await;
    page.shows("[data-no-sandbox]", status["reason"].as_str().unwrap()).await;
    page.send("go").await;
    page.shows("[data-notice=no-checkpoints]", "git").await;
    page.sees("[data-no-sandbox]").await;
}
