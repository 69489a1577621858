//! A session's screen: the hero or the conversation, around one composer that stays in place.

use leptos::prelude::*;
use shared::{ids::SessionId, transcript::Row};

use super::Session;
use crate::{
    app::App,
    composer::composer,
    dialog::{Dialog, Scope},
    features,
    markup::when,
    panel,
    sidebar::{folder_name, title_or_default},
    text,
    transcript::{command_row, transcript},
    widgets::{Icon, button, icon, icon_button, logo},
};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Loading,
    Hero,
    Active,
}

pub fn screen(app: App, id: SessionId) -> AnyView {
    let session = Session::open(app, id);
    let phase = Memo::new(move |_| {
        if session.transcript.read().has_conversation() || session.state.read().turn.is_some() {
            Phase::Active
        } else if session.is_loaded() && session.older.get().is_none() {
            Phase::Hero
        } else {
            Phase::Loading
        }
    });
    // An older page may hold the conversation, so the hero waits until there is none.
    Effect::new(move || {
        if phase.get() == Phase::Loading && session.older.get().is_some() && !app.lost.get() {
            session.load_older(|| ());
        }
    });
    let takes_prompts = move || session.state.read().parent.is_none();
    let name = move || match phase.get() {
        Phase::Loading => "loading",
        Phase::Hero => "hero",
        Phase::Active => "active",
    };
    view! {
        <main class="session" data-phase=name>
            {header(session)}
            {panel::open_panel(session)}
            {move || match phase.get() {
                Phase::Loading => ().into_any(),
                Phase::Hero => hero().into_any(),
                Phase::Active => transcript(session).into_any(),
            }}
            <div class="dock">
                {features::bars(session)}
                {when(takes_prompts, move || composer(session).into_any())}
                {model_hint(app)}
                {crate::demo::notice(app)}
            </div>
            {move || (phase.get() == Phase::Hero).then(|| latest_result(session))}
        </main>
    }
    .into_any()
}

fn header(session: Session) -> impl IntoView {
    let title = Memo::new(move |_| match &*session.state.read() {
        state if state.parent.is_some() => text::child_session(),
        state => title_or_default(&state.title),
    });
    Effect::new(move || session.app.set_title(&text::tab_title(title.get())));
    let folder = move || {
        let path = session.workspace.get()?;
        let whole = path.to_string_lossy().into_owned();
        let name = folder_name(&path);
        Some(view! { <span class="chip" title=whole>{icon(Icon::FOLDER)}<span>{name}</span></span> })
    };
    let show_sessions = move || session.app.drawer.set(true);
    view! {
        <header>
            {icon_button("icon-button narrow-only", Icon::MENU, text::show_sessions(), show_sessions)}
            <h1>{move || title.get()}</h1>
            {folder}
            {panel::buttons(session)}
        </header>
    }
}

fn hero() -> impl IntoView {
    view! {
        <div class="hero">
            {logo()}
            <h2>{text::hero_title()}</h2>
            <p>{text::hero_help()}</p>
        </div>
    }
}

fn model_hint(app: App) -> impl IntoView {
    move || {
        app.info.get().filter(|info| info.model.is_none())?;
        let connect =
            button("button primary", text::connect_model(), move || app.show(Dialog::Model(Scope::Default)));
        Some(view! { <div class="no-model" data-no-model=""><p>{text::no_model()}</p>{connect}</div> })
    }
}

fn latest_result(session: Session) -> impl IntoView {
    let latest = move || match &session.transcript.read().nodes().next_back()?.row {
        Row::Command(row) => Some(command_row(row)),
        _ => None,
    };
    view! { <div class="hero-result" aria-live="polite">{latest}</div> }
}
