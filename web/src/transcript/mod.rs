//! The conversation: the fold's rows, then the answer that is being written.

mod markdown;
mod rows;
mod scroll;
mod tool;

use leptos::prelude::*;
use shared::{ids::Seq, live::Channel};

use self::scroll::Scroll;
pub use self::{markdown::Markdown, rows::command_row};
use crate::{
    session::Session,
    text,
    widgets::{Icon, button, icon_button},
};

pub fn transcript(session: Session) -> impl IntoView {
    let scroll = Scroll::new(session);
    let has_older = Memo::new(move |_| session.older.get().is_some());
    let in_turn = Memo::new(move |_| session.state.read().turn.is_some());
    let request = Memo::new(move |_| Some(session.state.read().turn.as_ref()?.request.as_ref()?.seq));
    let nodes = move || session.transcript.read().nodes().cloned().collect::<Vec<_>>();
    let older = move || button("button older", text::load_older(), move || scroll.load_older());
    let working = || view! { <p class="working" role="status">{text::working()}</p> };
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
                    {move || has_older.get().then(older)}
                    <div class="rows" data-transcript="" node_ref=scroll.rows>
                        <For each=nodes key=|node| (node.anchor, node.revision) let:node>
                            {rows::row(session, &node)}
                        </For>
                        <For each=move || request.get() key=|request| *request let:request>
                            {live_answer(session, request)}
                        </For>
                    </div>
                    {move || in_turn.get().then(working)}
                </div>
            </section>
            {move || (!session.following.get()).then(jump)}
        </div>
    }
}

fn live_answer(session: Session, request: Seq) -> impl IntoView {
    let live = session.live;
    let has = move |channel| Memo::new(move |_| live.with(request, channel, |text| !text.trim().is_empty()));
    let (has_text, has_reasoning) = (has(Channel::Text), has(Channel::Reasoning));
    let begun = Memo::new(move |_| has_text.get() || has_reasoning.get());
    let thoughts = move || live.with(request, Channel::Reasoning, str::to_owned);
    move || {
        let answer = begun.get().then(Markdown::new)??;
        live.keep_answer(request, answer.clone());
        let body = answer.view();
        Effect::new(move || live.with(request, Channel::Text, |text| answer.grow_to(text)));
        let reasoning =
            move || has_reasoning.get().then(|| rows::reasoning(view! { <pre>{thoughts}</pre> }.into_any()));
        Some(
            view! { <article class="answer" data-message="assistant" aria-busy="true">{reasoning} {body}</article> },
        )
    }
}
