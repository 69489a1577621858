//! The error strip, with the ways to save a prompt that was not sent.

use leptos::prelude::*;
use shared::event::PromptMode;

use super::draft::{Draft, Problem, Unsent};
use crate::{
    session::Session,
    text,
    widgets::{Icon, button, icon, icon_button},
};

pub fn error_strip(session: Session, draft: Draft) -> impl IntoView {
    move || {
        let Problem { message, unsent } = session.problem.get()?;
        let displaced = unsent.clone().filter(|unsent| !unsent.restored).map(|unsent| unsent.text);
        let quote = displaced.clone().map(|words| view! { <q>{words}</q> });
        let put_back =
            displaced.map(|words| button("button", text::restore_draft(), move || draft.put_back(&words)));
        let as_message = unsent.filter(|unsent| unsent.unknown_command).map(|unsent| {
            let send = button("button", text::send_as_message(), move || send_as_message(draft, &unsent));
            view! { <span data-send-as-message="" title=text::send_as_message_help()>{send}</span> }
        });
        Some(view! {
            <div class="strip" role="alert" data-error-strip="">
                {icon(Icon::ALERT)}
                <p>{message} {quote}</p>
                {put_back}
                {as_message}
                {icon_button("icon-button", Icon::CLOSE, text::dismiss(), move || session.problem.set(None))}
            </div>
        })
    }
}

/// A restored prompt goes as it now stands in the composer, with any correction.
fn send_as_message(draft: Draft, unsent: &Unsent) {
    if unsent.restored && draft.text().read_untracked().starts_with('/') {
        draft.send(PromptMode::Queue, true);
    } else {
        draft.submit(unsent.text.clone(), PromptMode::Queue, true);
    }
}
