use goalpost_e2e::{page::*, *};

#[tokio::test]
async fn the_demo_plays_a_refused_claim_the_fix_and_the_report() {
    let setup = Host::setup().subcommand("demo");
    let scratch = setup.home();
    let host = setup.env("TMPDIR", scratch.to_str().unwrap()).start().await;
    let id = host.listed().await[0]["sessionId"].take();
    let page = Page::open_at(&host, &format!("/s/{}", id.as_str().unwrap())).await;
    page.shows("[data-demo]", "scripted").await;
    page.sees(&format!("{GOAL_BAR}[data-goal-phase=complete]")).await;

    let log = page.session().await.idle().await;
    let passed: Vec<_> = log.all("goal/check").iter().map(|run| &run["passed"]).collect();
    assert_eq!(passed, [false, false, true]);
    assert!(
        log.results()[2].contains("FAIL  February 2000") && log.results()[3].contains("is protected"),
        "{log}"
    );
    assert_eq!(log.last("goal/report")["changes"]["files"][0]["path"], "leap.sh");
    assert_eq!(log.count("approval/request"), 0);
}
