//! The notice that another process has the session. No event says so, so the page asks.

use leptos::prelude::*;

use super::Session;
use crate::{
    markup::{card, live, maybe, span},
    text,
};

pub fn notice(session: Session) -> AnyView {
    let in_turn = Memo::new(move |_| session.state.read().turn.is_some());
    let owner = Memo::new(move |_| session.read_only.get());
    // A turn may be another process's, and that process may let go at any moment.
    Effect::new(move |first: Option<()>| {
        let is_owned = owner.read().is_some();
        if is_owned {
            session.app.now.track();
        }
        if (in_turn.get() || is_owned) && first.is_some() {
            session.refresh_view();
        }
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
