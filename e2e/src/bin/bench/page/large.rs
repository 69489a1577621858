//! The page on large inputs, and on a tenth of each.

use goalpost_e2e::{page::*, *};

use super::{after_enter, cold};
use crate::{duration, heading, inputs, row};

type Times = Vec<(&'static str, f64)>;

pub async fn measure() {
    heading(&["In the page", "A tenth", "Whole"]);
    let model = inputs::model().await;
    compare("5,000 turns", async |part| turns(&model, 5000 / part).await).await;
    compare("A million events", async |part| events(&model, 1_000_000 / part).await).await;
    compare("10,000 sessions", async |part| sessions(&model, 10_000 / part).await).await;
    compare("10 MB of output", async |part| output(&model, 10_000_000 / part).await).await;
    compare("A diff of 5,000 lines", async |part| diff(&model, 5000 / part).await).await;
}

async fn compare(input: &str, trial: impl AsyncFn(usize) -> Times) {
    for ((feature, tenth), (_, whole)) in trial(10).await.into_iter().zip(trial(1).await) {
        row(&format!("{input}: {feature}"), format!("{} | {}", duration(tenth), duration(whole)));
    }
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

async fn search(page: &Page, words: &str) -> f64 {
    let script = format!(
        "const field = document.querySelector('[name=search]');
         field.value = '{words}'; field.dispatchEvent(new Event('input', {{ bubbles: true }}))"
    );
    after(page, &script, ".hit").await
}

async fn jump(page: &Page) -> f64 {
    let script = "history.pushState(null, '', '?at=1'); dispatchEvent(new PopStateEvent('popstate'))";
    after(page, script, "[data-found]").await
}

async fn turns(model: &ScriptedModel, count: usize) -> Times {
    let mut host = inputs::setup(model).start().await;
    let id = inputs::turns(&mut host, count).await;
    let (page, _) = cold(&host, &format!("/s/{id}"), ANSWER).await;
    vec![("a turn", turn(&page, "Question 0").await), ("jump to the first message", jump(&page).await)]
}

async fn events(model: &ScriptedModel, count: usize) -> Times {
    let mut host = inputs::setup(model).start().await;
    let id = inputs::events(&mut host, count).await;
    let (page, opened) = cold(&host, &format!("/s/{id}"), ANSWER).await;
    vec![
        ("open, cold", opened),
        ("a turn", turn(&page, "Question 0").await),
        ("jump to the first message", jump(&page).await),
        ("open the log", after(&page, &click("[data-opens=log]"), ".log .event").await),
    ]
}

async fn sessions(model: &ScriptedModel, count: usize) -> Times {
    let mut host = inputs::setup(model).start().await;
    inputs::sessions(&mut host, count).await;
    let (page, listed) = cold(&host, "/", LISTED).await;
    vec![
        ("list, cold", listed),
        ("a turn", turn(&page, "Question 0").await),
        ("search", search(&page, "Question 777").await),
    ]
}

async fn output(model: &ScriptedModel, bytes: usize) -> Times {
    let host = inputs::setup(model).start().await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    vec![("its turn", turn(&page, &format!("Print {bytes}")).await)]
}

async fn diff(model: &ScriptedModel, lines: usize) -> Times {
    let host = inputs::setup(model).start().await;
    let (page, _) = cold(&host, "/", COMPOSER).await;
    let written = turn(&page, &format!("Rewrite {lines}")).await;
    page.click("[data-opens=changes]").await;
    page.click(".file summary").await;
    page.sees(".file .show-all").await;
    let whole = format!(".file .diff > :nth-child({})", lines.min(1000));
    vec![("its turn", written), ("show all of it", after(&page, &click(".file .show-all"), &whole).await)]
}
