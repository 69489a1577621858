use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

use crate::cast::*;

const REPORT: &str = "[data-goal-report]";

fn guarded_goal() -> String {
    format!("/goal --check '{RUN_TESTS}' --protect 'tests/**' Fix the mean")
}

#[tokio::test]
async fn a_claim_is_refused_then_a_real_fix_ends_in_the_report() {
    let model = ScriptedModel::start([
        claim(),
        Reply::text("Oh."),
        fix(),
        claim(),
        verdict(true, "The divisor is right."),
    ])
    .await;
    let host = project(&model).start().await;
    let page = Page::open(&host).await;
    page.send(&guarded_goal()).await;

    let done = format!("{REPORT}[data-goal-report=complete]");
    for shown in [
        "Fix the mean",
        "passed",
        "Protected files unchanged: 1",
        "The divisor is right.",
        "stats.py",
        "2 / 100",
    ] {
        page.shows(&done, shown).await;
    }
    page.holds("document.title.startsWith('✓ Goal complete')").await;
    page.shows("[data-tool=update_goal][data-status=error]", "FAILED (failures=1)").await;
    let checks = page.each("[data-goal-check]", "node.dataset.goalCheck").await;
    assert_eq!(checks, ["failed", "failed", "failed", "passed"]);
    page.shows("[data-notice=protect]", "tests/**").await;
    page.shows(&format!("{GOAL_BAR} .checks"), "passed").await;
    page.equals_a_fresh_load().await;
    page.click("[data-goal-check=failed] summary").await;
    page.shows("[data-goal-check=failed]", "2.25 != 3").await;

    page.choose("Copy as Markdown").await;
    let copied = pasted(&page).await;
    assert!(
        copied.starts_with("## Goal complete\n\n> Fix the mean") && copied.contains("`stats.py` modified"),
        "{copied}"
    );

    let parent = page.address().await;
    page.click("[data-tool=update_goal][data-status=ok] a").await;
    page.shows("[data-tool=verdict]", "The divisor is right.").await;
    page.lacks(&format!("[data-composer], {GOAL_BAR}, [aria-label^=Fork]")).await;
    page.click("[data-child-session] a").await;
    page.sees("[data-goal-verdict=met]").await;
    assert_eq!(page.address().await, parent);
}

#[tokio::test]
async fn a_changed_protected_file_is_restored_or_accepted_from_its_row() {
    for (choice, kept) in [("Restore", false), ("Accept", true)] {
        let tamper = bash("echo '# mine' >> tests/test_stats.py");
        let model = ScriptedModel::start([
            fix(),
            tamper,
            Reply::text("There."),
            claim(),
            claim(),
            verdict(true, "ok"),
        ])
        .await;
        let host = project(&model).start().await;
        let page = Page::open(&host).await;
        page.send(&guarded_goal()).await;
        page.shows(&format!("{REPORT}[data-goal-report=blocked]"), "tests/test_stats.py").await;
        page.shows("[data-goal-tamper]", "tests/test_stats.py\nmodified").await;
        page.choose(choice).await;
        page.sees(&format!("{GOAL_BAR}[data-goal-phase=complete]")).await;
        page.lacks("[data-goal-tamper] button").await;
        assert_eq!(host.setup.read("tests/test_stats.py").contains("# mine"), kept);
    }
}

#[tokio::test]
async fn the_bar_shows_a_running_check_and_its_editor_sets_every_option() {
    let model = ScriptedModel::responding(|_| Reply::text("Working").then_keep_alive()).await;
    let prices = "models.model.usd_per_million = { input = 1, cached_input = 1, output = 1 }";
    let host = Host::setup().model(&model).table(prices).start().await;
    let page = Page::open(&host).await;
    page.send("/goal --tokens 12345 --check 'until [ -e go ]; do sleep 0.05; done' tidy up").await;
    page.shows(&format!("{GOAL_BAR} .checks"), "running").await;
    host.setup.write("go", "");
    page.shows(&format!("{GOAL_BAR} .checks"), "passed").await;

    let set = async |label: &str, value: &str| {
        let keys = format!("{}a{}{}{value}", Key::Control, Key::Null, Key::Backspace);
        page.type_into(&format!("{GOAL_BAR} [aria-label='{label}']"), &keys).await;
    };
    page.choose("Edit goal").await;
    let typed =
        [("Checks 2", "true"), ("Checks 3", "false"), ("Checks 1", ""), ("Protected files 1", "docs/**")];
    for (label, value) in typed.into_iter().chain([("Rounds", "7"), ("Cost", "2.5"), ("Time", "90")]) {
        set(label, value).await;
    }
    page.click(&format!("{GOAL_BAR} [type=checkbox]")).await;
    page.choose("Save").await;
    page.shows(ERROR, "Time: expected a time with its unit").await;
    set("Time", &format!("90m{}", Key::Enter)).await;
    page.shows(GOAL_BAR, "/ 1h30m").await;
    let session = page.session().await;
    let goal = session.goal().await;
    assert_eq!(goal["budget"], json!({ "rounds": 7, "time": "1h30m", "tokens": 12345, "cost": 2.5 }));
    assert_eq!(
        json!([goal["checks"], goal["protect"], goal["judge"]]),
        json!([["true", "false"], ["docs/**"], false])
    );

    page.lacks(&format!("{GOAL_BAR} textarea")).await;
    page.choose("Edit goal").await;
    set("Tokens", &Key::Enter.to_string()).await;
    until("the limit to go", async || session.goal().await["budget"]["tokens"].is_null()).await;
}

