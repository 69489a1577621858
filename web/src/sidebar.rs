//! The session list.

use leptos::{ev, prelude::*, task::spawn_local};
use shared::{
    ids::SessionId,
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
            let place = sessions.partition_point(|known| known.updated > summary.updated);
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
                <For each=move || app.sessions.get() key=appearance let:summary>
                    {entry(app, summary)}
                </For>
            </ul>
        </nav>
        <div class="scrim" on:click=move |_| app.drawer.set(false)></div>
    }
}

/// What an entry shows. It is drawn again only when this changes, not at each event of a busy session.
fn appearance(summary: &SessionSummary) -> (SessionId, String, Option<u64>) {
    (summary.session_id.clone(), summary.title.clone(), (!summary.running).then_some(summary.updated.0))
}

fn entry(app: App, summary: SessionSummary) -> impl IntoView {
    let SessionSummary { session_id: id, title, running, updated, .. } = summary;
    let (title, address, screen) =
        (title_or_default(&title), route::path_of(&id), Screen::Session(id.clone()));
    let standing =
        if running { Status::Running.mark() } else { (move || age(app.now.get().since(updated))).into_any() };
    let open = move |click: ev::MouseEvent| {
        if route::take_click(&click) {
            app.open(id.clone());
        }
    };
    let current = move || (*app.screen.read() == screen).then_some("page");
    view! {
        <li>
            <a href=address data-session="" title=title.clone() aria-current=current on:click=open>
                <span class="title">{title.clone()}</span>
                <span class="age">{standing}</span>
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
