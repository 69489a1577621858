//! Where features plug their views into the page.

use leptos::prelude::*;
use shared::rpc::session::View;

pub use crate::goal::row as goal_row;
use crate::{goal, session::Session};

fn has(session: Session, view: View) -> bool {
    session.app.info.with(|info| info.as_ref().is_some_and(|info| !info.without.contains(&view)))
}

/// What sits between the transcript and the composer.
pub fn bars(session: Session) -> impl IntoView {
    let has_goal = Memo::new(move |_| has(session, View::Goal));
    move || has_goal.get().then(|| goal::bar(session))
}
