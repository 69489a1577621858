//! Long sessions and huge texts. Smoothness is tested by what causes it: how little of the page is touched.

use std::time::Duration;

use goalpost_e2e::{page::*, *};

use crate::cast::*;

const JUMP: &str = "[aria-label='Jump to the latest']";

async fn numbering_model() -> ScriptedModel {
    ScriptedModel::responding(|seen| Reply::text(format!("answer {}", seen.index))).await
}

async fn session_of(host: &Host, turns: usize) -> Session {
    let session = host.new_session().await;
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": session.id })).await;
    for turn in 0..turns {
        session.prompt(&format!("question {turn}")).await;
        socket.events_through("turn/end").await;
    }
    session
}

fn in_view(selector: &str) -> String {
    format!(
        "(top => top > {VIEWPORT}.getBoundingClientRect().top && top < {VIEWPORT}.clientHeight)\
         (document.querySelector('{selector}')?.getBoundingClientRect().top)"
    )
}

/// As a reader would, so that every row on the way is loaded.
async fn scroll_to_the_end(page: &Page) {
    page.holds(&format!(
        "({VIEWPORT}.scrollTop = {VIEWPORT}.scrollHeight, !document.querySelector(\"{JUMP}\"))"
    ))
    .await;
}

#[tokio::test]
async fn a_link_far_back_loads_only_what_is_near_it_and_later_work_does_not_disturb_it() {
    let model = numbering_model().await;
    let host = Host::with(&model).await;
    let session = session_of(&host, 150).await;
    session.prompt("/rewind 13").await;
    session.prompt("/redo").await;
    let page = Page::open_at(&host, &format!("/s/{}?at=72", session.id)).await;
    page.reads("[data-found]", &["question 10"]).await;
    let holds =
        |words: &str| format!("document.querySelector('[data-transcript]').textContent.includes('{words}')");
    page.holds(&format!("{} && !{}", holds("answer 30"), holds("answer 100"))).await;
    // The turn after the last loaded one is unknown, and a fork with no turn would copy all of them.
    page.holds(&format!(
        "[...document.querySelectorAll('{ANSWER}')].some(it => it.querySelectorAll('button').length == 1)"
    ))
    .await;

    session.run("from elsewhere").await;
    session.prompt("/rewind 20").await;
    page.holds(&format!("{} && !{}", holds("answer 18"), holds("answer 19"))).await;
    session.prompt("/redo").await;
    page.holds(&holds("answer 19")).await;
    page.holds(&in_view("[data-found]")).await;

    page.send("from here").await;
    page.holds(&format!("{} && {} && !{}", holds("from elsewhere"), holds("answer 151"), holds("answer 19")))
        .await;
    page.lacks(JUMP).await;
}

#[tokio::test]
async fn a_long_rewound_stretch_is_not_loaded_until_a_redo_brings_it_back() {
    let model = numbering_model().await;
    let host = Host::with(&model).await;
    let session = session_of(&host, 300).await;
    session.prompt("/rewind 3").await;
    let page = Page::open_at(&host, &format!("/s/{}?at=1000", session.id)).await;
    page.shows("[data-found]", "rewound to here").await;
    page.lacks(JUMP).await;
    page.reads(USER, &["question 0", "question 1"]).await;
    let pages = "return performance.getEntriesByType('resource').filter(it => it.name.endsWith('session.history')).length";
    assert!(page.eval(pages, ()).await.as_u64().unwrap() <= 2);

    session.prompt("/redo").await;
    page.holds("document.querySelector('[data-transcript]').textContent.includes('answer 299')").await;
    page.holds(&format!("({VIEWPORT}.scrollTop = 0, document.querySelectorAll('{USER}').length == 300)"))
        .await;
}

#[tokio::test]
async fn a_rewind_to_a_first_turn_that_a_command_began_leaves_nothing_above_it() {
    let model = ScriptedModel::responding(|_| Reply::text("An answer.")).await;
    let host = Host::with(&model).await;
    for first in ["Hello", "/review"] {
        let session = host.new_session().await;
        for prompt in [first].into_iter().chain(["More"; 20]) {
            session.run(prompt).await;
        }
        session.prompt("/rewind 1").await;
        let page = Page::open_at(&host, &format!("/s/{}", session.id)).await;
        page.shows(ROWS, "rewound to here").await;
        page.lacks(".older").await;
        page.counts(ROWS, 2).await;
    }
}

#[tokio::test]
async fn a_link_to_an_old_event_loads_scrolls_to_and_marks_its_row() {
    let model = numbering_model().await;
    let host = Host::with(&model).await;
    let session = session_of(&host, 90).await;
    let log = session.log().await;
    let said = |words: &str| log.iter().find(|event| event["data"]["text"] == words).unwrap()["seq"].clone();
    let page = Page::open_at(&host, &format!("/s/{}?at={}", session.id, said("answer 20"))).await;
    page.reads("[data-found]", &["answer 20"]).await;
    page.holds(&in_view("[data-found]")).await;

    let within =
        "history.pushState(null, '', `?at=${arguments[0]}`); dispatchEvent(new PopStateEvent('popstate'))";
    page.eval(within, said("answer 1")).await;
    page.reads("[data-found]", &["answer 1"]).await;
    page.holds(&in_view("[data-found]")).await;
}

