//! A session's draft, and what becomes of it when it is sent.

use leptos::{prelude::*, task::spawn_local};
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
    session: Session,
    text: RwSignal<String>,
    /// A prompt that got no answer. Sent again it keeps its id, in case the host did take it.
    unanswered: StoredValue<Option<(String, Option<RequestId>)>>,
}

fn key(session: &SessionId) -> String {
    format!("goalpost.draft.{session}")
}

fn joined(first: &str, second: &str) -> String {
    if second.is_empty() { first.into() } else { format!("{first}\n\n{second}") }
}

impl Draft {
    pub fn new(session: Session) -> Self {
        let text = RwSignal::new(browser::stored(&key(&session.id())).unwrap_or_default());
        Self { session, text, unanswered: StoredValue::default() }
    }

    pub fn text(self) -> ReadSignal<String> {
        self.text.read_only()
    }

    pub fn set(self, text: String) {
        browser::store(&key(&self.session.id()), &text);
        self.text.set(text);
    }

    pub fn put_back(self, unsent: &str) {
        self.set(joined(unsent, &self.text.get_untracked()));
        self.session.problem.set(None);
    }

    /// Clears the composer first, so that a second Enter finds nothing to send.
    pub fn send(self, mode: PromptMode, literal: bool) {
        let text = self.text.get_untracked();
        if !text.trim().is_empty() {
            self.set(String::new());
            self.submit(text, mode, literal);
        }
    }

    pub fn submit(self, text: String, mode: PromptMode, literal: bool) {
        let (session, id) = (self.session, self.session.id());
        // The strip stays while it holds the only copy of another prompt.
        session.problem.update(|problem| {
            problem.take_if(|shown| shown.unsent.as_ref().is_none_or(|old| old.restored || old.text == text));
        });
        session.following.set(true);
        let request_id = match self.unanswered.write_value().take() {
            Some((same, request_id)) if same == text => request_id,
            _ => browser::random_id().map(RequestId::from),
        };
        let prompt = Prompt::text(id.clone(), &text, Client::Web);
        let answer = session.app.call(Prompt { mode, literal, request_id: request_id.clone(), ..prompt });
        spawn_local(async move {
            match answer.await {
                Ok(_) => {}
                Err(failure) if session.is_open() => self.restore(text, request_id, failure),
                Err(_) => {
                    browser::store(&key(&id), &joined(&text, &browser::stored(&key(&id)).unwrap_or_default()))
                }
            }
        });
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
        self.session.problem.set(Some(Problem { message: failure.message, unsent: Some(unsent) }));
    }
}
