//! Connecting a model: pick a provider, paste a key, test it, pick a model.

use leptos::prelude::*;
use shared::{
    rpc::{
        providers::{ConnectProvider, KeyStatus, ListProviders, ProviderInfo, SetDefaultModel},
        session::Configure,
    },
    settings::ModelName,
};

use super::Panel;
use crate::{
    controls::{form, input, labelled, select},
    markup::paragraph,
    session::Session,
    text,
};

/// Who gets the model that is picked.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The open session, and every one that has chosen none.
    Default,
    Session,
}

pub fn panel(panel: Panel, scope: Scope) -> Vec<AnyView> {
    let app = panel.app;
    let providers = RwSignal::new(Vec::new());
    panel.call(ListProviders {}, move |list| {
        providers.set(list.providers);
        queue_microtask(|| crate::browser::focus("dialog select"));
    });
    let file = app.info.get_untracked().map(|info| info.config_file.to_string_lossy().into_owned());
    vec![
        (move || Some(providers.get()).filter(|all| !all.is_empty()).map(|all| steps(panel, scope, all)))
            .into_any(),
        paragraph("hint", text::other_providers(file.unwrap_or_default())),
    ]
}

fn steps(panel: Panel, scope: Scope, providers: Vec<ProviderInfo>) -> Vec<AnyView> {
    let used = panel.app.info.get_untracked().and_then(|info| info.model).map(|model| model.provider);
    let first = providers.iter().find(|provider| Some(&provider.name) == used.as_ref());
    let name = RwSignal::new(first.unwrap_or(&providers[0]).name.clone());
    let names: Vec<_> =
        providers.iter().map(|provider| (provider.name.clone(), provider.name.clone())).collect();
    let pick = move |picked| {
        panel.refusal.set(None);
        name.set(picked);
    };
    // Each provider gets new fields, so a key that was pasted for one never goes to another.
    let fields = move || {
        let provider = providers.iter().find(|provider| provider.name == *name.read())?;
        Some(credentials(panel, scope, provider))
    };
    let provider = select(text::provider(), Signal::stored(names), name.into(), Box::new(pick));
    vec![labelled(text::provider(), provider), fields.into_any()]
}

fn credentials(panel: Panel, scope: Scope, provider: &ProviderInfo) -> Vec<AnyView> {
    let (key, address) = (RwSignal::new(String::new()), RwSignal::new(provider.base_url.clone()));
    let (name, models) = (provider.name.clone(), RwSignal::new(None));
    let test = move || {
        let (key, base_url) = (Some(key.get_untracked()), Some(address.get_untracked()));
        models.set(None);
        panel.call(ConnectProvider { provider: name.clone(), key, base_url }, move |list| {
            models.try_set(Some(list.models));
        });
    };
    let hint = match provider.key {
        KeyStatus::NotNeeded => text::key_not_needed(),
        KeyStatus::Missing => text::key_missing(),
        KeyStatus::Present => text::key_present(),
    };
    let fields = vec![
        labelled(text::provider_address(), input("address", "text", address, String::new())),
        labelled(text::api_key(), input("key", "password", key, hint)),
        paragraph("hint", text::key_privacy()),
    ];
    let choice = move || models.get().map(|models| choose_model(panel, scope, models));
    vec![form(fields, text::test_connection(), Box::new(test)), choice.into_any()]
}

fn choose_model(panel: Panel, scope: Scope, models: Vec<ModelName>) -> AnyView {
    let Some(first) = models.first() else { return paragraph("refusal", text::no_models_listed()) };
    let (app, chosen) = (panel.app, RwSignal::new(first.to_string()));
    let choices: Vec<_> = models.iter().map(|model| (model.to_string(), model.model.clone())).collect();
    let adopt = move || {
        let Ok(model) = chosen.read_untracked().parse::<ModelName>() else { return };
        let own = model.clone();
        let finish = move || {
            // A session that chose a model of its own would not follow the default.
            let needs_it = |open: &Session| {
                scope == Scope::Session || open.state.read_untracked().settings.model.is_some()
            };
            if let Some(open) = app.open_session().filter(needs_it) {
                open.act(Configure { session_id: open.id(), model: Some(own), permissions: None });
            }
            app.ask_about_host();
            app.close_dialog();
        };
        match scope {
            Scope::Default => panel.call(SetDefaultModel { model }, move |_| finish()),
            Scope::Session => finish(),
        }
    };
    let picker = select(
        text::model(),
        Signal::stored(choices),
        chosen.into(),
        Box::new(move |model| chosen.set(model)),
    );
    let fields =
        vec![paragraph("success", text::connection_works(models.len())), labelled(text::model(), picker)];
    form(fields, text::use_model(), Box::new(adopt))
}
