//! Presets, configuration and discovery. No test here calls a preset's own address.

use goalpost::model::{Api, Models};
use goalpost_e2e::*;
use shared::rpc::providers::KeyStatus;

use crate::rig::*;

#[test]
fn a_key_variable_is_enough_to_offer_a_preset() {
    let configured =
        json!({"mine": {"api": "gemini", "base_url": "http://127.0.0.1:1/v1", "api_key_env": "MINE"}});
    let environment = |name: &str| match name {
        "DEEPSEEK_API_KEY" | "GOOGLE_API_KEY" => Some(KEY.into()),
        "OPENAI_API_KEY" => Some(" ".into()),
        _ => None,
    };
    let models = Models::with_environment(serde_json::from_value(configured).unwrap(), environment).unwrap();
    let ready = models.providers().into_iter().filter(|provider| provider.key != KeyStatus::Missing);
    let names: Vec<_> = ready.map(|provider| provider.name).collect();
    assert_eq!(names, ["deepseek", "gemini", "llamacpp", "lmstudio", "ollama"]);

    let refusal = |name: &str| models.resolve(&name.parse().unwrap()).err().map(|error| error.message);
    assert_eq!(refusal("deepseek/any"), None);
    assert!(refusal("openai/any").unwrap().contains("set OPENAI_API_KEY"));
    assert!(refusal("nope/any").unwrap().contains("add [providers.nope]"));
}

#[test]
fn a_presets_usual_variable_counts_as_a_key_even_when_overridden() {
    let variables = models(json!({"openai": {"api_key_env": "WORK_KEY"}})).key_variables();
    for name in ["WORK_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"] {
        assert!(variables.iter().any(|variable| variable == name), "{name}");
    }
}

#[test]
fn a_bad_provider_table_names_its_fault() {
    let price = json!({"models": {"m": {"usd_per_million": {"input": -1, "output": 1}}}});
    let cases = [
        (json!({"x": {}}), "[providers.x]: `base_url` is missing"),
        (json!({"x": {"base_url": "http://127.0.0.1:1/v1"}}), "`api` is missing"),
        (json!({"a/b": {}}), "cannot be empty or hold `/`"),
        (json!({"ollama": {"base_url": "localhost:1"}}), "must start with http://"),
        (json!({"openai": {"api_key_env": KEY}}), "not the key"),
        (json!({"openai": {"idle_timeout": "0s"}}), "more than zero"),
        (json!({"openai": {"models": {"m": {"context_tokens": 0}}}}), "of `m` must be more than zero"),
        (json!({ "openai": price }), "zero or more"),
    ];
    for (providers, words) in cases {
        let error = Models::with_environment(serde_json::from_value(providers).unwrap(), |_| None)
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(words) && !error.contains(KEY), "{error}");
    }
}

#[tokio::test]
async fn models_are_discovered_in_every_protocol() {
    let server = ScriptedModel::start([]).await.listing(["org/b", "a"]);
    for api in Api::ALL {
        let models =
            models(json!({"test": {"api": api.name(), "base_url": format!("{}/", server.base_url())}}));
        let names: Vec<_> =
            models.connect("test", None, None).await.unwrap().0.iter().map(ToString::to_string).collect();
        assert_eq!(names, ["test/a", "test/org/b"], "{api:?}");
    }
}

#[tokio::test]
async fn ollama_is_found_however_its_address_ends() {
    let server = ScriptedModel::start([]).await;
    for ending in ["", "/api", "/v1"] {
        let models = models(json!({"ollama": {"base_url": server.base_url().replace("/v1", ending)}}));
        assert_eq!(models.connect("ollama", None, None).await.unwrap().0[0].model, "scripted");
    }
}

#[tokio::test]
async fn the_address_as_it_is_shown_is_no_new_address() {
    let server = ScriptedModel::start([]).await;
    let models =
        models(json!({"test": {"api": "openai-chat", "base_url": server.base_url() + "?version=1"}}));
    let shown = models.providers().into_iter().find(|provider| provider.name == "test").unwrap().base_url;
    assert_eq!(shown, server.base_url());
    assert!(models.connect("test", None, shown.parse().ok()).await.unwrap().1.is_none());
}

#[test]
fn a_stored_address_with_no_key_leaves_the_configured_key_alone() {
    let address = "http://127.0.0.1:1/v1";
    let configured = json!({"llamacpp": {"base_url": address, "api_key_env": "MINE"}});
    let models =
        Models::with_environment(serde_json::from_value(configured).unwrap(), |_| Some(KEY.into())).unwrap();
    models.restore("llamacpp", serde_json::from_value(json!({ "base_url": address })).unwrap());
    assert!(models.resolve(&"llamacpp/any".parse().unwrap()).is_ok());
}
