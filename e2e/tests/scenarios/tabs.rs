use std::process::Stdio;

use goalpost_e2e::{page::*, *};

#[tokio::test]
async fn ten_tabs_all_load_and_send() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    let mut tabs = Vec::new();
    for _ in 0..10 {
        tabs.push(page.second_tab().await);
    }
    for (number, tab) in tabs.into_iter().enumerate() {
        page.switch_to(tab).await;
        page.send("/goal status").await;
        page.counts(RESULT, number + 1).await;
    }
}

#[tokio::test]
async fn a_page_from_before_an_upgrade_reloads_with_its_draft() {
    let mut host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.write("half a thought").await;
    page.eval("window.old = true", ()).await;
    host.kill().await;
    page.sees(LOST).await;
    host.restart().await;
    page.lacks(LOST).await;
    page.holds("window.old").await;

    host.kill().await;
    page.eval("document.querySelector('link[rel=preload]').href = '/assets/page-older.wasm'", ()).await;
    host.restart().await;
    page.holds("!window.old").await;
    page.has_draft("half a thought").await;
}

#[tokio::test]
async fn the_page_does_not_load_in_a_frame() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.visit("/healthz").await;
    let frame = "const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: '/' }));
        return new Promise(done => frame.onload = () => done(frame.contentDocument?.title ?? 'refused'))";
    assert_eq!(page.eval(frame, ()).await, "refused");
    until("the reason", async || page.take_console().await.to_string().contains("frame-ancestors")).await;
}

#[tokio::test]
async fn a_session_that_another_process_has_says_where_until_it_is_free() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("On it.").hold(&gate), Reply::text("Mine now.")]).await;
    let host = Host::with(&model).await;
    let id = host.new_session().await.id;
    let page = Page::open_at(&host, &format!("/s/{id}")).await;
    let mut owner = host.setup.command();
    let mut owner = owner.args(["run", "--session", &id, "go"]).stdout(Stdio::null()).spawn().unwrap();
    let place = format!("open in `goalpost run` (process {})", owner.id().unwrap());
    page.shows("[data-read-only]", &place).await;
    page.prefer_language("zh-CN").await;
    page.reload().await;
    page.shows("[data-read-only]", "此会话已在 `goalpost run`（进程").await;
    page.shows(USER, "go").await;

    gate.open();
    assert!(owner.wait().await.unwrap().success());
    page.lacks("[data-read-only]").await;
    page.send("me too").await;
    page.shows(ANSWER, "Mine now.").await;
}
