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
    compare("100 skills", async |part| extensions(&model, part).await).await;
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
    after_enter(page, prompt, &last_holds(ANSWER, &inputs::ending(prompt))).await.0
}

async fn command(page: &Page, line: &str, expected: &str) -> f64 {
    after_enter(page, line, &last_holds(&format!("{RESULT}, [data-notice=fork]"), expected)).await.0
}

fn last_holds(selector: &str, text: &str) -> String {
    format!("[...document.querySelectorAll('{selector}')].at(-1)?.textContent.includes('{text}')")
}

/// What a person does to a long session. It ends in a fork.
async fn history(page: &Page) -> Vec<(&'static str, f64)> {
    command(page, "/permissions ask", "ask").await;
    let allow = "document.querySelector('[data-approval] .primary')?.click()";
    let allowed = format!("({allow}, {})", last_holds(ANSWER, &inputs::ending("Change 2")));
    vec![
        ("a turn with an approval", after_enter(page, "Change 2", &allowed).await.0),
        ("changed files", command(page, "/diff", inputs::NOTES).await),
        ("undo", command(page, "/undo", "Rewound").await),
        ("compact", command(page, "/compact", "Compacted").await),
        ("rewind to the start", command(page, "/rewind 2 --force", "before turn 2.").await),
        ("redo", command(page, "/redo", "Took back").await),
        ("fork", command(page, "/fork", "forked here").await),
    ]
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
    figures(&page, [times, history(&page).await].concat()).await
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
    page.click("[data-opens=log]").await;
    figures(&page, [times, history(&page).await].concat()).await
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

async fn goal(page: &Page, line: &str, expected: &str) -> f64 {
    let (time, _) = after_enter(page, line, &last_holds("[data-transcript]", expected)).await;
    page.send("/new").await;
    page.sees(HERO).await;
    time
}

async fn extensions(model: &ScriptedModel, part: usize) -> Figures {
    let host = inputs::setup(model).start().await;
    inputs::extensions(&host.setup, 100 / part);
    let (page, _) = cold(&host, "/", COMPOSER).await;
    inputs::add_mcp_server(&page.session().await).await;
    let (skill, call) =
        (turn(&page, "Skill 0").await, turn(&page, &format!("Echo {}", 100_000 / part)).await);
    let paste = "const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(arguments[0])], 'shot', { type: 'image/png' }));
        document.querySelector('[data-composer]').dispatchEvent(new ClipboardEvent('paste', { clipboardData: data, bubbles: true }))";
    page.eval(paste, 3_000_000 / part).await;
    page.sees(".thumbnail").await;
    let times = vec![
        ("a turn that reads one", skill),
        ("a turn with 100 KB to an MCP tool", call),
        ("a turn with a 3 MB image", turn(&page, "Question 0").await),
    ];
    figures(&page, times).await
}

async fn files(model: &ScriptedModel, count: usize) -> Figures {
    let host = inputs::setup(model).start().await;
    inputs::workspace(&host.setup, count).await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    let mention = fill(COMPOSER, &format!("@{}.rs", count - 1));
    let times = vec![
        ("the first turn that changes a file", turn(&page, "Change 0").await),
        ("a later one", turn(&page, "Change 1").await),
        ("`glob`", turn(&page, "Find 7").await),
        ("a goal of three rounds", goal(&page, inputs::LONG_GOAL, "3 rounds is spent").await),
        (
            "a goal that the judge accepts",
            goal(&page, &format!("/goal {}", inputs::EASY_GOAL), "It is.").await,
        ),
        ("a sub-task that changes a file", turn(&page, "Delegate 0").await),
        (
            "add a worktree",
            after_enter(&page, "/worktree", &last_holds("[data-transcript]", "Working on the branch"))
                .await
                .0,
        ),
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
    page.click("[data-opens=changes]").await;
    let times = [times, vec![("make it with `edit`", turn(&page, "Edit 0").await)]].concat();
    figures(&page, times).await
}
