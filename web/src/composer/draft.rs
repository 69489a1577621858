//! A session's draft, and what becomes of it when it is sent.

use std::{ops::Deref, rc::Rc};

use leptos::{ev, prelude::*, task::spawn_local};
use shared::{
    command::Client,
    compose,
    event::PromptMode,
    ids::{RequestId, SessionId},
    message::Block,
    rpc::{ErrorCode, session::Prompt},
};

use super::images;
use crate::{app::App, browser, rpc::Failure, session::Session, storage::Storage, text};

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
    session: StoredValue<SessionId>,
    text: RwSignal<String>,
    typed_here: StoredValue<bool>,
    pub(super) images: RwSignal<Vec<Block>>,
    problem: RwSignal<Option<Problem>>,
    /// A prompt that got no answer. Sent again it keeps its id, in case the host did take it.
    unanswered: StoredValue<Option<(Vec<Block>, Option<RequestId>)>>,
}

fn storage_key(session: &SessionId) -> String {
    format!("goalpost.draft.{session}")
}

fn joined(first: &str, second: &str) -> String {
    let gap = if first.is_empty() || second.is_empty() { "" } else { "\n\n" };
    format!("{first}{gap}{second}")
}

impl Draft {
    pub fn new(session: &SessionId) -> Self {
        let draft = Self {
            text: RwSignal::new(Storage::Local.get(&storage_key(session)).unwrap_or_default()),
            images: RwSignal::new(images::kept(session)),
            session: StoredValue::new(session.clone()),
            typed_here: StoredValue::default(),
            problem: RwSignal::default(),
            unanswered: StoredValue::default(),
        };
        let leaving = window_event_listener(ev::pagehide, move |_| draft.put_away());
        on_cleanup(move || {
            leaving.remove();
            draft.put_away();
        });
        draft
    }

    /// Stores it once more, as another tab on this session may have stored its own since.
    fn put_away(self) {
        self.show(None);
        if self.typed_here.get_value() && !self.text.read_untracked().is_empty() {
            self.set(self.text.get_untracked());
        }
    }

    pub fn text(self) -> impl Deref<Target = String> {
        self.text.read()
    }

    pub fn problem(self) -> Option<Problem> {
        self.problem.get()
    }

    pub fn set(self, text: String) {
        Storage::Local.set(&storage_key(&self.session.read_value()), &text);
        self.typed_here.set_value(true);
        self.text.set(text);
    }

    pub fn is_empty(self) -> bool {
        self.text.read().trim().is_empty() && self.images.read().is_empty()
    }

    pub(super) fn change_images(self, change: impl FnOnce(&mut Vec<Block>)) {
        let mut images = self.images.write();
        change(&mut images);
        images::keep(&self.session.read_value(), &images);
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

    fn restore(self, text: String, failure: Failure) {
        let restored = self.text.read_untracked().is_empty();
        if restored {
            self.set(text.clone());
        }
        let unsent =
            Unsent { text, restored, unknown_command: failure.code == Some(ErrorCode::UnknownCommand) };
        self.show(Some(Problem { message: failure.message, unsent: Some(unsent) }));
    }
}

impl App {
    fn if_open(self, id: &SessionId) -> Option<Session> {
        self.open_session().filter(|session| session.id() == *id)
    }

    /// Adds to what is there. The person may have left the session since, and may have come back to it.
    pub fn add_to_draft(self, id: &SessionId, text: &str, added: Vec<Block>) {
        if let Some(Session { draft, .. }) = self.if_open(id) {
            draft.set(joined(text, &draft.text.get_untracked()));
            draft.change_images(|images| images.extend(added));
        } else {
            let key = storage_key(id);
            Storage::Local.set(&key, &joined(text, &Storage::Local.get(&key).unwrap_or_default()));
            images::keep(id, &[images::kept(id), added].concat());
        }
    }

    pub fn forget_draft(self, id: &SessionId) {
        // An open draft would store itself again as its screen goes.
        if let Some(Session { draft, .. }) = self.if_open(id) {
            draft.dismiss();
            draft.set(String::new());
        }
        Storage::Local.set(&storage_key(id), "");
        images::keep(id, &[]);
    }

    /// Adds `text`, and the images of a prompt that was not taken.
    fn take_back(self, text: &str, prompt: &Prompt) {
        let images = prompt.content.iter().filter(|block| matches!(block, Block::Image { .. }));
        self.add_to_draft(&prompt.session_id, text, images.cloned().collect());
    }
}

impl Session {
    /// Clears the composer first, so that a second Enter finds nothing to send.
    pub fn send_draft(self, mode: PromptMode, literal: bool) {
        let (text, images) = (self.draft.text.get_untracked(), self.draft.images.get_untracked());
        if !literal && !images.is_empty() && compose::is_command(&text) {
            let unsent = Some(Unsent { text, restored: true, unknown_command: true });
            self.draft.show(Some(Problem { message: text::command_with_images(), unsent }));
        } else if !text.trim().is_empty() || !images.is_empty() {
            self.draft.set(String::new());
            if !images.is_empty() {
                self.draft.change_images(Vec::clear);
            }
            self.send_with(text, images, mode, literal);
        }
    }

    pub fn send(self, text: String, mode: PromptMode, literal: bool) {
        self.send_with(text, Vec::new(), mode, literal);
    }

    fn send_with(self, text: String, images: Vec<Block>, mode: PromptMode, literal: bool) {
        let app = self.app;
        self.draft.show(None);
        self.following.set(true);
        let words = compose::shell_command(&text).filter(|_| !literal).unwrap_or_else(|| text.clone());
        let words = (!words.trim().is_empty()).then(|| Block::text(words));
        let content: Vec<_> = words.into_iter().chain(images).collect();
        let request_id = match self.draft.unanswered.write_value().take() {
            Some((same, request_id)) if same == content => request_id,
            _ => browser::random_id().map(RequestId::from),
        };
        let prompt =
            Prompt { session_id: self.id(), content, mode, literal, request_id, source: Client::Web };
        let answer = app.call(prompt.clone());
        let sent = Rc::new((text, prompt));
        // A host that hangs may never take it, and the page holds the only copy.
        let held = sent.clone();
        let leaving = window_event_listener(ev::pagehide, move |_| {
            if app.lost.get_untracked() {
                app.take_back(&held.0, &held.1);
            }
        });
        spawn_local(async move {
            let (answer, (text, prompt)) = (answer.await, &*sent);
            leaving.remove();
            match (answer, app.if_open(&prompt.session_id)) {
                (Ok(accepted), open) => {
                    if let Some(next) = open.and(accepted.command).and_then(|answer| answer.open) {
                        app.open(next);
                    }
                }
                (Err(failure), Some(Session { draft, .. })) => {
                    if failure.code.is_none() {
                        draft.unanswered.set_value(Some((prompt.content.clone(), prompt.request_id.clone())));
                    }
                    app.take_back("", prompt);
                    draft.restore(text.clone(), failure);
                }
                (Err(_), None) => app.take_back(text, prompt),
            }
        });
    }
}
