use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

#[tokio::test]
async fn one_panel_connects_a_model_and_the_key_never_comes_back() {
    let model = ScriptedModel::start([Reply::text("Connected.")]).await.listing(["small", "large"]);
    let mut host = Host::keyless().await;
    let page = Page::open(&host).await;
    page.write("hello").await;
    page.choose("Connect a model").await;
    page.type_into("dialog [name=key]", "meant-for-another").await;
    page.pick("Provider", "deepseek").await;
    page.holds("document.querySelector('dialog [name=key]').value == ''").await;
    page.fill("dialog [name=address]", &host.url("/no-provider")).await;
    page.type_into("dialog [name=key]", &format!("sk-secret{}", Key::Enter)).await;
    page.shows("dialog [role=alert]", "deepseek").await;

    page.fill("dialog [name=address]", &model.base_url()).await;
    page.choose("Test the connection").await;
    page.pick("Model", "deepseek/small").await;
    page.audit("model-tested").await;
    page.choose("Use this model").await;
    page.lacks("[data-no-model], dialog[open]").await;
    page.send(" there").await;
    page.shows(ANSWER, "Connected.").await;

    let request = model.request(0).await;
    assert_eq!((request.model.as_str(), request.last_text()), ("small", "hello there"));
    assert_eq!(request.headers["authorization"], "Bearer sk-secret");
    page.holds(
        "!(document.body.innerHTML + JSON.stringify([localStorage, sessionStorage])).includes('sk-secret')",
    )
    .await;

    host.restart().await;
    page.reload().await;
    page.sees(".picker option[value='deepseek/large']").await;
    page.pick("Model", "").await;
    page.choose("Test the connection").await;
    page.click("dialog option[value='deepseek/large']").await;
    page.choose("Use this model").await;
    page.reads(".picker.model option:checked", &["deepseek/large"]).await;
    assert_eq!(host.call("host.info", json!({})).await["model"], "deepseek/small");
}

#[tokio::test]
async fn the_pickers_set_the_session_and_the_meter_never_shows_an_unknown_cost_as_zero() {
    let model = ScriptedModel::responding(|_| Reply::text("Hi.").usage(1900, 100)).await;
    let priced = "[providers.scripted.models.priced]\ncontext_tokens = 20000\n\
        usd_per_million = { input = 100, cached_input = 100, output = 100 }";
    let host = Host::setup().model(&model).table(priced).start().await;
    let page = Page::open(&host).await;
    page.pick("Model", "scripted/priced").await;
    page.pick("Permissions", "plan").await;
    page.reads(".picker option:checked", &["scripted/priced", "Plan only"]).await;
    page.send("one").await;
    page.reads("[data-usage]", &["Context 10% · $0.20"]).await;
    assert_eq!(model.request(0).await.model, "priced");
    assert_eq!(page.session().await.idle().await.last("settings/change")["permissions"], "plan");

    page.send("/model scripted/model").await;
    page.reads(".picker.model option:checked", &["scripted/model"]).await;
    page.send("two").await;
    page.reads("[data-usage]", &["Context 2000 · cost unknown"]).await;
}
