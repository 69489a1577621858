//! Where features plug their views into the page.

use leptos::prelude::*;
use shared::rpc::session::View;

pub use crate::goal::{panel as goal_panel, row as goal_row};
use crate::{
    asking, goal,
    markup::{card, div, live, maybe, session_link, span, when},
    reactive::memo,
    session::{self, Session},
    text,
};

pub fn has_goal(session: Session) -> bool {
    session.app.has_view(View::Goal) && session.state.read().goal.current.is_some()
}

/// What sits between the transcript and the composer.
pub fn bars(session: Session) -> AnyView {
    let parent = memo(move || session.state.read().parent.clone());
    let lineage = move |parent| {
        let parts =
            vec![span("prose", text::read_only()), session_link(session.app, parent, text::back_to_parent())];
        card("lineage", ("data-child-session", ""), text::child_session(), parts)
    };
    let bars = vec![
        when(
            move || session.app.is_painted.get() && session.is_loaded() && parent.read().is_none(),
            move || asking::sandbox_notice(session),
        ),
        session::elsewhere_notice(session),
        asking::todos::bar(session),
        when(move || has_goal(session), move || goal::bar(session)),
        asking::requests(session),
        live(move || maybe(parent.get().map(lineage))),
    ];
    div("bars", vec![div("", bars)])
}
