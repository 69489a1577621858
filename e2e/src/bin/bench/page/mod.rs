//! The page, timed by its own clock. "Visible" means in the DOM.

mod large;

use std::time::Duration;

use goalpost_e2e::{page::*, *};

use crate::{SAMPLES, inputs, median, row};

/// `watch(test)` resolves with the time at which the DOM first passes `test`.
const WATCH: &str = "window.watch = test => new Promise(resolve => {
    const observer = new MutationObserver(() => { if (test()) { observer.disconnect(); resolve(performance.now()) } });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
});";

pub async fn measure() {
    cold_load().await;
    for turns in [500, 5000] {
        long_session(turns).await;
    }
    streaming().await;
    large::measure().await;
}

/// A new browser's first visit, and the time until `selector` matches.
async fn cold(host: &Host, path: &str, selector: &str) -> (Page, f64) {
    let page = Page::in_new_browser(host).await;
    // Another origin, so that the browser has started up but has cached nothing of the page.
    page.visit_address(&host.url("/healthz").replace("127.0.0.1", "localhost")).await;
    // Chromium goes on starting for a while, on the same cores.
    tokio::time::sleep(Duration::from_secs(1)).await;
    let source = format!("{WATCH} window.seen = watch(() => document.querySelector({}))", json!(selector));
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source })).await;
    page.visit(&format!("{path}#token={}", host.token)).await;
    let time = page.eval("return window.seen", ()).await.as_f64().unwrap();
    (page, time)
}

/// The time from Enter until `test` holds, and the longest task in between.
async fn after_enter(page: &Page, text: &str, test: &str) -> (f64, f64) {
    page.write(text).await;
    let script = format!(
        "window.longest = 0;
         new PerformanceObserver(list => list.getEntries().forEach(task => longest = Math.max(longest, task.duration)))
             .observe({{ type: 'longtask' }});
         addEventListener('keydown', () => window.pressed = performance.now(), {{ once: true, capture: true }});
         window.seen = watch(() => {test});"
    );
    page.eval(&script, ()).await;
    page.press(&[fantoccini::key::Key::Enter]).await;
    let settled =
        "return seen.then(at => new Promise(done => setTimeout(() => done([at - pressed, longest]), 200)))";
    serde_json::from_value(page.eval(settled, ()).await).unwrap()
}

async fn cold_load() {
    let host = Host::keyless().await;
    let mut samples = Vec::new();
    for _ in 1..SAMPLES {
        samples.push(cold(&host, "/", COMPOSER).await.1);
    }
    let (page, time) = cold(&host, "/", COMPOSER).await;
    samples.push(time);
    page.holds(
        "performance.getEntriesByType('resource').some(entry => entry.name.endsWith('workspace.list'))",
    )
    .await;
    let sizes = "return performance.getEntries().filter(entry => 'transferSize' in entry).map(entry => entry.transferSize)";
    let sizes: Vec<f64> = serde_json::from_value(page.eval(sizes, ()).await).unwrap();
    row("Cold page load", format!("{:.0} KB, {} requests", sizes.iter().sum::<f64>() / 1000.0, sizes.len()));
    row("Navigation to usable composer, cold", median(samples));

    let mut samples = Vec::new();
    for shown in 0..15 {
        let test = format!("document.querySelectorAll('{RESULT}').length > {shown}");
        samples.push(after_enter(&page, "/goal", &test).await.0);
    }
    row("Bare `/goal`: Enter to result row, stored", median(samples));
}

async fn long_session(turns: usize) {
    let model = inputs::model().await;
    let mut host = inputs::setup(&model).start().await;
    let id = inputs::turns(&mut host, turns).await;
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        host.restart().await;
        samples.push(cold(&host, &format!("/s/{id}"), ANSWER).await.1);
    }
    row(&format!("Open a session of {turns} turns, cold"), median(samples));
}

async fn streaming() {
    let paragraph = "## A heading\n\nSome **bold** text with `code` and a [link](https://example.com).\n\n- one item\n- another\n\n";
    let text = paragraph.repeat(100_000 / paragraph.len()) + "THE-END";
    let respond = move |_: &Seen| Reply::deltas(text.as_bytes().chunks(5).map(String::from_utf8_lossy));
    let model = ScriptedModel::responding(respond).await.without_recording();
    let host = Host::with(&model).await;
    let (mut samples, mut longest) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        let (page, _) = cold(&host, "/", COMPOSER).await;
        let test = format!("document.querySelector('{ANSWER}')?.textContent.includes('THE-END')");
        let (time, task) = after_enter(&page, "Go", &test).await;
        samples.push(time);
        longest.push(task);
    }
    // The browser reports only tasks of 50 ms and more.
    let longest = Some(median(longest)).filter(|task| task != "0.0 ms").unwrap_or("under 50 ms".into());
    row(
        "20,000 Markdown deltas (100 KB) until the last is visible",
        format!("{}; longest task {longest}", median(samples)),
    );
}
