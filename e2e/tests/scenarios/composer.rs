use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

/// Keeps every later call from the host until `release()`.
const SLOW_HOST: &str = "const send = fetch, held = new Promise(go => window.release = go);
    window.fetch = (...request) => held.then(() => send(...request))";

#[tokio::test]
async fn the_menu_completes_a_name_also_from_a_chinese_comma() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.write("/go").await;
    page.shows("[role=option][aria-selected=true]", "/goal").await;
    page.press(&[Key::Tab]).await;
    page.has_draft("/goal ").await;
    page.lacks("[role=option][aria-selected=true]").await;

    page.press(&[Key::Backspace; 6]).await;
    page.write("、").await;
    let second = page.texts("[role=option] .name").await.remove(1);
    page.press(&[Key::Down, Key::Enter]).await;
    page.has_draft(&format!("{second} ")).await;
    assert!(page.session().await.log().await.is_empty());
}

#[tokio::test]
async fn enter_that_confirms_input_method_text_sends_and_picks_nothing() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    let enter = |code| json!({ "type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": code });
    page.write("/").await;
    page.devtools("Input.imeSetComposition", json!({ "text": "go", "selectionStart": 2, "selectionEnd": 2 }))
        .await;
    page.devtools("Input.dispatchKeyEvent", enter(13)).await;
    page.has_draft("/go").await;

    // Safari's order: the composition ends, and then its Enter arrives.
    page.devtools("Input.insertText", json!({ "text": "goal 修复" })).await;
    page.devtools("Input.dispatchKeyEvent", enter(229)).await;
    page.has_draft("/goal 修复").await;
    page.send("测试").await;
    page.reads(INPUT, &["/goal 修复测试"]).await;
}

#[tokio::test]
async fn enter_twice_on_a_slow_host_sends_one_message() {
    let model = ScriptedModel::start([Reply::text("Once.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.eval(SLOW_HOST, ()).await;
    page.write("hello").await;
    page.press(&[Key::Enter, Key::Enter]).await;
    page.eval("release()", ()).await;

    page.shows(ANSWER, "Once.").await;
    assert_eq!(page.session().await.idle().await.count("user/message"), 1);
    page.reads(&format!("{LISTED} .title"), &["hello"]).await;
}

#[tokio::test]
async fn a_refused_prompt_never_overwrites_newer_typing() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.eval(SLOW_HOST, ()).await;
    page.send("older words").await;
    page.write("newer words").await;
    page.eval("release()", ()).await;

    page.shows(ERROR, "older words").await;
    page.has_draft("newer words").await;
    page.reload().await;
    page.has_draft("older words\n\nnewer words").await;
}

#[tokio::test]
async fn during_a_turn_enter_queues_and_a_restart_holds_the_queue() {
    let model = ScriptedModel::start([Reply::text("Busy").then_keep_alive(), Reply::text("Next.")]).await;
    let mut host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("first").await;
    page.shows(ANSWER, "Busy").await;
    page.write("unwanted").await;
    page.press(&[Key::Control, Key::Enter]).await;
    page.shows("[data-queue]", "Steering").await;
    page.choose("Remove").await;
    page.lacks("[data-queue]").await;
    page.send("second").await;
    page.shows("[data-queue]", "second").await;

    host.restart().await;
    page.sees("[data-notice=interrupted]").await;
    page.choose("Send now").await;
    page.shows(ANSWER, "Next.").await;
    page.reads(USER, &["first", "second"]).await;
}
