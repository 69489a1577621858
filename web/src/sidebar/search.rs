//! Full-text search over every session.

use leptos::{prelude::*, task::spawn_local};
use shared::rpc::library::{Hit, Search};

use super::title_or_default;
use crate::{
    app::App,
    controls::link,
    markup::{div, live, maybe, paragraph, span},
    reactive::effect,
    route, text,
};

pub fn results(app: App, query: RwSignal<String>) -> AnyView {
    let found = RwSignal::new(None);
    effect(move || {
        let asked = query.get();
        let answer = app.call(Search { query: asked.clone() });
        spawn_local(async move {
            let answer = answer.await;
            if query.try_get_untracked() == Some(asked) {
                found.try_set(Some(answer));
            }
        });
    });
    let results = move || {
        Some(match found.get()? {
            Err(failure) => paragraph("empty", failure.message),
            Ok(found) if found.hits.is_empty() => paragraph("empty", text::no_hits()),
            Ok(found) => div("hits", found.hits.into_iter().map(|found| hit(app, found)).collect()),
        })
    };
    live(move || maybe(results()))
}

fn hit(app: App, Hit { session_id, title, seq, excerpt }: Hit) -> AnyView {
    let address = format!("{}?at={seq}", route::path_of(&session_id));
    let words = vec![span("title", title_or_default(&title)), span("excerpt", excerpt)];
    link("hit", address.clone(), words.into_any(), Box::new(move || app.visit(&address)))
}
