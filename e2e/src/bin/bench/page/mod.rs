//! The page, timed by its own clock. "Visible" means in the DOM.

pub mod large;
mod opencode;

use std::time::Duration;

use goalpost_e2e::{page::*, *};

use crate::{SAMPLES, duration, heading, inputs, median, middle, row};

/// `watch(test)` resolves with the time at which the DOM first passes `test`.
const WATCH: &str = "window.watch = test => new Promise(resolve => {
    const observer = new MutationObserver(() => { if (test()) { observer.disconnect(); resolve(performance.now()) } });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
});";

/// The browser's figure for the heap leaves out the wasm's memory.
const KEEP_WASM: &str = "{
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = (...given) => instantiate(...given).then(made => window.wasm = made);
}";

/// Cold loads differ by a tenth from each other, and are cheap to repeat.
const COLD_SAMPLES: usize = 15;
const TURNS: usize = 500;
const LAST_WORD: &str = "THE-END";

/// The time until its end, and the longest task in between.
type Stream = (f64, f64);

pub async fn measure() {
    let model = inputs::model().await;
    let host = Host::with(&model).await;
    let peer = opencode::measure(&host, TURNS).await;
    heading(&["Measure", "Goalpost", "opencode"]);
    let beside = |own: String, peer: String| format!("{own} | {peer}");
    let (seen, painted) = cold_times(&host).await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    row("Cold page load", beside(load_of(&page).await, peer.load));
    row("Navigation to usable composer, cold", beside(median(seen), duration(peer.composer)));
    row("The same, until it is painted", beside(median(painted), String::new()));
    row("Bare `/goal`: Enter to result row, stored", beside(bare_goal(page).await, String::new()));
    let [short, long] = long_sessions().await;
    row(&format!("Open a session of {TURNS} turns, cold"), beside(short, duration(peer.long_session)));
    row("The same at ten times the turns", beside(long, String::new()));
    let measure = "20,000 Markdown deltas (100 KB) until the last is visible";
    row(measure, beside(shown(streaming().await), shown(peer.stream)));
}

/// A new browser's first visit, and the time until `selector` matches.
async fn cold(host: &Host, path: &str, selector: &str) -> (Page, f64) {
    let page = Page::in_new_browser(host).await;
    let time = visit_cold(host, &page, &host.url(&format!("{path}#token={}", host.token)), selector).await;
    (page, time)
}

async fn visit_cold(host: &Host, page: &Page, address: &str, selector: &str) -> f64 {
    // opencode's page would fetch from the internet. Both pages get the same treatment.
    page.devtools("Network.enable", json!({})).await;
    page.devtools("Network.setBlockedURLs", json!({ "urls": ["https://*"] })).await;
    // Another origin, so that the browser has started up but has cached nothing of the page.
    page.visit_address(&host.url("/healthz").replace("127.0.0.1", "localhost")).await;
    // Chromium goes on starting for a while, on the same cores.
    tokio::time::sleep(Duration::from_secs(1)).await;
    let source =
        format!("{WATCH} {KEEP_WASM} window.seen = watch(() => document.querySelector({}))", json!(selector));
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source })).await;
    page.visit_address(address).await;
    page.eval("return window.seen", ()).await.as_f64().unwrap()
}

async fn after_enter(page: &Page, text: &str, test: &str) -> Stream {
    after_enter_in(page, COMPOSER, text, test).await
}

/// From Enter until `test` holds.
async fn after_enter_in(page: &Page, composer: &str, text: &str, test: &str) -> Stream {
    page.type_into(composer, text).await;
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

/// Until the composer is enabled, and until the frame that first shows it.
async fn cold_times(host: &Host) -> (Vec<f64>, Vec<f64>) {
    let first_paint = "return new Promise(done => new PerformanceObserver(list =>
        list.getEntriesByName('first-contentful-paint').forEach(paint => done(paint.startTime))
    ).observe({ type: 'paint', buffered: true }))";
    let (mut seen, mut painted) = (Vec::new(), Vec::new());
    for _ in 0..COLD_SAMPLES {
        let (page, time) = cold(host, "/", COMPOSER).await;
        seen.push(time);
        painted.push(page.eval(first_paint, ()).await.as_f64().unwrap());
    }
    (seen, painted)
}

/// All that the page has fetched once it has come to rest.
async fn load_of(page: &Page) -> String {
    tokio::time::sleep(Duration::from_secs(2)).await;
    let sizes = "return performance.getEntries().filter(entry => 'transferSize' in entry).map(entry => entry.transferSize)";
    let sizes: Vec<f64> = serde_json::from_value(page.eval(sizes, ()).await).unwrap();
    format!("{:.0} KB, {} requests", sizes.iter().sum::<f64>() / 1000.0, sizes.len())
}

async fn bare_goal(page: Page) -> String {
    let mut samples = Vec::new();
    for shown in 0..25 {
        let test = format!("document.querySelectorAll('{RESULT}').length > {shown}");
        samples.push(after_enter(&page, "/goal", &test).await.0);
    }
    median(samples)
}

/// They take turns, so that both meet the same load on the machine.
async fn long_sessions() -> [String; 2] {
    let (model, mut sessions) = (inputs::model().await, Vec::new());
    for turns in [TURNS, 10 * TURNS] {
        let mut host = inputs::setup(&model).start().await;
        let path = format!("/s/{}", inputs::turns(&mut host, turns).await);
        sessions.push((host, path));
    }
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..COLD_SAMPLES {
        for ((host, path), samples) in sessions.iter_mut().zip(&mut times) {
            host.restart().await;
            samples.push(cold(host, path, ANSWER).await.1);
        }
    }
    times.map(median)
}

async fn markdown_model() -> ScriptedModel {
    let paragraph = "## A heading\n\nSome **bold** text with `code` and a [link](https://example.com).\n\n- one item\n- another\n\n";
    let text = paragraph.repeat(100_000 / paragraph.len()) + LAST_WORD;
    let respond = move |_: &Seen| Reply::deltas(text.as_bytes().chunks(5).map(String::from_utf8_lossy));
    ScriptedModel::responding(respond).await.without_recording()
}

async fn streaming() -> Stream {
    let model = markdown_model().await;
    let host = Host::with(&model).await;
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        let (page, _) = cold(&host, "/", COMPOSER).await;
        let test = format!("document.querySelector('{ANSWER}')?.textContent.includes('{LAST_WORD}')");
        samples.push(after_enter(&page, "Go", &test).await);
    }
    summed_up(samples)
}

/// The median time, and the longest task of all.
fn summed_up(samples: Vec<Stream>) -> Stream {
    let (times, tasks): (_, Vec<_>) = samples.into_iter().unzip();
    (middle(times), tasks.into_iter().fold(0.0, f64::max))
}

/// The browser reports only tasks of 50 ms and more.
fn shown((time, longest): Stream) -> String {
    format!(
        "{}; longest task {}",
        duration(time),
        if longest > 0.0 { duration(longest) } else { "under 50 ms".into() }
    )
}
