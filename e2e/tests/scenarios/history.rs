use goalpost_e2e::{page::*, *};

use crate::cast::VIEWPORT;

/// The events that the page loads first.
const FIRST_PAGE: usize = 60;

/// A log whose first page begins with the `command/done` of a bare `/goal`.
async fn cut_after_a_goal_run(host: &Host, last_command: &str) -> String {
    let session = host.new_session().await;
    session.prompt("/goal").await;
    session.call("goal.create", json!({ "objective": "one event" })).await;
    for command in ["/help"; FIRST_PAGE / 2 - 2].into_iter().chain([last_command]) {
        session.prompt(command).await;
    }
    assert_eq!(
        session.call("session.history", json!({ "limit": FIRST_PAGE })).await["events"][0]["type"],
        "command/done"
    );
    format!("/s/{}", session.id)
}

#[tokio::test]
async fn a_result_alone_has_no_bubble_until_the_older_page_and_the_view_holds_still() {
    let host = Host::keyless().await;
    let page = Page::open_at(&host, &cut_after_a_goal_run(&host, "/goal status").await).await;
    page.shows(&format!("{ROWS}:first-child{RESULT}"), "No goal is currently set.").await;
    page.reads(INPUT, &["/goal status"]).await;

    page.holds(&format!("{VIEWPORT}.scrollTop > 0")).await;
    let top = "document.querySelectorAll('[data-command-result]')[1].getBoundingClientRect().top";
    let before = page.eval(&format!("{VIEWPORT}.scrollTop = 0; return {top}"), ()).await;
    page.reads(INPUT, &["/goal", "/goal status"]).await;
    page.counts(RESULT, FIRST_PAGE / 2).await;
    page.holds(&format!("Math.abs({top} - {before}) < 2")).await;
}

#[tokio::test]
async fn older_history_is_loaded_instead_of_the_hero() {
    let host = Host::keyless().await;
    let page = Page::open_at(&host, &cut_after_a_goal_run(&host, "/help").await).await;
    page.sees(ACTIVE).await;
    page.reads(INPUT, &["/goal"]).await;
}

#[tokio::test]
async fn the_view_follows_an_answer_only_from_its_end() {
    let (gate, lines) = (Gate::new(), "A line.\n\n".repeat(80));
    let model = ScriptedModel::start([Reply::text(&lines).hold(&gate).then_text(lines + "The end.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    let at_end = format!("{VIEWPORT}.scrollHeight - {VIEWPORT}.scrollTop - {VIEWPORT}.clientHeight < 2");
    page.send("go").await;
    page.counts(&format!("{ANSWER} p"), 80).await;
    page.holds(&at_end).await;

    page.eval(&format!("{VIEWPORT}.scrollTop = 500"), ()).await;
    page.sees("[aria-label='Jump to the latest']").await;
    gate.open();
    page.shows(ANSWER, "The end.").await;
    page.holds(&format!("{VIEWPORT}.scrollTop == 500")).await;
    page.choose("Jump to the latest").await;
    page.holds(&at_end).await;
}

#[tokio::test]
async fn a_stored_image_is_drawn_in_its_message() {
    const PIXEL: &str = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
    let model = ScriptedModel::start([Reply::text("A dot.")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    let image = json!({ "type": "image", "mediaType": "image/gif", "data": PIXEL });
    session.call("session.prompt", json!({ "content": [image] })).await;

    let page = Page::open_at(&host, &format!("/s/{}", session.id)).await;
    page.holds(&format!("document.querySelector('{USER} img')?.naturalWidth == 1")).await;
}
