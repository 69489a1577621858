use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

async fn shows_the_bubble_and_then_the_result(page: &Page) {
    page.sees(ACTIVE).await;
    page.reads(INPUT, &["/goal"]).await;
    page.shows(&format!("{INPUT} + {RESULT}"), "No goal is currently set.").await;
    page.counts(ROWS, 2).await;
    assert_eq!(page.session().await.log().await.types(), ["command/run", "command/done"]);
}

#[tokio::test]
async fn a_bare_goal_with_no_model_outlives_a_reload_and_a_restart() {
    let mut host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.sees(HERO).await;
    let address = page.address().await;

    page.send("/goal").await;
    shows_the_bubble_and_then_the_result(&page).await;
    page.has_draft("").await;
    page.reload().await;
    shows_the_bubble_and_then_the_result(&page).await;

    host.restart().await;
    page.visit("/").await;
    shows_the_bubble_and_then_the_result(&page).await;
    assert_eq!(page.address().await, address, "the blank session is reused");
    assert_eq!(page.session().await.log().await.last("command/run")["source"], "web");
    assert!(host.listed().await.is_empty());
    page.lacks(LISTED).await;
}

#[tokio::test]
async fn the_bubble_keeps_line_breaks_and_is_a_plain_labelled_monospace_bubble() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.send("/goal first line\n  second line  \n").await;

    page.reads(INPUT, &["/goal first line\n  second line"]).await;
    page.shows(RESULT, "first line\n  second line").await;
    page.sees(&format!("{INPUT}[role=group][aria-label='Command input']")).await;
    page.lacks(&format!("{INPUT} *")).await;
    assert_eq!(
        [page.style(INPUT, "font-size").await, page.style(INPUT, "line-height").await],
        ["14px", "22px"]
    );
    assert!(page.style(INPUT, "font-family").await.ends_with("monospace"));
    let gap = |side| {
        format!("node.getBoundingClientRect().{side} - node.parentNode.getBoundingClientRect().{side}")
    };
    assert_eq!(page.each(INPUT, &gap("right")).await, [0]);
    assert_ne!(page.each(INPUT, &gap("left")).await, [0]);
}

#[tokio::test]
async fn without_the_goal_view_the_command_runs_and_only_its_result_shows() {
    let host = Host::setup().args(&["--without", "goal-view"]).start().await;
    let page = Page::open(&host).await;
    page.send("/goal ship it").await;

    page.shows(&format!("{HERO} {RESULT}"), "ship it").await;
    page.lacks(&format!("{INPUT}, {GOAL_BAR}")).await;
    assert_eq!(page.session().await.goal().await["objective"], "ship it");
}

#[tokio::test]
async fn help_stays_on_the_hero_with_all_its_text() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.shows("[data-no-model]", "Commands already work").await;
    page.send("/help").await;

    let log = page.session().await.logged("command/done").await;
    page.shows(&format!("{HERO} {RESULT}"), log.last("command/done")["text"].as_str().unwrap()).await;
    page.reload().await;
    page.sees(&format!("{HERO} {RESULT}")).await;
    page.lacks(INPUT).await;
}

#[tokio::test]
async fn a_usage_error_gives_the_draft_back_and_it_outlives_a_reload() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.send("/goal edit").await;

    page.shows(ERROR, "Nothing to change").await;
    page.shows(&format!("{RESULT}[data-status=error]"), "Nothing to change").await;
    page.has_draft("/goal edit").await;
    page.lacks("[data-send-as-message]").await;
    page.reload().await;
    page.has_draft("/goal edit").await;
}

#[tokio::test]
async fn an_unknown_command_is_kept_and_can_be_sent_as_a_message() {
    let model = ScriptedModel::start([Reply::text("It maps names."), Reply::text("A picture.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("/etc/hosts explain this").await;

    page.sees(ERROR).await;
    page.has_draft("/etc/hosts explain this").await;
    assert!(page.session().await.log().await.is_empty());
    page.choose("Send as message").await;
    page.shows(ANSWER, "It maps names.").await;
    page.lacks(ERROR).await;

    page.write("/tmp/a.png and this").await;
    page.press(&[Key::Alt, Key::Enter]).await;
    page.reads(USER, &["/etc/hosts explain this", "/tmp/a.png and this"]).await;
}

#[tokio::test]
async fn two_live_tabs_equal_a_cold_load() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    let first = page.second_tab().await;
    page.send("/goal one\ntwo").await;
    page.counts(RESULT, 1).await;
    page.send("/help").await;
    page.counts(RESULT, 2).await;
    let in_second = page.transcript_html().await;

    page.switch_to(first).await;
    page.counts(RESULT, 2).await;
    assert_eq!(page.transcript_html().await, in_second);
    page.equals_a_fresh_load().await;
}
