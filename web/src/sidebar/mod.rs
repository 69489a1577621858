//! The sidebar: the ways to every session, to the goals and to the settings.

mod list;
mod outline;
mod search;
mod summaries;

use std::path::Path;

use leptos::{ev, prelude::*};
use shared::rpc::session::View;

pub use self::outline::Entry;
use crate::{
    app::App,
    browser,
    controls::{action, input, link},
    dialog::Dialog,
    markup::{div, live, span, when},
    reactive::{effect, memo},
    route, text,
    widgets::{Icon, icon, icon_button, logo},
};

const SEARCH: &str = ".sidebar input";

pub fn sidebar(app: App) -> AnyView {
    let query = RwSignal::new(String::new());
    let searching = memo(move || !query.read().trim().is_empty());
    let new_session = move |click: ev::MouseEvent| {
        if route::take_click(&click) {
            let open = app.open_session().filter(|open| open.state.read_untracked().worktree.is_none());
            app.open_blank_in(open.and_then(|open| open.workspace.get_untracked()));
        }
    };
    let shortcut = window_event_listener(ev::keydown, move |key| {
        if key.key() == "k" && (key.ctrl_key() || key.meta_key()) {
            key.prevent_default();
            app.drawer.set(true);
        }
    });
    on_cleanup(move || shortcut.remove());
    effect(move || {
        if app.drawer.get() {
            request_animation_frame(|| browser::focus(SEARCH));
        }
    });
    let leave = move |key: ev::KeyboardEvent| {
        if key.key() == "Escape"
            && !browser::is_composing(&key)
            && (app.drawer.get_untracked() || searching.get_untracked())
        {
            key.prevent_default();
            query.set(String::new());
            app.drawer.set(false);
            crate::composer::focus();
        }
    };
    let has_goals = move || app.has_view(View::Goal);
    let goals = move || {
        let words = vec![icon(Icon::POSTS), span("", text::all_goals())].into_any();
        link("item", route::GOALS.into(), words, Box::new(move || app.visit(route::GOALS)))
    };
    let close =
        icon_button("icon-button narrow-only", Icon::CLOSE, text::close(), move || app.drawer.set(false));
    let outline = move || if searching.get() { search::results(app, query) } else { list::list(app) };
    let foot = vec![
        when(has_goals, goals),
        action(
            "item",
            Icon::NEW_FOLDER,
            text::add_workspace(),
            Box::new(move || app.show(Dialog::AddWorkspace)),
        ),
        action("item", Icon::SLIDERS, text::settings(), Box::new(move || app.show(Dialog::Settings))),
    ];
    view! {
        <nav class="sidebar" aria-label=text::sessions() on:keydown=leave>
            {div("brand", vec![logo(), span("", text::product()), close])}
            <a class="button" href="/" data-new-session="" on:click=new_session>
                {icon(Icon::PLUS)}
                {text::new_session()}
            </a>
            <label class="search">{icon(Icon::LENS)} {input("search", "search", query, text::search_sessions())}</label>
            {div("outline", vec![live(outline)])}
            {div("items", foot)}
        </nav>
        <div class="scrim" on:click=move |_| app.drawer.set(false)></div>
    }
    .into_any()
}

pub fn title_or_default(title: &str) -> String {
    if title.is_empty() { text::new_session() } else { title.into() }
}

/// A worktree's own name may be random, so it follows its project's: `…-worktrees/<project>-<hash>/<name>`.
pub fn folder_name(path: &Path) -> String {
    let whole = path.to_string_lossy();
    let parts: Vec<_> = whole.rsplit('/').take(3).collect();
    match parts[..] {
        [name, parent, home]
            if home.ends_with("-worktrees")
                && let Some((project, _)) = parent.rsplit_once('-') =>
        {
            format!("{project} / {name}")
        }
        [name, ..] if !name.is_empty() => name.into(),
        _ => whole.to_string(),
    }
}
