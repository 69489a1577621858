//! The error strip, with the ways to save a prompt that was not sent.

use leptos::prelude::*;
use shared::{compose, event::PromptMode};

use super::draft::{Problem, Unsent};
use crate::{
    markup::{live, maybe},
    session::Session,
    text,
    widgets::{Icon, button, icon, icon_button},
};

pub fn error_strip(session: Session) -> AnyView {
    let draft = session.draft;
    let strip = move || {
        let Problem { message, unsent } = draft.problem()?;
        let displaced = unsent.clone().filter(|unsent| !unsent.restored).map(|unsent| unsent.text);
        let quote = displaced.clone().map(|words| view! { <q>{words}</q> });
        let put_back = displaced.map(|_| button("button", text::restore_draft(), move || draft.show(None)));
        let as_message = unsent.filter(|unsent| unsent.unknown_command).map(|unsent| {
            let send = button("button", text::send_as_message(), move || send_as_message(session, &unsent));
            view! { <span data-send-as-message="" title=text::send_as_message_help()>{send}</span> }
        });
        Some(
            view! {
                <div class="strip" role="alert" data-error-strip="">
                    {icon(Icon::ALERT)}
                    <p>{message} {quote}</p>
                    {put_back}
                    {as_message}
                    {icon_button("icon-button", Icon::CLOSE, text::dismiss(), move || draft.dismiss())}
                </div>
            }
            .into_any(),
        )
    };
    live(move || maybe(strip()))
}

/// A restored prompt goes as it now stands in the composer, with any correction.
fn send_as_message(session: Session, unsent: &Unsent) {
    session.draft.dismiss();
    if unsent.restored && compose::is_command(&session.draft.text()) {
        session.send_draft(PromptMode::Queue, true);
    } else {
        session.send(unsent.text.clone(), PromptMode::Queue, true);
    }
}
