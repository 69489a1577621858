//! The model's answers, finished or still being written.

use leptos::prelude::*;
use shared::{
    ids::Seq,
    live::Channel,
    message::AssistantMessage,
    transcript::{Node, Row},
};

use super::{actions::answer_actions, markdown::Markdown, rows::HUGE_BYTES};
use crate::{
    markup::{live, maybe, when},
    reactive::{effect, memo},
    session::Session,
    text,
    widgets::{Icon, clamped, clamped_at, icon, preformatted},
};

pub fn finished(session: Session, seq: Seq, message: &AssistantMessage) -> AnyView {
    let body = clamped_at(message.text.clone(), usize::MAX, HUGE_BYTES, Markdown::whole);
    let thoughts = (!message.reasoning.trim().is_empty()).then(|| reasoning(whole_reasoning(message)));
    let actions = answer_actions(session, seq, message.text.clone());
    view! { <article class="answer" data-message="assistant">{thoughts} {body} {actions}</article> }
        .into_any()
}

/// The request whose [`streamed`] view goes on to show this row.
pub fn streamed_by(session: Session, node: &Node) -> Option<Seq> {
    let fits = matches!(&node.row, Row::Assistant(message) if message.text.len() <= HUGE_BYTES);
    session.live.request_of(node.anchor.seq).filter(|_| fits)
}

/// An answer from its first delta on. It keeps its elements when the message lands, so a long one is not
/// laid out twice, and a selection or an opened fold survives.
pub fn streamed(session: Session, request: Seq) -> AnyView {
    let message = memo(move || {
        let rows = session.transcript.read();
        let mut since = rows.nodes().rev().take_while(|node| node.anchor.seq > request);
        let node = since.find(|node| streamed_by(session, node) == Some(request))?;
        let Row::Assistant(message) = &node.row else { return None };
        Some((node.anchor.seq, message.clone()))
    });
    // The first message found is final, so from then on the transcript is no longer searched.
    let message =
        Memo::new(move |found: Option<&Option<_>>| found.cloned().flatten().or_else(|| message.get()));
    let has = move |channel, part: fn(&AssistantMessage) -> &str| {
        memo(move || match &*message.read() {
            Some((_, message)) => !part(message).trim().is_empty(),
            None => session.live.with(request, channel, |text| !text.trim().is_empty()),
        })
    };
    let has_text = has(Channel::Text, |message| &message.text);
    let has_reasoning = has(Channel::Reasoning, |message| &message.reasoning);
    let begun = memo(move || has_text.get() || has_reasoning.get());
    let thoughts = move || match &*message.read() {
        Some((_, message)) => whole_reasoning(message),
        None => session.live.with(request, Channel::Reasoning, preformatted),
    };
    let article = move || {
        let drawing = begun.get().then(Markdown::new)??;
        let body = drawing.view();
        effect(move || match &*message.read() {
            Some((_, message)) => drawing.finish(&message.text),
            None => session.live.with(request, Channel::Text, |text| {
                // Beyond this the finished answer is clamped too.
                drawing.grow_to(&text[..text.floor_char_boundary(HUGE_BYTES)]);
            }),
        });
        let busy = move || message.read().is_none().then_some("true");
        let actions =
            move || maybe(message.get().map(|(seq, message)| answer_actions(session, seq, message.text)));
        Some(
            view! {
                <article class="answer" data-message="assistant" aria-busy=busy>
                    {when(move || has_reasoning.get(), move || reasoning(live(thoughts)))}
                    {body}
                    {live(actions)}
                </article>
            }
            .into_any(),
        )
    };
    live(move || maybe(article()))
}

fn whole_reasoning(message: &AssistantMessage) -> AnyView {
    clamped(message.reasoning.trim().into(), preformatted)
}

fn reasoning(body: AnyView) -> AnyView {
    view! {
        <details class="reasoning">
            <summary>{icon(Icon::CHEVRON)} {text::reasoning()}</summary>
            {body}
        </details>
    }
    .into_any()
}
