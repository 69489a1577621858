//! The page on large inputs, and on a tenth of each.

use std::cell::Cell;

use futures::future::{join, join_all};
use goalpost_e2e::{page::*, *};

use super::{after_enter, cold};
use crate::{Driven, MIB, duration, heading, inputs, row};

struct Figures {
    times: Vec<(&'static str, f64)>,
    /// Of the page's script and wasm after all of those, in MiB.
    heap: f64,
}

async fn figures(page: &Page, times: Vec<(&'static str, f64)>) -> Figures {
    let heap = page
        .eval("return performance.memory.usedJSHeapSize + wasm.instance.exports.memory.buffer.byteLength", ())
        .await;
    Figures { times, heap: heap.as_f64().unwrap() / MIB }
}

pub async fn measure() {
    heading(&["In the page", "A tenth", "Whole"]);
    let model = inputs::model().await;
    compare("5,000 turns", async |part| turns(&model, 5000 / part).await).await;
    compare("A million events", async |part| events(&model, 1_000_000 / part).await).await;
    compare("10,000 sessions", async |part| sessions(&model, 10_000 / part).await).await;
    compare("10,000 goals", async |part| goals(&model, 10_000 / part).await).await;
    compare("50,000 files", async |part| files(&model, 50_000 / part).await).await;
    compare("100 other streams", async |part| streams(&model, 100 / part).await).await;
    compare("10 MB of output", async |part| output(&model, 10_000_000 / part).await).await;
    compare("A diff of 5,000 lines", async |part| diff(&model, 5000 / part).await).await;
}

async fn compare(input: &str, trial: impl AsyncFn(usize) -> Figures) {
    let (tenths, wholes) = (trial(10).await, trial(1).await);
    for ((feature, tenth), (_, whole)) in tenths.times.into_iter().zip(wholes.times) {
        row(&format!("{input}: {feature}"), format!("{} | {}", duration(tenth), duration(whole)));
    }
    row(&format!("{input}: memory"), format!("{:.0} MiB | {:.0} MiB", tenths.heap, wholes.heap));
}

/// The time from a script until `selector` matches.
async fn after(page: &Page, script: &str, selector: &str) -> f64 {
    let timed = format!(
        "const start = performance.now(), seen = watch(() => document.querySelector(arguments[0]));
         {script}; return seen.then(at => at - start)"
    );
    page.eval(&timed, selector).await.as_f64().unwrap()
}

async fn turn(page: &Page, prompt: &str) -> f64 {
    let last = format!("[...document.querySelectorAll('{ANSWER}')].at(-1)");
    after_enter(page, prompt, &format!("{last}?.textContent.includes('{}')", inputs::ending(prompt))).await.0
}

fn click(selector: &str) -> String {
    format!("document.querySelector('{selector}').click()")
}

fn fill(selector: &str, text: &str) -> String {
    format!(
        "const field = document.querySelector('{selector}');
         field.value = '{text}'; field.dispatchEvent(new Event('input', {{ bubbles: true }}))"
    )
}

async fn jump(page: &Page) -> f64 {
    let script = "history.pushState(null, '', '?at=1'); dispatchEvent(new PopStateEvent('popstate'))";
    after(page, script, "[data-found]").await
}

async fn turns(model: &ScriptedModel, count: usize) -> Figures {
    let mut host = inputs::setup(model).start().await;
    let id = inputs::turns(&mut host, count).await;
    let (page, _) = cold(&host, &format!("/s/{id}"), ANSWER).await;
    let times =
        vec![("a turn", turn(&page, "Question 0").await), ("jump to the first message", jump(&page).await)];
    figures(&page, times).await
}

async fn events(model: &ScriptedModel, count: usize) -> Figures {
    let mut host = inputs::setup(model).start().await;
    let id = inputs::events(&mut host, count).await;
    let (page, opened) = cold(&host, &format!("/s/{id}"), ANSWER).await;
    let times = vec![
        ("open, cold", opened),
        ("a turn", turn(&page, "Question 0").await),
        ("jump to the first message", jump(&page).await),
        ("open the log", after(&page, &click("[data-opens=log]"), ".log .event").await),
    ];
    figures(&page, times).await
}

async fn sessions(model: &ScriptedModel, count: usize) -> Figures {
    let mut host = inputs::setup(model).start().await;
    inputs::sessions(&mut host, count).await;
    let (page, listed) = cold(&host, "/", LISTED).await;
    let times = vec![
        ("list, cold", listed),
        ("a turn", turn(&page, "Question 0").await),
        ("search", after(&page, &fill("[name=search]", "Question 777"), ".hit").await),
    ];
    figures(&page, times).await
}

async fn goals(model: &ScriptedModel, count: usize) -> Figures {
    let mut host = inputs::setup(model).start().await;
    inputs::goals(&mut host, count).await;
    let (page, listed) = cold(&host, "/goals", "[data-goals] .objective").await;
    figures(&page, vec![("list, cold", listed)]).await
}

async fn files(model: &ScriptedModel, count: usize) -> Figures {
    let host = inputs::setup(model).start().await;
    inputs::workspace(&host.setup, count).await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    let mention = fill(COMPOSER, &format!("@{}.rs", count - 1));
    let times = vec![
        ("the first turn that changes a file", turn(&page, "Change 0").await),
        ("a later one", turn(&page, "Change 1").await),
        ("find a file for `@`", after(&page, &mention, "[role=option]").await),
    ];
    figures(&page, times).await
}

async fn streams(model: &ScriptedModel, count: usize) -> Figures {
    let host = inputs::setup(model).start().await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    let (mut others, is_done) = (join_all((0..count).map(|_| Driven::new(&host))).await, Cell::new(false));
    let others = join_all(others.iter_mut().map(async |other| {
        while !is_done.get() {
            other.answer("Stream 2000").await;
        }
    }));
    let own = async {
        let time = turn(&page, "Question 0").await;
        is_done.set(true);
        time
    };
    let (own, _) = join(own, others).await;
    figures(&page, vec![("a turn", own)]).await
}

async fn output(model: &ScriptedModel, bytes: usize) -> Figures {
    let host = inputs::setup(model).start().await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    let times = vec![("its turn", turn(&page, &format!("Print {bytes}")).await)];
    figures(&page, times).await
}

async fn diff(model: &ScriptedModel, lines: usize) -> Figures {
    let host = inputs::setup(model).start().await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    let written = turn(&page, &format!("Rewrite {lines}")).await;
    page.click("[data-opens=changes]").await;
    page.click(".file summary").await;
    page.sees(".file .show-all").await;
    let whole = format!(".file .diff > :nth-child({})", lines.min(1000));
    let times = vec![
        ("its turn", written),
        ("show all of it", after(&page, &click(".file .show-all"), &whole).await),
    ];
    figures(&page, times).await
}
