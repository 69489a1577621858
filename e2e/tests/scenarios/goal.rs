use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

#[tokio::test]
async fn a_goal_edits_a_file_across_rounds_and_completes() {
    let edit = |old, new| Reply::call("edit", json!({ "path": "count.txt", "old": old, "new": new }));
    let complete = Reply::call("update_goal", json!({ "status": "complete", "reason": "It says three." }));
    let replies = [edit("one", "two"), Reply::text("Closer."), edit("two", "three"), Reply::text("There.")];
    let model = ScriptedModel::start(replies.into_iter().chain([complete, Reply::text("Done.")])).await;
    let host = Host::setup().model(&model).file("count.txt", "one\n").start().await;
    let page = Page::open(&host).await;
    page.send("/goal --no-judge count to three").await;

    page.shows(&format!("{GOAL_BAR}[data-goal-phase=complete]"), "It says three.").await;
    page.shows(GOAL_BAR, "3 / 100").await;
    page.reads("[data-goal-round]", &["Round 1", "Round 2", "Round 3"]).await;
    page.reads("[data-tool=edit] .diff .added", &["+two", "+three"]).await;
    page.reads(&format!("{LISTED} .title"), &["count to three"]).await;
    page.lacks(&format!("{USER}, {STOP}")).await;
    assert_eq!(host.setup.read("count.txt"), "three\n");
    page.equals_a_fresh_load().await;
}

#[tokio::test]
async fn the_bar_edits_pauses_resumes_and_clears() {
    let model = ScriptedModel::responding(|_| Reply::text("Working").then_keep_alive()).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("/goal tidy up").await;
    page.sees(&format!("{GOAL_BAR}[data-armed=true]")).await;

    page.choose("Edit goal").await;
    page.type_into(&format!("{GOAL_BAR} textarea"), &format!(" the docs{}", Key::Enter)).await;
    page.reads(&format!("{GOAL_BAR} .objective"), &["tidy up the docs"]).await;
    page.choose("Pause goal").await;
    page.shows(&format!("{GOAL_BAR}[data-goal-phase=paused]"), "You paused it.").await;
    page.choose("Resume goal").await;
    page.sees(&format!("{GOAL_BAR}[data-armed=true]")).await;
    page.choose("Clear goal").await;
    page.lacks(GOAL_BAR).await;
    assert_eq!(page.session().await.goal().await, Value::Null);
    page.counts(RESULT, 1).await;
}

#[tokio::test]
async fn the_bar_says_why_a_goal_is_not_running_after_a_restart() {
    let model = ScriptedModel::responding(|_| Reply::text("Working").then_keep_alive()).await;
    let mut host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("/goal --tokens 2M tidy up").await;
    page.shows(ANSWER, "Working").await;

    host.restart().await;
    page.shows(&format!("{GOAL_BAR}[data-goal-phase=active][data-armed=false]"), "The host restarted.").await;
    page.shows(GOAL_BAR, "/ 2M").await;
}
