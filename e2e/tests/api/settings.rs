use goalpost_e2e::*;

#[tokio::test]
async fn a_session_keeps_its_own_model_effort_and_permissions() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let mut host = Host::with(&model).await;
    let session = host.new_session().await;
    for bad in ["/model nowhere/x", "/model x", "/effort extreme", "/permissions all"] {
        assert_eq!(session.try_prompt(bad).await.unwrap_err().code, "command-error", "{bad}");
    }
    session.run("before").await;
    for command in ["/model scripted/org/other", "/effort high", "/permissions plan"] {
        session.prompt(command).await;
    }
    host.restart().await;
    session.run("after").await;
    let request = model.request(1).await;
    assert!(
        request.model == "org/other"
            && request.json()["reasoning_effort"] == "high"
            && request.mentions("before")
    );
    assert!(session.prompt("/permissions").await.starts_with("Permissions: plan."));
    assert_eq!(host.new_session().await.prompt("/model").await, "Model: scripted/model");
}

#[tokio::test]
async fn new_names_the_session_to_open() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    let answer = session.try_prompt("/new").await.unwrap();
    let opened = host.session(answer["command"]["open"].as_str().unwrap());
    assert!(opened.id != session.id && opened.log().await.is_empty());
}

#[tokio::test]
async fn init_and_review_send_an_ordinary_message() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("/init").await;
    let log = session.run("/review the parser").await;
    assert!(model.request(0).await.last_text().contains("AGENTS.md"));
    assert!(model.request(1).await.last_text().ends_with("\nthe parser"));
    assert_eq!(log.last("user/message")["source"], "user");
}

#[tokio::test]
async fn spend_is_priced_estimated_or_unknown_but_never_free() {
    let unreported = "data: {\"choices\":[{\"delta\":{\"content\":\"hi\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";
    let model =
        ScriptedModel::start([Reply::text("a").usage(1_000_000, 500_000), Reply::raw(unreported)]).await;
    let price = "models.model.usd_per_million = { input = 1, cached_input = 0.1, output = 4 }";
    let host = Host::setup().model(&model).table(price).start().await;
    let session = host.new_session().await;
    let spend = async || session.state().await["spend"].take();
    session.run("priced").await;
    assert_eq!(spend().await, json!({ "tokens": 1_500_000, "cost": 3.0 }));
    session.prompt("/model scripted/unpriced").await;
    assert_eq!(session.run("unpriced").await.last("assistant/message")["usage"]["estimated"], true);
    assert!(spend().await["cost"].is_null() && spend().await["tokens"].as_u64() > Some(1_500_100));
}

#[tokio::test]
async fn a_key_from_the_page_is_tested_kept_private_and_used_after_a_restart() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let mut host = Host::keyless().await;
    let connect = async |address: &str| {
        host.try_call(
            "provider.connect",
            json!({ "provider": "deepseek", "key": " sk-secret\n", "baseUrl": address }),
        )
        .await
    };
    let stored = host.setup.data_dir().join("connections.json");
    assert!(connect(&host.url("/v1")).await.is_err() && !stored.exists());
    let models = connect(&model.base_url()).await.unwrap();
    host.call("model.setDefault", json!({ "model": models["models"][0] })).await;
    host.restart().await;
    let log = host.new_session().await.run("hi").await;
    assert_eq!(model.request(0).await.headers["authorization"], "Bearer sk-secret");

    assert_eq!(std::os::unix::fs::MetadataExt::mode(&stored.metadata().unwrap()) & 0o077, 0);
    let listed = host.call("provider.list", json!({})).await;
    assert!(!format!("{listed}{log:?}{}", host.setup.log()).contains("sk-secret"));
}
