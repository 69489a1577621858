//! Prompts that wait for the running turn.

use leptos::{prelude::*, task::spawn_local};
use shared::{
    event::PromptMode,
    ids::Seq,
    message::{Part, text_of},
    rpc::session::{ReleaseQueue, RemoveQueued},
    state::QueuedPrompt,
};

use crate::{
    markup::{live, maybe},
    reactive::memo,
    session::Session,
    text,
    widgets::{Icon, button, icon_button},
};

pub fn queue(session: Session) -> AnyView {
    let waiting = memo(move || session.state.with(|state| (state.queue.clone(), state.queue_held)));
    let list = move || {
        let (prompts, held) = Some(waiting.get()).filter(|(prompts, _)| !prompts.is_empty())?;
        let release = move || session.act(ReleaseQueue { session_id: session.id() });
        let held = held.then(|| {
            view! { <li class="held"><span>{text::queue_held()}</span> {button("button", text::send_now(), release)}</li> }
        });
        let entries = prompts.into_iter().map(|prompt| entry(session, prompt)).collect_view();
        Some(
            view! { <ul class="queue" data-queue="" aria-label=text::queue()>{held} {entries}</ul> }
                .into_any(),
        )
    };
    live(move || maybe(list()))
}

fn entry(session: Session, QueuedPrompt { seq, mode, content }: QueuedPrompt) -> impl IntoView {
    let mode = match mode {
        PromptMode::Queue => text::queued(),
        PromptMode::Steer => text::steering(),
    };
    let words = Some(text_of(&content)).filter(|words| !words.is_empty()).unwrap_or_else(text::image);
    let remove = move || session.act(RemoveQueued { session_id: session.id(), queued: seq });
    view! {
        <li>
            <b>{mode}</b>
            <span>{words}</span>
            {icon_button("icon-button", Icon::EDIT, text::edit_queued(), move || take_back(session, seq, content.clone()))}
            {icon_button("icon-button", Icon::CLOSE, text::remove(), remove)}
        </li>
    }
}

/// Moves a prompt back to the composer. It joins the draft only once the host can no longer send it.
fn take_back(session: Session, queued: Seq, content: Vec<Part>) {
    let (app, id) = (session.app, session.id());
    let taking = async move {
        let images = app.images_of(&content).await?;
        app.call(RemoveQueued { session_id: id.clone(), queued }).await.map(|_| {
            app.add_to_draft(&id, &text_of(&content), images);
            super::focus();
        })
    };
    spawn_local(async move {
        if let Err(failure) = taking.await
            && session.is_open()
        {
            session.report(failure.message);
        }
    });
}
