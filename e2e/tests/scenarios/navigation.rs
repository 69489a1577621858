use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

#[tokio::test]
async fn a_missing_or_wrong_token_is_explained_and_a_good_one_leaves_the_address() {
    let host = Host::keyless().await;
    let page = Page::start(&host).await;
    page.visit("/").await;
    page.shows("[data-token-screen]", "prints a link").await;
    page.type_into("input", &format!("wrong{}", Key::Enter)).await;
    page.shows("[data-token-screen] [role=alert]", "did not accept").await;

    page.visit(&format!("/#token={}", host.token)).await;
    page.sees(HERO).await;
    assert!(!page.address().await.contains(&host.token));
    page.holds("document.cookie == ''").await;
}

#[tokio::test]
async fn each_session_keeps_its_draft_across_links_and_the_back_button() {
    let model = ScriptedModel::start([Reply::text("Hello.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("first session").await;
    page.shows(ANSWER, "Hello.").await;
    page.write("a draft").await;

    page.click("[data-new-session]").await;
    page.sees(HERO).await;
    page.write("another").await;
    page.click(LISTED).await;
    page.shows(ANSWER, "Hello.").await;
    page.has_draft("a draft").await;
    page.back().await;
    page.sees(HERO).await;
    page.has_draft("another").await;
}

#[tokio::test]
async fn an_unknown_session_says_so_and_offers_a_new_one() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.visit("/s/nope").await;
    page.shows("[data-open-failure]", "no such session").await;
    page.click("[data-open-failure] button").await;
    page.sees(HERO).await;
}

#[tokio::test]
async fn the_page_forbids_frames_and_foreign_scripts_and_its_assets_are_immutable() {
    let host = Host::keyless().await;
    let get = async |path: &str| host.http.get(host.url(path)).send().await.unwrap();
    let index = get("/s/any").await;
    let policy = index.headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("inline"), "{policy}");

    let page = Page::open(&host).await;
    let inject = "document.head.appendChild(document.createElement('script')).text = 'window.ran = true'; return !!window.ran";
    assert_eq!(page.eval(inject, ()).await, false);
    until("the reason", async || page.take_console().await.to_string().contains("script-src")).await;

    let html = index.text().await.unwrap();
    let wasm =
        get(html.split('"').find(|part| part.ends_with(".wasm")).expect("the wasm is preloaded")).await;
    assert_eq!(wasm.headers()["content-type"], "application/wasm");
    assert!(wasm.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    assert_eq!(get("/assets/nope.js").await.status(), 404);
}
