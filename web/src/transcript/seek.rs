//! `?at=<seq>` in the address: the row of that event is loaded, brought into view and marked.

use leptos::prelude::*;
use shared::ids::Seq;
use web_sys::{Element, UrlSearchParams};

use super::scroll::Scroll;
use crate::{reactive::effect, session::Session};

const MARK: &str = "data-found";

pub fn follow_address(session: Session, scroll: Scroll) {
    let sought = RwSignal::new(None);
    // Every navigation sets the screen, also one within the session.
    effect(move || {
        session.app.screen.track();
        if let Ok(Some(marked)) = document().query_selector(&format!("[{MARK}]")) {
            _ = marked.remove_attribute(MARK);
        }
        sought.set(in_address());
    });
    effect(move || {
        let Some(at) = sought.get().filter(|_| !session.app.lost.get()) else { return };
        let at = session.state.read_untracked().timeline.gap_at(at).map_or(at, |gap| gap.end);
        session.following.set(false);
        if session.reach(at) {
            *sought.write_untracked() = None;
            request_animation_frame(move || _ = row_of(session, scroll, at).map(|row| reveal(scroll, &row)));
        }
    });
}

fn in_address() -> Option<Seq> {
    let query = UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()?;
    query.get("at")?.parse().ok().map(Seq)
}

/// An event with no row gives the next row.
fn row_of(session: Session, scroll: Scroll, at: Seq) -> Option<Element> {
    let (transcript, rows) = (session.transcript.try_read_untracked()?, scroll.rows.try_get_untracked()??);
    let own = transcript.nodes().position(|node| node.anchor.seq == at || node.last == at);
    let index = own.or_else(|| transcript.nodes().position(|node| node.anchor.seq > at));
    index.map_or_else(|| rows.last_element_child(), |index| rows.children().item(index as u32))
}

fn reveal(scroll: Scroll, row: &Element) {
    _ = row.set_attribute(MARK, "");
    if row.tag_name() == "DETAILS" {
        _ = row.set_attribute("open", "");
    }
    scroll.show(row);
}
