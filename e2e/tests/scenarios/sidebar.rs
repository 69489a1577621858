use std::{fs, process::Command};

use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

const TITLES: &str = "[data-session] .title";

/// Keeps each download in `saved`, by its name. The browser's disk may be another machine's.
const WATCH_DOWNLOADS: &str = "const files = {}, address = URL.createObjectURL;
    window.saved = {};
    URL.createObjectURL = file => { const url = address(file); files[url] = file; return url };
    HTMLAnchorElement.prototype.click = function () { saved[this.download] = files[this.href] }";

async fn with_a_session(title: &str) -> (ScriptedModel, Host, Page) {
    let model = ScriptedModel::responding(|_| Reply::text("Noted.")).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run(title).await;
    let page = Page::open_at(&host, &format!("/s/{}", session.id)).await;
    (model, host, page)
}

async fn act_on(page: &Page, title: &str, action: &str) {
    page.choose(&format!("Actions for {title}")).await;
    page.click_words("dialog", action).await;
}

#[tokio::test]
async fn a_session_is_renamed_archived_and_deleted_only_after_a_yes() {
    let (_model, host, page) = with_a_session("first").await;
    page.choose("Actions for first").await;
    page.fill("dialog [name=title]", &format!("<b>计划</b>{}", Key::Enter)).await;
    page.reads(TITLES, &["<b>计划</b>"]).await;
    act_on(&page, "<b>计划</b>", "Archive").await;
    page.lacks(LISTED).await;
    page.choose("1 more").await;
    act_on(&page, "<b>计划</b>", "Delete…").await;
    page.choose("Cancel").await;
    assert_eq!(host.listed().await.len(), 1);

    let other_tab = page.second_tab().await;
    page.choose("1 more").await;
    act_on(&page, "<b>计划</b>", "Delete…").await;
    page.choose("Delete").await;
    page.sees(HERO).await;
    assert!(host.listed().await.is_empty());
    page.switch_to(other_tab).await;
    page.shows("[data-open-failure]", "no such session").await;
    page.lacks(LISTED).await;
}

#[tokio::test]
async fn a_session_is_exported_and_forked() {
    let (_model, _host, page) = with_a_session("plan").await;
    page.eval(WATCH_DOWNLOADS, ()).await;
    for (action, file, format) in
        [("Export as Markdown", "plan.md", "markdown"), ("Export as JSON Lines", "plan.jsonl", "jsonl")]
    {
        act_on(&page, "plan", action).await;
        let exported = page.session().await.call("session.export", json!({ "format": format })).await;
        page.holds(&format!("'{file}' in saved")).await;
        assert_eq!(page.eval("return saved[arguments[0]].text()", file).await, exported["text"]);
    }

    let original = page.address().await;
    act_on(&page, "plan", "Fork").await;
    page.counts(LISTED, 2).await;
    page.holds(&format!("location.pathname != '{original}'")).await;
    page.shows(ANSWER, "Noted.").await;
    page.send("/new").await;
    page.sees(HERO).await;
}

#[tokio::test]
async fn search_finds_chinese_and_opens_the_hit() {
    let (_model, host, page) = with_a_session("other").await;
    let session = host.new_session().await;
    session.run("请修复登录页面的错误").await;
    page.type_into(COMPOSER, &format!("{}k", Key::Control)).await;
    page.sees("[name=search]:focus").await;
    page.type_into("[name=search]", "登录").await;
    page.reads(".hit .excerpt", &["请修复登录页面的错误"]).await;
    page.click(".hit").await;
    page.reads(USER, &["请修复登录页面的错误"]).await;
    assert_eq!(page.session().await.id, session.id);

    page.type_into("[name=search]", " absent").await;
    page.shows(".sidebar", "No session holds").await;
    page.press(&[Key::Escape]).await;
    page.counts(LISTED, 2).await;
}

#[tokio::test]
async fn workspaces_and_worktrees_group_their_sessions() {
    let (_model, host, page) = with_a_session("at home").await;
    let other = host.setup.home().join("other");
    page.choose("Add a workspace").await;
    page.fill("dialog [name=folder]", &format!("{}{}", other.display(), Key::Enter)).await;
    page.shows("dialog [role=alert]", "cannot open the workspace").await;
    fs::create_dir(&other).unwrap();
    page.choose("Add").await;
    page.sees(HERO).await;
    page.send("away").await;
    page.reads(&format!(".sidebar h3, {TITLES}"), &["project", "at home", "other", "away"]).await;

    page.choose("New session in a worktree of other").await;
    page.shows("dialog", "not in a git repository").await;
    page.press(&[Key::Escape]).await;
    let commit =
        "git init -q && git -c user.name=t -c user.email=t@example.com commit -qm first --allow-empty";
    assert!(Command::new("sh").args(["-c", commit]).current_dir(&other).status().unwrap().success());
    page.choose("New session in a worktree of other").await;
    page.sees("[data-notice=worktree]").await;
    page.counts(".sidebar h3", 3).await;
}

#[tokio::test]
async fn a_waiting_and_a_blocked_session_are_marked() {
    let replies = [Reply::text("Not yet."), Reply::call("write", json!({ "path": "a", "content": "" }))];
    let model = ScriptedModel::start(replies).await;
    let host = Host::setup().model(&model).key("permissions = \"ask\"").start().await;
    let page = Page::open(&host).await;
    host.new_session().await.prompt("/goal --rounds 1 finish").await;
    page.shows(LISTED, "Blocked").await;
    page.send("write it").await;
    page.write("a draft").await;
    page.reads(&format!("{LISTED} .badge"), &["Waiting", "Blocked"]).await;
    page.has_draft("a draft").await;
    page.audit("marks").await;

    page.choose("Settings").await;
    page.sees("dialog select:focus").await;
    page.press(&[Key::Escape]).await;
    page.sees(".sidebar button:focus").await;
    assert_eq!(page.session().await.log().await.count("turn/end"), 0);
}

#[tokio::test]
async fn ten_thousand_sessions_are_drawn_a_few_at_a_time() {
    let (_model, host, page) = with_a_session("newest").await;
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)
        INSERT INTO sessions (id, workspace, reusable, updated, title, blank)
        SELECT 'old' || i, (SELECT workspace FROM sessions LIMIT 1), 0, i, 'Old ' || i, 0 FROM n";
    host.setup.sql(fill).await;
    page.reload().await;
    page.counts(LISTED, 8).await;
    page.choose("9992 more").await;
    page.counts(LISTED, 58).await;
    page.send("again").await;
    page.counts(ANSWER, 2).await;
}
