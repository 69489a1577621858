//! The panel beside the conversation: the changed files, the goal's rounds, or the log.

mod changes;
mod events;
mod log;

use leptos::{ev, html, prelude::*};

pub use self::{
    changes::{change_kind, changes, file_line},
    events::Events,
};
use crate::{
    alerts, features,
    markup::{div, group, when},
    session::Session,
    text,
    widgets::{Icon, icon, icon_button},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Goal,
    Changes,
    Log,
}

impl Panel {
    const ALL: [Self; 3] = [Self::Goal, Self::Changes, Self::Log];

    fn looks(self) -> (&'static str, Icon, String) {
        match self {
            Self::Goal => ("goal", Icon::CHART, text::goal_rounds()),
            Self::Changes => ("changes", Icon::DIFF, text::changed_files()),
            Self::Log => ("log", Icon::LIST, text::log()),
        }
    }

    fn is_offered(self, session: Session) -> bool {
        match self {
            Self::Goal => features::has_goal(session),
            Self::Changes => session.state.with(|state| state.turns > 0 && state.parent.is_none()),
            Self::Log => session.state.read().seq.0 > 0,
        }
    }

    fn button(self, session: Session) -> AnyView {
        let (name, shape, label) = self.looks();
        let is_open = move || session.panel.get() == Some(self);
        view! {
            <button
                type="button"
                class="icon-button"
                data-opens=name
                title=label.clone()
                aria-label=label
                aria-expanded=move || is_open().to_string()
                on:click=move |_| session.panel.set((!is_open()).then_some(self))
            >
                {icon(shape)}
            </button>
        }
        .into_any()
    }

    fn view(self, session: Session) -> AnyView {
        let (name, _, title) = self.looks();
        let body = match self {
            Self::Goal => features::goal_panel(session),
            Self::Changes => changes(session, None),
            Self::Log => log::log(session),
        };
        let close = move || {
            session.panel.set(None);
            crate::browser::focus(&format!("[data-opens={name}]"));
        };
        // Taken here, Escape does not also stop the turn.
        let on_key = move |key: ev::KeyboardEvent| {
            if key.key() == "Escape" {
                key.prevent_default();
                close();
            }
        };
        let panel = NodeRef::<html::Section>::new();
        panel.on_load(|panel| _ = panel.focus());
        view! {
            <section class="side-panel" data-panel=name aria-label=title.clone() tabindex="-1" node_ref=panel on:keydown=on_key>
                <div class="side-head"><h2>{title.clone()}</h2> {icon_button("icon-button", Icon::CLOSE, text::close(), close)}</div>
                {div("side-body", vec![body])}
            </section>
        }
        .into_any()
    }
}

/// For the session's header.
pub fn buttons(session: Session) -> AnyView {
    let button = |panel: Panel| when(move || panel.is_offered(session), move || panel.button(session));
    let bell = when(move || Panel::Changes.is_offered(session), alerts::permission_button);
    div("panel-buttons", [bell].into_iter().chain(Panel::ALL.map(button)).collect())
}

pub fn open_panel(session: Session) -> AnyView {
    let is_shown = move |panel: Panel| session.panel.get() == Some(panel) && panel.is_offered(session);
    group(Panel::ALL.map(|panel| when(move || is_shown(panel), move || panel.view(session))).into())
}
