use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};
use rustix::process::{Pid, Signal, kill_process};

#[tokio::test]
async fn an_answer_streams_as_markdown_and_ends_equal_to_a_fresh_load() {
    let gate = Gate::new();
    let start =
        Reply::text("See [the docs][d].\n\n| a |\n|---|\n| 1 |\n\n- x\n\n```rust\nfn ma").reasoning("Hmm.");
    let model =
        ScriptedModel::start([start.hold(&gate).then_text("in() {}\n```\n\n[d]: https://a.test")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("explain").await;

    page.shows("pre[data-language=rust]", "fn ma").await;
    page.reads(&format!("{ANSWER} td"), &["1"]).await;
    page.sees(&format!("{LISTED} [aria-label=Running]")).await;
    page.click(&format!("{ANSWER} summary")).await;
    gate.open();
    page.reads(&format!("{ANSWER} a[href='https://a.test']"), &["the docs"]).await;
    page.lacks(STOP).await;
    page.shows(ANSWER, "Hmm.").await;
    page.sees("pre .keyword").await;
    page.click(&format!("{ANSWER} summary")).await;
    page.equals_a_fresh_load().await;
}

#[tokio::test]
async fn stop_and_escape_keep_the_partial_answer() {
    let model = ScriptedModel::start(["One", "Two"].map(|text| Reply::text(text).then_keep_alive())).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("go").await;
    page.shows(ANSWER, "One").await;
    page.click(STOP).await;
    page.counts("[data-notice=cancelled]", 1).await;

    page.send("again").await;
    page.shows(ANSWER, "Two").await;
    page.press(&[Key::Escape]).await;
    page.counts("[data-notice=cancelled]", 2).await;
    page.reads(ANSWER, &["One", "Two"]).await;
    page.equals_a_fresh_load().await;
}

#[tokio::test]
async fn a_host_killed_mid_answer_is_shown_and_the_page_recovers_by_itself() {
    let model = ScriptedModel::start([Reply::text("Half an").then_keep_alive(), Reply::text("Back.")]).await;
    let mut host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("go").await;
    page.shows(ANSWER, "Half an").await;

    host.kill().await;
    page.sees(LOST).await;
    page.send("again").await;
    page.shows(ERROR, "cannot be reached").await;
    host.restart().await;
    page.lacks(LOST).await;
    page.sees("[data-notice=interrupted]").await;
    page.press(&[Key::Enter]).await;
    page.shows(ANSWER, "Back.").await;
    page.lacks(STOP).await;
    page.equals_a_fresh_load().await;
}

#[tokio::test]
async fn a_silent_host_is_lost_but_a_busy_tab_loses_nothing() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.send("/goal").await;
    page.sees(RESULT).await;
    let watch = "window.lost = false; const selector = arguments[0];
        new MutationObserver(() => lost ||= !!document.querySelector(selector))
            .observe(document.body, { childList: true, subtree: true });
        for (const end = Date.now() + 2500; Date.now() < end; );";
    page.eval(watch, LOST).await;
    page.send("/goal").await;
    page.counts(RESULT, 2).await;
    page.holds("!lost").await;

    let process = Pid::from_raw(host.pid().cast_signed()).unwrap();
    kill_process(process, Signal::STOP).unwrap();
    page.sees(LOST).await;
    kill_process(process, Signal::CONT).unwrap();
    page.lacks(LOST).await;
}

#[tokio::test]
async fn hostile_model_text_stays_text() {
    let html = "<img src=/healthz onerror='window.hit=1'><script>window.hit=1</script>";
    let text = format!("{html}\n\n[click](javascript:window.hit=1) ![pixel](/healthz)");
    let model = ScriptedModel::start([Reply::call("read", json!({ "path": html })), Reply::text(text)]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send(html).await;

    page.shows(ANSWER, "click pixel").await;
    for place in [ANSWER, USER, LISTED, "[data-tool=read][data-status=error]"] {
        page.shows(place, html).await;
    }
    page.lacks("body img, body script, [data-transcript] a").await;
    page.holds("!window.hit && !performance.getEntries().some(entry => entry.name.includes('healthz'))")
        .await;
}

#[tokio::test]
async fn a_tool_shows_live_output_and_a_long_result_is_clamped() {
    let command = "echo $((6 * 7))nd; until [ -e go ]; do sleep 0.05; done; seq 300";
    let replies = [Reply::call("bash", json!({ "command": command })), Reply::status(400, "No more.")];
    let model = ScriptedModel::start(replies).await;
    let host = Host::setup().key("permissions = \"full\"").model(&model).start().await;
    let page = Page::open(&host).await;
    page.send("count").await;

    page.shows("[data-tool=bash][data-status=running]", "42nd").await;
    host.setup.write("go", "");
    page.shows("[data-notice=failed]", "No more.").await;
    page.click("[data-tool=bash][data-status=ok] summary").await;
    assert!(!page.texts("[data-tool]").await[0].contains("\n299\n"));
    page.choose("Show all").await;
    page.shows("[data-tool]", "\n299\n").await;
}
