//! The theme and the language, which each browser keeps for itself.

use leptos::prelude::*;
use shared::language::Language;

use super::Dialog;
use crate::{
    app::App,
    browser,
    controls::{Choice, labelled, select},
    storage::Storage,
    text,
    widgets::button,
};

/// `theme.js` reads it before the first paint. With none, the system's theme applies.
const THEME_KEY: &str = "goalpost.theme";

pub fn panel(app: App) -> Vec<AnyView> {
    let theme = RwSignal::new(Storage::Local.get(THEME_KEY).unwrap_or_default());
    let themes = [("", text::theme_system()), ("light", text::theme_light()), ("dark", text::theme_dark())];
    let themes: Vec<Choice> = themes.map(|(name, words)| (name.into(), words)).into();
    let set_theme = move |name: String| {
        Storage::Local.set(THEME_KEY, &name);
        browser::mark_root("data-theme", &name);
        theme.set(name);
    };
    let languages: Vec<Choice> = Language::ALL.map(|one| (one.tag().into(), one.name().into())).into();
    let language = Signal::stored(text::language().tag().to_owned());
    let set_language = Box::new(|tag: String| text::switch_language(&tag));
    vec![
        labelled(
            text::theme(),
            select(text::theme(), Signal::stored(themes), theme.into(), Box::new(set_theme)),
        ),
        labelled(
            text::language_label(),
            select(text::language_label(), Signal::stored(languages), language, set_language),
        ),
        button("button", text::connect_model(), move || app.show(Dialog::Model(super::Scope::Default))),
    ]
}
