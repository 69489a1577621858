//! Tells a person who is looking elsewhere that a goal has ended, or that a session needs them.

use leptos::{ev, prelude::*, task::spawn_local};
use shared::{
    event::EventBody,
    goal::Phase,
    rpc::session::{Attention, GetHistory, SessionSummary},
    units::UnixMillis,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

use crate::{
    app::App,
    markup::when,
    text,
    widgets::{Icon, icon_button},
};

/// A report is among the last events of a session that has come to rest.
const LAST_EVENTS: u32 = 8;

/// How the last goal ended, until the person is back.
#[derive(Clone, Copy, Default)]
pub struct Alerts(RwSignal<Option<Phase>>);

impl App {
    pub fn watch_for_alerts(self) {
        let seen = move || _ = self.alerts.0.try_maybe_update(|ended| (ended.take().is_some(), ()));
        window_event_listener(ev::focus, move |_| seen());
        window_event_listener(ev::pointerdown, move |_| seen());
        window_event_listener(ev::keydown, move |_| seen());
    }

    /// Sets the tab's title, behind any news. Call it in an effect.
    pub fn set_title(self, title: &str) {
        let news = match self.alerts.0.get() {
            _ if self.sessions.read().iter().any(is_waiting) => Some(format!("● {}", text::needs_you())),
            Some(Phase::Complete) => Some(format!("✓ {}", text::goal_complete())),
            Some(_) => Some(format!("⚠ {}", text::goal_blocked())),
            None => None,
        };
        document().set_title(&news.map_or_else(|| title.into(), |news| format!("{news} · {title}")));
    }

    pub fn alert_to_change(self, was: &SessionSummary, now: &SessionSummary) {
        if is_waiting(now) && !is_waiting(was) {
            self.notify(now, text::needs_you());
        } else if !now.running && (was.running || now.updated > was.updated) {
            self.look_for_report(now.clone(), was.updated, was.running);
        }
    }

    fn look_for_report(self, session: SessionSummary, since: UnixMillis, was_running: bool) {
        let session_id = session.session_id.clone();
        let history = self.call(GetHistory { session_id, before: None, limit: Some(LAST_EVENTS) });
        spawn_local(async move {
            for event in history.await.map(|history| history.events).unwrap_or_default() {
                if let EventBody::GoalReport(report) = event.body
                    && (event.time > since || was_running && event.time == since)
                {
                    self.alerts.0.set(Some(report.goal.phase));
                    self.notify(&session, crate::goal::outcome(report.goal.phase));
                }
            }
        });
    }

    fn notify(self, session: &SessionSummary, news: String) {
        let is_open = self.open_session().is_some_and(|open| open.id() == session.session_id);
        if permission() != Some(NotificationPermission::Granted)
            || is_open && document().has_focus() == Ok(true)
        {
            return;
        }
        let options = NotificationOptions::new();
        options.set_body(&session.title);
        // Every tab makes the same notification, and the browser shows one of each tag.
        options.set_tag(&format!("{}-{}", session.session_id, session.updated.0));
        let Ok(notification) = Notification::new_with_options(&news, &options) else { return };
        let id = session.session_id.clone();
        let show = Closure::once_into_js(move || {
            _ = window().focus();
            self.open(id);
        });
        notification.set_onclick(Some(show.unchecked_ref()));
    }
}

fn is_waiting(session: &SessionSummary) -> bool {
    session.attention == Some(Attention::Waiting)
}

fn permission() -> Option<NotificationPermission> {
    let exists = js_sys::Reflect::has(&window(), &"Notification".into()) == Ok(true);
    exists.then(Notification::permission)
}

/// Shown until the person has decided. Browsers let a page ask only after a click.
pub fn permission_button() -> AnyView {
    let current = RwSignal::new(permission());
    let ask = move || {
        let Ok(answer) = Notification::request_permission() else { return };
        spawn_local(async move {
            _ = JsFuture::from(answer).await;
            current.try_set(permission());
        });
    };
    when(
        move || current.get() == Some(NotificationPermission::Default),
        move || icon_button("icon-button", Icon::BELL, text::notify_me(), ask),
    )
}
