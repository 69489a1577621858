//! The session list.

use std::cmp::Reverse;

use leptos::{ev, prelude::*, task::spawn_local};
use shared::{
    rpc::session::{ListSessions, SessionSummary},
    units::Span,
};

use crate::{
    app::{App, Screen},
    route, text,
    widgets::{Icon, Status, icon, icon_button, logo},
};

impl App {
    pub fn list_sessions(self) {
        let list = self.call(ListSessions::default());
        spawn_local(async move {
            let Ok(list) = list.await else { return };
            // A summary that arrived while the list was on its way is newer than the list.
            let newest = list.sessions.first().map(|summary| summary.updated);
            let known = std::mem::replace(&mut *self.sessions.write(), list.sessions);
            for summary in known.into_iter().filter(|summary| Some(summary.updated) >= newest) {
                self.note_summary(summary);
            }
        });
    }

    pub fn note_summary(self, summary: SessionSummary) {
        let mut sessions = self.sessions.write();
        sessions.retain(|known| known.session_id != summary.session_id);
        if !summary.blank {
            let place = sessions.partition_point(|known| Reverse(known.updated) < Reverse(summary.updated));
            sessions.insert(place, summary);
        }
    }
}

pub fn sidebar(app: App) -> impl IntoView {
    let new_session = move |click: ev::MouseEvent| {
        if route::take_click(&click) {
            app.open_blank();
        }
    };
    let empty = || view! { <p class="empty">{text::no_sessions()}</p> };
    view! {
        <nav class="sidebar" aria-label=text::sessions()>
            <div class="brand">
                {logo()}
                <span>{text::product()}</span>
                {icon_button("icon-button narrow-only", Icon::CLOSE, text::close(), move || app.drawer.set(false))}
            </div>
            <a class="button" href="/" data-new-session="" on:click=new_session>
                {icon(Icon::PLUS)}
                {text::new_session()}
            </a>
            <h2>{text::sessions()}</h2>
            {move || app.sessions.with(Vec::is_empty).then(empty)}
            <ul>
                <For each=move || app.sessions.get() key=|summary| summary.session_id.clone() let:summary>
                    {entry(app, summary)}
                </For>
            </ul>
        </nav>
        <div class="scrim" on:click=move |_| app.drawer.set(false)></div>
    }
}

fn entry(app: App, first: SessionSummary) -> impl IntoView {
    let id = StoredValue::new(first.session_id.clone());
    let summary = Memo::new(move |_| {
        app.sessions
            .read()
            .iter()
            .find(|known| known.session_id == first.session_id)
            .unwrap_or(&first)
            .clone()
    });
    let title = move || title_or_default(&summary.read().title);
    let running = Memo::new(move |_| summary.read().running);
    let age = Memo::new(move |_| age(app.now.get().since(summary.read().updated)));
    let open = move |click: ev::MouseEvent| {
        if route::take_click(&click) {
            app.open(id.get_value());
        }
    };
    view! {
        <li>
            <a
                href=route::path_of(&id.get_value())
                data-session=""
                title=title
                aria-current=move || (app.screen.get() == Screen::Session(id.get_value())).then_some("page")
                on:click=open
            >
                <span class="title">{title}</span>
                <span class="age">{move || if running.get() { Status::Running.mark() } else { age.get().into_any() }}</span>
            </a>
        </li>
    }
}

pub fn title_or_default(title: &str) -> String {
    if title.is_empty() { text::new_session() } else { title.into() }
}

fn age(since: Span) -> String {
    match since.0 / 60_000 {
        0 => text::just_now(),
        minutes @ 1..60 => text::minutes_ago(minutes),
        minutes @ 60..1440 => text::hours_ago(minutes / 60),
        minutes => text::days_ago(minutes / 1440),
    }
}
