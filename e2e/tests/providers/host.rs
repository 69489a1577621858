//! Each protocol through the real host.

use goalpost::model::Api;
use goalpost_e2e::*;

use crate::rig::read;

fn setup(api: Api, model: &ScriptedModel) -> Setup {
    println!("--- {}", api.name());
    let table = format!("[providers.test]\napi = \"{}\"\nbase_url = \"{}\"", api.name(), model.base_url());
    Host::setup().key("model = \"test/first\"").table(&table)
}

#[tokio::test]
async fn reasoning_survives_a_restart_and_is_dropped_on_a_model_switch() {
    let thought = "The answer is in \"notes.txt\".\n";
    for api in Api::ALL {
        let replies = ["Read.", "Still here.", "Taking over."].map(Reply::text);
        let model =
            ScriptedModel::start([read("notes.txt").reasoning(thought)].into_iter().chain(replies)).await;
        let mut host = setup(api, &model).file("notes.txt", "forty-two").start().await;
        let session = host.new_session().await;
        let log = session.run("Read the notes").await;
        assert_eq!(log.last("assistant/message")["text"], "Read.", "{log}");
        assert!(model.request(1).await.last_text().contains("forty-two"), "{log}");

        host.restart().await;
        assert_eq!(session.run("Again").await.last("assistant/message")["text"], "Still here.");
        assert_eq!(model.request(2).await.messages[1].reasoning, thought);

        host.restart_with(&["--model", "test/second"]).await;
        assert_eq!(session.run("And you").await.last("assistant/message")["text"], "Taking over.");
        let switched = model.request(3).await;
        assert_eq!((&*switched.model, switched.messages[1].calls.len()), ("second", 1));
        assert!(!switched.body.contains("The answer is"), "{}", switched.body);
        assert_eq!(model.violations(), [""; 0]);
    }
}

#[tokio::test]
async fn a_loopback_provider_is_never_reached_through_a_proxy() {
    let proxy = ScriptedModel::start([Reply::text("from the proxy")]).await;
    let model = ScriptedModel::start([Reply::text("direct")]).await;
    let address = proxy.base_url().replace("/v1", "");
    let host =
        setup(Api::OpenaiChat, &model).env("HTTP_PROXY", &address).env("ALL_PROXY", &address).start().await;
    assert_eq!(host.new_session().await.run("hi").await.last("assistant/message")["text"], "direct");
}

#[tokio::test]
async fn any_other_provider_is_reached_through_the_proxy() {
    let proxy = ScriptedModel::start([Reply::text("from the proxy")]).await;
    // The name is reserved, and only the proxy would have to resolve it.
    let table = "[providers.test]\napi = \"openai-chat\"\nbase_url = \"http://model.test/v1\"";
    let setup = Host::setup().key("model = \"test/first\"").table(table);
    let host = setup.env("HTTP_PROXY", &proxy.base_url().replace("/v1", "")).start().await;
    assert_eq!(host.new_session().await.run("hi").await.last("assistant/message")["text"], "from the proxy");
}
