//! What a person typed is never lost, and the page never keeps what the host has dropped.

use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};
use rustix::process::{Pid, Signal, kill_process};

use crate::cast::*;

async fn switch_away_and_back(page: &Page) {
    page.click("[data-new-session]").await;
    page.sees(HERO).await;
    page.back().await;
    page.sees(ACTIVE).await;
}

#[tokio::test]
async fn a_draft_outlasts_another_tab_a_full_storage_and_a_switch_during_an_edit() {
    let model = ScriptedModel::responding(|_| Reply::text("Hi.")).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    converse(&page, "hello", "Hi.").await;
    page.write("mine").await;
    let first = page.second_tab().await;
    page.fill(COMPOSER, "the other tab's").await;
    page.switch_to(first).await;
    page.reload().await;
    page.has_draft("mine").await;

    page.eval("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }", ())
        .await;
    page.write(" too").await;
    switch_away_and_back(&page).await;
    page.has_draft("mine too").await;

    page.choose("Edit and resend").await;
    page.fill(".resend textarea", "hello again").await;
    switch_away_and_back(&page).await;
    page.has_draft("hello again\n\nmine too").await;
}

#[tokio::test]
async fn a_prompt_that_a_hung_host_never_took_is_a_draft_after_a_reload() {
    let mut host = Host::keyless().await;
    let page = Page::open(&host).await;
    let address = page.address().await;
    kill_process(Pid::from_raw(host.pid().cast_signed()).unwrap(), Signal::STOP).unwrap();
    page.send("/goal never heard").await;
    page.sees(LOST).await;
    page.visit_address("about:blank").await;
    host.restart().await;
    page.visit(&address).await;
    page.has_draft("/goal never heard").await;
}

#[tokio::test]
async fn the_list_drops_what_was_deleted_offline_and_gains_what_another_process_made() {
    let model = ScriptedModel::responding(|_| Reply::text("Hi.")).await;
    let host = Host::with(&model).await;
    let doomed = host.new_session().await;
    doomed.run("doomed").await;
    let page = Page::start(&host).await;
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": CUTTABLE })).await;
    page.visit(&format!("/#token={}", host.token)).await;
    page.shows(LISTED, "doomed").await;
    page.eval("cut()", ()).await;
    page.sees(LOST).await;
    doomed.call("session.delete", json!({})).await;
    page.eval("mend()", ()).await;
    page.lacks(&format!("{LOST}, {LISTED}")).await;

    assert!(host.setup.command().args(["run", "headless"]).output().await.unwrap().status.success());
    page.eval("dispatchEvent(new Event('focus'))", ()).await;
    page.shows(LISTED, "headless").await;
}

/// `cut()` closes the page's socket and lets no other open, until `mend()`.
const CUTTABLE: &str = "{ const Real = WebSocket; let socket, isCut;
    window.WebSocket = function (url) { socket = new Real(url); if (isCut) socket.close(); return socket };
    window.cut = () => { isCut = true; socket.close() };
    window.mend = () => { isCut = false } }";

#[tokio::test]
async fn an_answer_is_whole_after_the_socket_drops_under_a_living_host() {
    let (cut, mended) = (Gate::new(), Gate::new());
    let answer = Reply::text("Before. ").hold(&cut).then_text("Between. ").hold(&mended).then_text("After.");
    let model = ScriptedModel::start([answer]).await;
    let host = Host::with(&model).await;
    let page = Page::start(&host).await;
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": CUTTABLE })).await;
    page.visit(&format!("/#token={}", host.token)).await;
    page.send("go").await;
    page.shows(ANSWER, "Before.").await;
    page.eval("cut()", ()).await;
    page.sees(LOST).await;
    cut.open();
    page.eval("mend()", ()).await;
    page.shows(ANSWER, "Before. Between.").await;
    mended.open();
    page.lacks(STOP).await;
    page.reads(ANSWER, &["Before. Between. After."]).await;
    page.equals_a_fresh_load().await;
}

#[tokio::test]
async fn escape_and_a_double_click_undo_nothing_more_and_a_short_window_keeps_its_controls() {
    let model = ScriptedModel::start([outside("true")]).await;
    let host = project(&model).start().await;
    let page = Page::open(&host).await;
    let screen = json!({ "width": 1000, "height": 620, "deviceScaleFactor": 1, "mobile": false });
    page.devtools("Emulation.setDeviceMetricsOverride", screen).await;
    page.send("/goal --check false Fix the mean").await;
    page.type_into(&format!("{APPROVAL} textarea"), &format!("a note{}", Key::Escape)).await;
    page.sees(&format!("{COMPOSER}:focus")).await;
    page.click("[data-opens=log]").await;
    page.sees("[data-panel=log]").await;
    page.holds(&format!(
        "document.querySelector('{APPROVAL}').checkVisibility({{ visibilityProperty: true }})"
    ))
    .await;
    page.type_into(COMPOSER, &Key::Escape).await;
    page.lacks("[data-panel]").await;

    for (queued, text) in ["one", "two", "three"].into_iter().enumerate() {
        page.send(text).await;
        page.counts("[data-queue] li", queued + 1).await;
    }
    let click = "new MouseEvent('click', { bubbles: true, detail: 2 })";
    page.each("[data-queue] [aria-label=Remove]", &format!("node.dispatchEvent({click})")).await;
    page.click("[data-queue] [aria-label=Remove]").await;
    page.reads("[data-queue] span", &["two", "three"]).await;
    page.write(&"a line\n".repeat(9)).await;
    page.holds(&format!("document.querySelector('{STOP}').getBoundingClientRect().bottom <= innerHeight"))
        .await;
    page.holds(&format!("{VIEWPORT}.clientHeight >= 60")).await;
    page.audit("crowded").await;
    page.reads(&format!("{APPROVAL} textarea"), &["a note"]).await;
    assert_eq!(page.session().await.log().await.count("turn/end"), 0);
}
