//! Sending the draft, and getting it back when the host refuses it.

use std::rc::Rc;

use shared::{
    command::{Client, CommandLine},
    compose::shell_command,
    event::{Event, EventBody, PromptMode},
    ids::RequestId,
    message::{Part, text_of},
    rpc::{
        ErrorCode, RpcError,
        session::{Accepted, Cancel, Prompt, ReleaseQueue, RemoveQueued},
    },
};
use tokio::sync::Mutex;

use super::app::App;

#[derive(Default)]
pub(super) struct Outbox {
    /// Keeps prompts in the order that they were typed.
    turn: Rc<Mutex<()>>,
    refused: Option<Refused>,
    pending: Vec<Pending>,
}

/// A prompt that the host has not accepted yet.
struct Pending {
    request: RequestId,
    line: String,
    /// It is a command, whose answer comes only at its end.
    running: bool,
}

struct Refused {
    text: String,
    /// The host may have taken a prompt whose answer was lost. Under the same id it takes it only once.
    request: RequestId,
    code: ErrorCode,
}

impl Outbox {
    pub fn take_events(&mut self, events: &[Event]) {
        for event in events {
            if let EventBody::CommandRun(run) = &event.body
                && let Some(own) =
                    self.pending.iter_mut().find(|it| !it.running && it.line.trim_end() == run.line())
            {
                own.running = true;
            }
        }
    }

    pub fn running_commands(&self) -> usize {
        self.pending.iter().filter(|it| it.running).count()
    }

    pub fn unaccepted(&self) -> impl Iterator<Item = &str> {
        self.pending.iter().filter(|it| !it.running).map(|it| it.line.as_str())
    }
}

impl App {
    pub fn send_draft(&mut self, mode: PromptMode) {
        if !self.composer.is_blank() {
            let text = self.composer.take();
            self.send(text, mode, false);
        } else if self.session.state.queue_held {
            self.call(ReleaseQueue { session_id: self.session.id.clone() }, |_, _| {});
        }
    }

    /// Sends the draft or, with none, what has just been refused as an unknown command.
    pub fn send_as_message(&mut self) {
        let offered = self.error.as_ref().is_some_and(|error| error.code == ErrorCode::UnknownCommand);
        if !self.composer.is_blank() {
            let text = self.composer.take();
            self.send(text, PromptMode::Queue, true);
        } else if let Some(refused) = self.outbox.refused.take_if(|_| offered) {
            self.send(refused.text, PromptMode::Queue, true);
        }
    }

    fn send(&mut self, text: String, mode: PromptMode, literal: bool) {
        let lost =
            self.outbox.refused.take().filter(|it| it.code == ErrorCode::Unreachable && it.text == text);
        let request = lost.map_or_else(|| crate::random_id().into(), |lost| lost.request);
        let line = shell_command(&text).filter(|_| !literal).unwrap_or_else(|| text.clone());
        self.outbox.pending.push(Pending { request: request.clone(), line: line.clone(), running: false });
        let prompt = Prompt {
            mode,
            literal,
            request_id: Some(request.clone()),
            ..Prompt::text(self.session.id.clone(), line, Client::Tui)
        };
        let (connection, turn) = (self.connection.clone(), self.outbox.turn.clone());
        let sent = async move {
            let is_command = !literal && CommandLine::of(&prompt.content).is_some();
            // A command may run for long, and nothing waits for it.
            let _turn = Some(turn.lock().await).filter(|_| !is_command);
            connection.call(prompt).await
        };
        (self.error, self.child) = (None, None);
        self.session.scroll.follow();
        self.spawn(sent, |app, answer| app.answered(text, request, answer));
    }

    fn answered(&mut self, text: String, request: RequestId, answer: Result<Accepted, RpcError>) {
        let pending = self.outbox.pending.extract_if(.., |it| it.request == request).next();
        match answer {
            // There is no draft left for it to come back to.
            Err(_) if self.quitting => {
                self.outbox.pending.extend(pending.map(|it| Pending { running: false, ..it }))
            }
            Ok(accepted) => {
                accepted.command.and_then(|command| command.open).into_iter().for_each(|id| self.open(id))
            }
            Err(error) => {
                self.composer.restore(&text);
                self.outbox.refused = Some(Refused { text, request, code: error.code });
                self.error = Some(error);
            }
        }
        self.refresh_view();
    }

    pub fn stop(&mut self) {
        self.call(Cancel { session_id: self.session.id.clone() }, |_, _| {});
    }

    /// Takes the newest waiting message off the queue and into the draft. One with an image would lose it.
    pub fn take_back_queued(&mut self) {
        let mut queue = self.session.state.queue.iter();
        let Some(queued) =
            queue.rfind(|queued| queued.content.iter().all(|part| matches!(part, Part::Text { .. })))
        else {
            return;
        };
        let text = text_of(&queued.content);
        self.call(RemoveQueued { session_id: self.session.id.clone(), queued: queued.seq }, move |app, _| {
            let gap = if app.composer.is_blank() { "" } else { "\n" };
            app.composer.set(&format!("{text}{gap}{}", app.composer.text()));
        });
    }
}