#[tokio::test]
async fn the_panel_plots_rounds_shows_their_diffs_and_rewinds_to_one() {
    let round = |content| [write("n.txt", content).usage(90, 10), Reply::text("Next.").usage(190, 10)];
    let model = ScriptedModel::start(["1\n", "2\n", "3\n"].map(round).concat()).await;
    let host = Host::setup().model(&model).file("n.txt", "0\n").start().await;
    let session = host.new_session().await;
    session.run("/goal --rounds 3 --check 'grep -q 2 n.txt' count").await;
    session.logged("goal/report").await;
    // The goal's start is then on an older page.
    for _ in 0..100 {
        session.prompt("/goal status").await;
    }
    let page = Page::open_at(&host, &format!("/s/{}", session.id)).await;
    page.choose("Goal by round").await;
    page.reads("[data-goal-plot] .cell", &["✕", "✕", "✓", "✕"]).await;
    page.shows(".round-entry", "Round 2\n1 of 1 passed\n300 tokens").await;

    page.click(".round-entry:nth-child(2) > summary").await;
    page.click(".round-entry .file summary").await;
    page.reads(".round-entry .diff :is(.removed, .added)", &["-1", "+2"]).await;
    page.choose("Rewind to here").await;
    page.shows(".round-entry", "Round 3\nrewound").await;
    assert_eq!(host.setup.read("n.txt"), "2\n");
}

#[tokio::test]
async fn a_goal_that_ends_or_needs_someone_in_another_session_is_announced() {
    let gate = Gate::new();
    let model = ScriptedModel::start([outside("true").hold(&gate), claim()]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.devtools("Browser.grantPermissions", json!({ "permissions": ["notifications"] })).await;
    let record = "window.shown = []; window.Notification = class extends Notification {
        constructor(title, options) { super(title, options); shown.push(this) } }";
    page.eval(record, ()).await;
    let other = host.new_session().await;
    other.prompt("/goal --no-judge ship it").await;
    page.shows(LISTED, "ship it").await;
    gate.open();

    page.holds("document.title.startsWith('● Needs you') && shown[0]?.body == 'ship it'").await;
    page.eval("shown[0].dispatchEvent(new Event('click'))", ()).await;
    page.sees(APPROVAL).await;
    page.back().await;
    page.sees(HERO).await;
    let request =
        other.log().await.iter().find(|event| event["type"] == "approval/request").unwrap()["seq"].clone();
    other.call("approval.answer", json!({ "request": request, "decision": "once" })).await;
    page.holds("document.title.startsWith('✓ Goal complete') && shown.map(it => it.title) == 'Needs you,Goal complete'").await;
    page.write("x").await;
    page.holds("!document.title.includes('Goal complete')").await;
}

#[tokio::test]
async fn one_view_lists_every_unfinished_goal_hidden_ones_included() {
    let host = Host::keyless().await;
    let (first, second) = (host.new_session().await, host.new_session().await);
    first.prompt("/goal write the docs").await;
    second.prompt("/goal fix the build").await;
    let page = Page::start(&host).await;
    page.visit(&format!("/goals#token={}", host.token)).await;
    page.counts("[data-goals] .goal", 2).await;
    page.shows("[data-goals] .goal", "No model is connected.").await;
    page.choose("Resume goal").await;
    page.shows("[data-goals] [role=alert]", "no model").await;

    second.prompt("/goal clear").await;
    page.reads("[data-goals] .objective", &["write the docs"]).await;
    page.choose("write the docs").await;
    page.shows(GOAL_BAR, "write the docs").await;
    page.back().await;
    page.sees("[data-goals]").await;
}