#[tokio::test]
async fn typing_beside_800_rows_a_huge_block_and_an_open_fence_touches_only_the_end_of_the_fence() {
    let (gate, line) = (Gate::new(), "let value = compute(first, second); // and a remark\n");
    let fence = Reply::text(format!("```rust\n{}", line.repeat(1000))).hold(&gate);
    let fence = (0..500).fold(fence, |reply, _| reply.then_text(line)).then_text("LAST").then_keep_alive();
    let fence = fence.paced(Duration::from_millis(5));
    let model = ScriptedModel::responding(move |seen| match seen.last_text() {
        "huge" => Reply::text(format!("```\n{}\n```", "x".repeat(1_600_000))),
        "stream" => fence.clone(),
        _ => Reply::text("An answer."),
    })
    .await;
    let host = Host::setup().model(&model).table("models.model.context_tokens = 100000000").start().await;
    let session = session_of(&host, 400).await;
    session.run("huge").await;
    let page = Page::open(&host).await;
    page.visit(&format!("/s/{}?at=1", session.id)).await;
    page.sees("[data-found]").await;
    scroll_to_the_end(&page).await;
    page.counts(ROWS, 802).await;
    page.holds("document.querySelector('[data-transcript]').textContent.length < 300000").await;
    page.send("stream").await;
    page.holds("document.querySelector('pre[data-language=rust]')?.textContent.length == 52000").await;

    let watch = "window.stray = 0;
        const open = document.querySelector('pre[data-language=rust]'), settled = [...open.children].slice(0, -1);
        const isStray = ({ target }) => !open.contains(target) || settled.some(part => part.contains(target));
        new MutationObserver(changes => stray += changes.filter(isStray).length).observe(
            document.querySelector('[data-transcript]'),
            { subtree: true, childList: true, characterData: true, attributes: true });
        return settled.length";
    assert!(page.eval(watch, ()).await.as_u64().unwrap() > 5);
    gate.open();
    let typed = "typing while all of that goes on ".repeat(4);
    page.write(&typed).await;
    page.has_draft(&typed).await;
    let whole = line.repeat(1500) + "LAST";
    page.holds(&format!("document.querySelector('pre[data-language=rust]').textContent == {}", json!(whole)))
        .await;
    assert_eq!(page.eval("return stray", ()).await, 0);
}

#[tokio::test]
async fn the_view_holds_still_when_older_history_loads_in_the_middle_of_a_stream() {
    let model = ScriptedModel::responding(|seen| match seen.last_text() {
        "stream" => Reply::deltas(vec!["A line.\n\n"; 5000]).paced(Duration::from_millis(20)),
        _ => Reply::text("An answer."),
    })
    .await;
    let host = Host::with(&model).await;
    let session = session_of(&host, 70).await;
    let page = Page::open_at(&host, &format!("/s/{}", session.id)).await;
    page.send("stream").await;
    page.shows(ANSWER, "A line.").await;

    let scroll_up = format!(
        "window.row = document.querySelector('{USER}'); {VIEWPORT}.scrollTop = 0;
         window.lines = document.querySelectorAll('[aria-busy] p').length; return row.getBoundingClientRect().top"
    );
    let top = page.eval(&scroll_up, ()).await;
    page.holds(&format!("document.querySelector('{USER}') != row")).await;
    page.holds("document.querySelectorAll('[aria-busy] p').length > lines + 20").await;
    page.holds(&format!("Math.abs(row.getBoundingClientRect().top - {top}) < 2")).await;

    let at_end = format!("{VIEWPORT}.scrollHeight - {VIEWPORT}.scrollTop - {VIEWPORT}.clientHeight < 2");
    page.eval(&format!("{VIEWPORT}.scrollTop = {VIEWPORT}.scrollHeight"), ()).await;
    page.lacks(JUMP).await;
    page.holds(&at_end).await;
}

#[tokio::test]
async fn the_list_of_goals_shows_a_hundred_and_then_all_and_a_resumed_one_keeps_its_place() {
    let model = ScriptedModel::responding(|_| Reply::text("Working.").hold(&Gate::new())).await;
    let host = Host::with(&model).await;
    for goal in 0..101 {
        let session = host.new_session().await;
        session.prompt(&format!("/goal Objective {goal}")).await;
        session.prompt("/goal pause").await;
    }
    let (page, objectives) = (Page::open(&host).await, "[data-goals] .objective");
    page.visit("/goals").await;
    page.counts(objectives, 100).await;
    page.click("[data-goals] .show-all").await;
    page.counts(objectives, 101).await;
    let before = page.texts(objectives).await;
    page.eval("[...document.querySelectorAll('[data-goals] .actions button')].at(-1).click()", ()).await;
    page.counts("[data-goals] [aria-label^=Pause]", 1).await;
    assert_eq!(page.texts(objectives).await, before);
}
