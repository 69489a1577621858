//! The notice that another process has the session. No event says so, so the page asks.

use leptos::prelude::*;

use super::Session;
use crate::{
    markup::{card, live, maybe, span},
    reactive::{effect, memo},
    text,
};

pub fn notice(session: Session) -> AnyView {
    let in_turn = memo(move || session.state.read().turn.is_some());
    let owner = memo(move || session.read_only.get());
    // A turn may be another process's, and that process may let go at any moment.
    let mut has_run = false;
    effect(move || {
        let is_owned = owner.read().is_some();
        if is_owned {
            session.app.now.track();
        }
        if (in_turn.get() || is_owned) && has_run {
            session.refresh_view();
        }
        has_run = true;
    });
    let draw = |said: String| {
        card(
            "lineage",
            ("data-read-only", ""),
            text::open_elsewhere(),
            vec![span("prose", text::from_host(&said))],
        )
    };
    live(move || maybe(owner.get().map(draw)))
}
