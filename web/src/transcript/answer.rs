//! The model's answers, finished or still being written.

use leptos::prelude::*;
use shared::{
    ids::Seq,
    live::Channel,
    message::AssistantMessage,
    transcript::{Node, Row},
};

use super::{markdown::Markdown, rows::HUGE_BYTES};
use crate::{
    session::Session,
    text,
    widgets::{Icon, clamped, clamped_at, icon, preformatted},
};

pub fn finished(message: &AssistantMessage) -> AnyView {
    let body = clamped_at(message.text.clone(), usize::MAX, HUGE_BYTES, Markdown::whole);
    let thoughts = (!message.reasoning.trim().is_empty()).then(|| reasoning(whole_reasoning(message)));
    view! { <article class="answer" data-message="assistant">{thoughts} {body}</article> }.into_any()
}

/// The request whose [`streamed`] view goes on to show this row.
pub fn streamed_by(session: Session, node: &Node) -> Option<Seq> {
    let fits = matches!(&node.row, Row::Assistant(message) if message.text.len() <= HUGE_BYTES);
    session.live.request_of(node.anchor.seq).filter(|_| fits)
}

/// An answer from its first delta on. It keeps its elements when the message lands, so a long one is not
/// laid out twice, and a selection or an opened fold survives.
pub fn streamed(session: Session, request: Seq) -> AnyView {
    let message = Memo::new(move |_| {
        let rows = session.transcript.read();
        let mut since = rows.nodes().rev().take_while(|node| node.anchor.seq > request);
        let node = since.find(|node| streamed_by(session, node) == Some(request))?;
        let Row::Assistant(message) = &node.row else { return None };
        Some(message.clone())
    });
    // The first message found is final, so from then on the transcript is no longer searched.
    let message =
        Memo::new(move |found: Option<&Option<_>>| found.cloned().flatten().or_else(|| message.get()));
    let has = move |channel, part: fn(&AssistantMessage) -> &str| {
        Memo::new(move |_| match &*message.read() {
            Some(message) => !part(message).trim().is_empty(),
            None => session.live.with(request, channel, |text| !text.trim().is_empty()),
        })
    };
    let has_text = has(Channel::Text, |message| &message.text);
    let has_reasoning = has(Channel::Reasoning, |message| &message.reasoning);
    let begun = Memo::new(move |_| has_text.get() || has_reasoning.get());
    let thoughts = move || match &*message.read() {
        Some(message) => whole_reasoning(message),
        None => session.live.with(request, Channel::Reasoning, preformatted),
    };
    let article = move || {
        let drawing = begun.get().then(Markdown::new)??;
        let body = drawing.view();
        Effect::new(move || match &*message.read() {
            Some(message) => drawing.finish(&message.text),
            None => session.live.with(request, Channel::Text, |text| drawing.grow_to(text)),
        });
        let busy = move || message.read().is_none().then_some("true");
        Some(view! {
            <article class="answer" data-message="assistant" aria-busy=busy>
                {move || has_reasoning.get().then(|| reasoning(thoughts.into_any()))}
                {body}
            </article>
        })
    };
    article.into_any()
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
