//! The conversation: the fold's rows, then the answer that is being written.

mod actions;
mod answer;
mod code;
pub mod diff;
mod markdown;
mod notice;
mod rows;
mod scroll;
mod seek;
mod tool;

use std::sync::Arc;

use leptos::prelude::*;
use shared::{
    ids::Seq,
    transcript::{Anchor, Node},
};

use self::scroll::Scroll;
pub use self::{notice::notice_row, rows::command_row};
use crate::{
    markup::when,
    reactive::memo,
    session::{Session, open_request},
    text,
    widgets::{Icon, button, icon_button},
};

pub fn transcript(session: Session) -> AnyView {
    let scroll = Scroll::new(session);
    seek::follow_address(session, scroll);
    code::start_highlighting(session.app);
    let has_older = move || session.window.older.get().is_some();
    let at_end = move || session.window.reaches_end();
    let is_working =
        move || session.state.with(|state| state.turn.is_some() && !state.is_waiting()) && at_end();
    let request = memo(move || open_request(&session.state.read()).filter(|_| at_end()));
    let older = move || button("button older", text::load_older(), move || scroll.load_older());
    let working = || view! { <p class="working" role="status">{text::working()}</p> }.into_any();
    let follow = move || session.following.set(true);
    let jump = move || icon_button("icon-button jump", Icon::DOWN, text::jump_to_latest(), follow);
    view! {
        <div class="transcript">
            <section
                class="scroller"
                tabindex="0"
                aria-label=text::transcript()
                node_ref=scroll.viewport
                on:scroll=move |_| scroll.moved()
            >
                <div class="column" node_ref=scroll.content>
                    {when(has_older, older)}
                    <div class="rows" data-transcript="" node_ref=scroll.rows>
                        <For each=move || entries(session, request.get()) key=Entry::key let:entry>
                            {entry.view(session)}
                        </For>
                    </div>
                    {when(is_working, working)}
                </div>
            </section>
            {when(move || !session.following.get(), jump)}
        </div>
    }
    .into_any()
}

/// The rows, and last the answer that is being written.
fn entries(session: Session, writing: Option<Seq>) -> Vec<Entry> {
    let entry = |node: &Arc<Node>| {
        answer::streamed_by(session, node).map_or_else(|| Entry::Row(node.clone()), Entry::Streamed)
    };
    session.transcript.read().nodes().map(entry).chain(writing.map(Entry::Streamed)).collect()
}

enum Entry {
    Row(Arc<Node>),
    /// By its request.
    Streamed(Seq),
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Row(Anchor, usize),
    Streamed(Seq),
}

impl Entry {
    fn key(&self) -> Key {
        match self {
            Self::Row(node) => Key::Row(node.anchor, node.revision),
            Self::Streamed(request) => Key::Streamed(*request),
        }
    }

    fn view(self, session: Session) -> AnyView {
        match self {
            Self::Row(node) => rows::row(session, &node),
            Self::Streamed(request) => answer::streamed(session, request),
        }
    }
}
