//! A session's screen: the hero or the conversation, around one composer that stays in place.

use leptos::prelude::*;
use shared::{ids::SessionId, transcript::Row};

use super::Session;
use crate::{
    app::App,
    composer::composer,
    dialog::{Dialog, Scope},
    features,
    markup::{div, live, maybe, nothing, paragraph, when},
    panel,
    reactive::{effect, memo},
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
    let phase = memo(move || {
        if session.transcript.read().has_conversation() || session.state.read().turn.is_some() {
            Phase::Active
        } else if session.is_loaded() && session.window.older.get().is_none() {
            Phase::Hero
        } else {
            Phase::Loading
        }
    });
    // An older page may hold the conversation, so the hero waits until there is none.
    effect(move || {
        if phase.get() == Phase::Loading && session.window.older.get().is_some() && !app.lost.get() {
            session.load_older(|| ());
        }
    });
    let takes_prompts = move || session.state.read().parent.is_none();
    let name = move || match phase.get() {
        Phase::Loading => "loading",
        Phase::Hero => "hero",
        Phase::Active => "active",
    };
    let body = move || match phase.get() {
        Phase::Loading => nothing(),
        Phase::Hero => hero(),
        Phase::Active => transcript(session),
    };
    let dock = vec![
        features::bars(session),
        when(takes_prompts, move || composer(session)),
        model_hint(app),
        crate::demo::notice(app),
    ];
    let parts = vec![
        header(session),
        panel::open_panel(session),
        live(body),
        div("dock", dock),
        when(move || phase.get() == Phase::Hero, move || latest_result(session)),
    ];
    view! { <main class="session" data-phase=name>{parts}</main> }.into_any()
}

fn header(session: Session) -> AnyView {
    let title = memo(move || match &*session.state.read() {
        state if state.parent.is_some() => text::child_session(),
        state => title_or_default(&state.title),
    });
    effect(move || session.app.set_title(&text::tab_title(title.get())));
    let folder = move || {
        let path = session.workspace.get()?;
        let whole = path.to_string_lossy().into_owned();
        let name = folder_name(&path);
        Some(
            view! { <span class="chip" title=whole>{icon(Icon::FOLDER)}<span>{name}</span></span> }
                .into_any(),
        )
    };
    let show_sessions = move || session.app.drawer.set(true);
    let parts = vec![
        icon_button("icon-button narrow-only", Icon::MENU, text::show_sessions(), show_sessions),
        live(move || view! { <h1>{title.get()}</h1> }.into_any()),
        live(move || maybe(folder())),
        panel::buttons(session),
    ];
    view! { <header>{parts}</header> }.into_any()
}

fn hero() -> AnyView {
    let title = view! { <h2>{text::hero_title()}</h2> }.into_any();
    div("hero", vec![logo(), title, paragraph("", text::hero_help())])
}

fn model_hint(app: App) -> AnyView {
    let hint = move || {
        let connect =
            button("button primary", text::connect_model(), move || app.show(Dialog::Model(Scope::Default)));
        div("no-model", vec![paragraph("", text::no_model()), connect]).attr("data-no-model", "").into_any()
    };
    when(move || app.info.read().as_ref().is_some_and(|info| info.model.is_none()), hint)
}

fn latest_result(session: Session) -> AnyView {
    let latest = move || match &session.transcript.read().nodes().next_back()?.row {
        Row::Command(row) => Some(command_row(row)),
        _ => None,
    };
    view! { <div class="hero-result" aria-live="polite">{live(move || maybe(latest()))}</div> }.into_any()
}
