use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

#[tokio::test]
async fn the_language_follows_the_browser_until_one_is_chosen() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.prefer_language("zh-CN").await;
    page.reload().await;
    page.send("/goal Cancelled.\nCancelled.").await;
    page.sees(&format!("html[lang=zh-CN] {INPUT}[aria-label=命令输入]")).await;
    page.shows(RESULT, "已创建目标：Cancelled.\nCancelled.\n状态：进行中，未启动。尚未连接模型。").await;
    page.send("/nope").await;
    page.shows(ERROR, "未知命令：/nope").await;

    page.choose("设置").await;
    page.pick("语言", "en").await;
    page.sees("html[lang=en]").await;
    page.shows(RESULT, "Goal created").await;
    page.has_draft("/nope").await;
}

#[tokio::test]
async fn a_chosen_theme_beats_the_systems_before_the_page_has_started() {
    let host = Host::keyless().await;
    let page = Page::open(&host).await;
    let background = async |system| {
        page.prefer_theme(system).await;
        page.style("body", "background-color").await
    };
    let dark = background("dark").await;
    assert_ne!(background("light").await, dark);
    page.choose("Settings").await;
    page.pick("Theme", "dark").await;
    assert_eq!(background("light").await, dark);

    let stall = json!({ "source": "WebAssembly.instantiate = () => new Promise(() => {})" });
    page.devtools("Page.addScriptToEvaluateOnNewDocument", stall).await;
    page.visit("/").await;
    page.lacks(".app").await;
    assert_eq!(background("light").await, dark);
}

#[tokio::test]
async fn tab_reaches_every_control() {
    let model = ScriptedModel::start([Reply::text("Hi.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("hello").await;
    page.session().await.logged("turn/end").await;
    page.reload().await;
    page.sees(LISTED).await;
    page.write("a draft").await;
    page.eval(
        "window.reached = new Set(); addEventListener('focusin', event => reached.add(event.target))",
        (),
    )
    .await;
    let controls = ":is(.sidebar, .composer) :is(a, button, input, select, textarea)";
    let missed =
        async || page.each(controls, "node.checkVisibility() && !reached.has(node) && node.outerHTML").await;
    eventually("every control to have had the focus", async || {
        page.press(&[Key::Tab]).await;
        missed().await.into_iter().find(Value::is_string).map_or(Ok(()), Err)
    })
    .await;
}
