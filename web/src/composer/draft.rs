//! A session's draft, and what becomes of it when it is sent.

use std::ops::Deref;

use leptos::{ev, prelude::*, task::spawn_local};
use shared::{
    command::Client,
    event::PromptMode,
    ids::{RequestId, SessionId},
    rpc::{ErrorCode, session::Prompt},
};

use crate::{browser, rpc::Failure, session::Session};

/// What the error strip shows.
#[derive(Clone)]
pub struct Problem {
    pub message: String,
    pub unsent: Option<Unsent>,
}

/// A prompt that the host refused or never answered.
#[derive(Clone)]
pub struct Unsent {
    pub text: String,
    /// False when newer typing had taken its place in the composer.
    pub restored: bool,
    pub unknown_command: bool,
}

#[derive(Clone, Copy)]
pub struct Draft {
    storage_key: StoredValue<String>,
    text: RwSignal<String>,
    problem: RwSignal<Option<Problem>>,
    /// A prompt that got no answer. Sent again it keeps its id, in case the host did take it.
    unanswered: StoredValue<Option<(String, Option<RequestId>)>>,
}

fn storage_key(session: &SessionId) -> String {
    format!("goalpost.draft.{session}")
}

fn joined(first: &str, second: &str) -> String {
    if second.is_empty() { first.into() } else { format!("{first}\n\n{second}") }
}

impl Draft {
    pub fn new(session: &SessionId) -> Self {
        let key = storage_key(session);
        let draft = Self {
            text: RwSignal::new(browser::stored(&key).unwrap_or_default()),
            storage_key: StoredValue::new(key),
            problem: RwSignal::default(),
            unanswered: StoredValue::default(),
        };
        let leaving = window_event_listener(ev::pagehide, move |_| draft.show(None));
        on_cleanup(move || {
            leaving.remove();
            draft.show(None);
        });
        draft
    }

    pub fn text(self) -> impl Deref<Target = String> {
        self.text.read()
    }

    pub fn problem(self) -> Option<Problem> {
        self.problem.get()
    }

    pub fn set(self, text: String) {
        browser::store(&self.storage_key.read_value(), &text);
        self.text.set(text);
    }

    /// Replaces the error strip. A prompt of which the strip held the only copy joins the draft.
    pub fn show(self, problem: Option<Problem>) {
        let shown = std::mem::replace(&mut *self.problem.write(), problem);
        if let Some(unsent) = shown.and_then(|shown| shown.unsent).filter(|unsent| !unsent.restored) {
            self.set(joined(&unsent.text, &self.text.get_untracked()));
        }
    }

    /// Closes the error strip, and drops any prompt that it holds.
    pub fn dismiss(self) {
        self.problem.set(None);
    }

    fn restore(self, text: String, request_id: Option<RequestId>, failure: Failure) {
        if failure.code.is_none() {
            self.unanswered.set_value(Some((text.clone(), request_id)));
        }
        let restored = self.text.read_untracked().is_empty();
        if restored {
            self.set(text.clone());
        }
        let unsent =
            Unsent { text, restored, unknown_command: failure.code == Some(ErrorCode::UnknownCommand) };
        self.show(Some(Problem { message: failure.message, unsent: Some(unsent) }));
    }
}

impl Session {
    /// Clears the composer first, so that a second Enter finds nothing to send.
    pub fn send_draft(self, mode: PromptMode, literal: bool) {
        let text = self.draft.text.get_untracked();
        if !text.trim().is_empty() {
            self.draft.set(String::new());
            self.send(text, mode, literal);
        }
    }

    pub fn send(self, text: String, mode: PromptMode, literal: bool) {
        let (app, id) = (self.app, self.id());
        self.draft.show(None);
        self.following.set(true);
        let request_id = match self.draft.unanswered.write_value().take() {
            Some((same, request_id)) if same == text => request_id,
            _ => browser::random_id().map(RequestId::from),
        };
        let prompt = Prompt::text(id.clone(), &text, Client::Web);
        let answer = app.call(Prompt { mode, literal, request_id: request_id.clone(), ..prompt });
        spawn_local(async move {
            let Err(failure) = answer.await else { return };
            // The person may have left the session since, and may have come back to it.
            if let Some(session) = app.open_session().filter(|session| session.id() == id) {
                session.draft.restore(text, request_id, failure);
            } else {
                let key = storage_key(&id);
                browser::store(&key, &joined(&text, &browser::stored(&key).unwrap_or_default()));
            }
        });
    }
}
