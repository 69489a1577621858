//! What a person can do with a message: copy it, fork or rewind at it, or edit it and send it again.

use leptos::{prelude::*, task::spawn_local};
use shared::{
    command::Client,
    ids::{Seq, SessionId},
    message::{Part, text_of},
    rpc::session::Prompt,
};

use super::rows::parts;
use crate::{
    app::App,
    clipboard::copy_button,
    markup::{Field, div, group, live, maybe, span, when},
    rpc::Failure,
    session::Session,
    text,
    widgets::{Icon, button, icon_button},
};

impl Session {
    /// Runs a command that a button stands for. The draft is left alone.
    pub fn run_command(self, line: String) {
        self.draft.show(None);
        self.request(Prompt::text(self.id(), line, Client::Web), move |answer| {
            let Some(answer) = answer else { return };
            match answer.command.and_then(|command| command.open) {
                Some(session) => self.app.open(session),
                None => self.following.set(true),
            }
        });
    }

    fn is_child(self) -> bool {
        self.state.read_untracked().parent.is_some()
    }
}

pub fn user_message(session: Session, seq: Seq, content: &[Part]) -> AnyView {
    let (message, editing) = (StoredValue::new(content.to_vec()), RwSignal::new(None));
    let at_its_turn = move || {
        let rows = session.transcript.read_untracked();
        // Only a message whose turn began on an older page has anything to wait for.
        if rows.turn_at(seq).is_none() {
            session.transcript.track();
        }
        let turn = rows.turn_opened_by(seq).filter(|_| !session.is_child());
        maybe(turn.map(|turn| {
            let run = move |name| move || session.run_command(format!("/{name} {turn}"));
            group(vec![
                icon_button("icon-button", Icon::EDIT, text::edit_and_resend(), move || {
                    editing.set(Some(turn))
                }),
                icon_button("icon-button", Icon::BRANCH, text::fork_before(), run("fork")),
                icon_button("icon-button", Icon::UNDO, text::rewind_before(), run("rewind")),
            ])
        }))
    };
    let copy = copy_button(text::copy_message(), move || text_of(&message.read_value()));
    let mut children = parts(session, content);
    children.push(div("message-actions", vec![copy, live(at_its_turn)]));
    children
        .push(when(move || editing.read().is_some(), move || editor(session, message.get_value(), editing)));
    view! { <div class="bubble" data-message="user">{children}</div> }.into_any()
}

pub fn answer_actions(session: Session, seq: Seq, text: String) -> AnyView {
    if text.trim().is_empty() {
        return maybe(None);
    }
    let fork = move || {
        let next = session.transcript.read_untracked().turn_after(seq);
        session.run_command(next.map_or_else(|| "/fork".into(), |turn| format!("/fork {turn}")));
    };
    // Where the copy would end is unknown until the next turn, or the end of the log, is loaded.
    let can_fork = move || {
        !session.is_child()
            && (session.window.reaches_end() || session.transcript.read().turn_after(seq).is_some())
    };
    let fork = move || icon_button("icon-button", Icon::BRANCH, text::fork_after(), fork);
    div("message-actions", vec![copy_button(text::copy_answer(), move || text.clone()), when(can_fork, fork)])
}

fn editor(session: Session, original: Vec<Part>, editing: RwSignal<Option<u64>>) -> AnyView {
    let (value, sending) = (RwSignal::new(text_of(&original)), StoredValue::new(false));
    let (id, unedited) = (session.id(), value.get_untracked());
    // Left with neither button, as by a switch of session, an edit goes to the draft.
    let keep = Callback::new(move |()| {
        let is_open = editing.try_get_untracked().flatten().is_some() && !sending.get_value();
        if is_open && *value.read_untracked() != unedited {
            session.app.add_to_draft(&id, &value.get_untracked(), Vec::new());
        }
    });
    let leaving = window_event_listener(leptos::ev::pagehide, move |_| keep.run(()));
    on_cleanup(move || {
        leaving.remove();
        keep.run(());
    });
    let submit = Callback::new(move |()| {
        let (Some(turn), text) = (editing.get_untracked(), value.get_untracked()) else { return };
        if text.trim().is_empty() || std::mem::replace(&mut *sending.write_value(), true) {
            return;
        }
        session.draft.show(None);
        let id = session.id();
        let resent = resend(session.app, id.clone(), turn, text.clone(), original.clone());
        spawn_local(async move {
            let Err(failure) = resent.await else {
                session.following.try_set(true);
                return;
            };
            // Once the editor is gone, the draft is the only place left for the text.
            if sending.try_set_value(false).is_some() {
                session.app.add_to_draft(&id, &text, Vec::new());
            }
            if session.is_open() {
                session.report(failure.message);
            }
        });
    });
    let cancel = Callback::new(move |()| editing.set(None));
    let field = Field {
        label: text::edited_message(),
        placeholder: String::new(),
        value,
        focused: true,
        submit,
        cancel: Some(cancel),
    };
    div(
        "resend",
        vec![
            field.view(),
            div(
                "choices",
                vec![
                    span("aside", text::resend_help()),
                    button("button", text::cancel(), move || cancel.run(())),
                    button("button primary", text::resend(), move || submit.run(())),
                ],
            ),
        ],
    )
}

/// Rewinds to just before the turn, and sends the new text with the original's images.
async fn resend(
    app: App,
    session: SessionId,
    turn: u64,
    text: String,
    original: Vec<Part>,
) -> Result<(), Failure> {
    let mut prompt = Prompt { literal: true, ..Prompt::text(session.clone(), text, Client::Web) };
    prompt.content.extend(app.images_of(&original).await?);
    app.call(Prompt::text(session, format!("/rewind {turn}"), Client::Web)).await?;
    app.call(prompt).await.map(drop)
}
