//! A prompt that the editor waits on: which of the session's events are its own, and how it ends.

use std::mem;

use agent_client_protocol::v1::{Responder, schema as acp};
use shared::{
    command::{Client, CommandKind},
    event::{Event, EventBody, TurnOutcome},
    goal::GoalAction,
    ids::{InvocationId, Seq, SessionId},
    message::{Part, StopReason},
    rpc::{ErrorCode, RpcError, session::Accepted},
    state::QueuedPrompt,
};

use super::refusal;

pub(super) struct OpenPrompt {
    responder: Responder<acp::PromptResponse>,
    text: String,
    /// Its own `command/run` or `user/message` has come. The editor shows that already.
    logged: bool,
    invocation: Option<InvocationId>,
    /// The `queue/add` that has just come.
    just_queued: Option<Seq>,
    /// The message that its command has put in the queue.
    queued: Option<Seq>,
    pub answer: Option<Result<Accepted, RpcError>>,
    /// A turn was running before it, so a command that sets off no work does not wait for the turn's end.
    bystander: bool,
    pub cancel: Option<Cancelling>,
    /// How its latest turn ended.
    ending: Result<acp::StopReason, RpcError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cancelling {
    /// A cancel that overtook its prompt would stop nothing.
    OnceItHasArrived,
    Done,
}

impl OpenPrompt {
    pub fn new(responder: Responder<acp::PromptResponse>, text: String, during_turn: bool) -> Self {
        Self {
            responder,
            text,
            logged: false,
            invocation: None,
            just_queued: None,
            queued: None,
            answer: None,
            bystander: during_turn,
            cancel: None,
            ending: Ok(acp::StopReason::EndTurn),
        }
    }

    pub fn has_arrived(&self) -> bool {
        self.logged || self.answer.is_some()
    }

    pub fn is_cancel_due(&self) -> bool {
        self.cancel == Some(Cancelling::OnceItHasArrived)
    }

    pub fn has_queued(&self, queued: &QueuedPrompt) -> bool {
        self.queued == Some(queued.seq) || self.text == first_text(&queued.content)
    }

    /// Whether it stays open until the session is idle.
    pub fn has_work(&self) -> bool {
        self.cancel.is_none() && self.accepted().is_some_and(|it| it.command.is_none() || !self.bystander)
    }

    /// The session that its command made, as `/fork` does.
    pub fn new_session(&self) -> Option<&SessionId> {
        self.accepted().filter(|_| self.cancel.is_none())?.command.as_ref()?.open.as_ref()
    }

    fn accepted(&self) -> Option<&Accepted> {
        self.answer.as_ref()?.as_ref().ok()
    }

    pub fn finish(self) {
        let ending = match self.answer {
            _ if self.cancel.is_some() => Ok(acp::StopReason::Cancelled),
            Some(Err(error)) => Err(error),
            _ => self.ending,
        };
        let _ = self.responder.respond_with_result(ending.map(acp::PromptResponse::new).map_err(refusal));
    }

    pub fn fail(self, error: RpcError) {
        let _ = self.responder.respond_with_error(refusal(error));
    }

    /// Whether the editor shows the event without being told, given whether another prompt accounts for it.
    pub fn take(&mut self, event: &Event, shown: bool) -> bool {
        let is_own = match &event.body {
            EventBody::CommandRun(run) => run.source == Client::Acp,
            EventBody::UserMessage(message) => first_text(&message.content) == self.text,
            _ => false,
        };
        if is_own && !shown && !mem::replace(&mut self.logged, true) {
            if let EventBody::CommandRun(run) = &event.body {
                self.invocation = Some(run.invocation_id.clone());
            }
            return true;
        }
        let just_queued = self.just_queued.take();
        match &event.body {
            EventBody::QueueAdd { .. } => self.just_queued = Some(event.seq),
            EventBody::QueueHold { .. } => self.just_queued = just_queued,
            // A team's command queues its message and ends without a word, with nothing in between.
            EventBody::CommandDone(done)
                if just_queued.is_some()
                    && done.text.is_none()
                    && self.invocation.as_ref() == Some(&done.invocation_id) =>
            {
                (self.queued, self.bystander) = (just_queued, false);
            }
            // It is the prompt's error.
            EventBody::CommandDone(done) if done.kind == CommandKind::Error && self.text.starts_with('/') => {
                return true;
            }
            EventBody::GoalChange(change)
                if matches!(change.action, GoalAction::Create | GoalAction::Resume) =>
            {
                self.bystander = false;
            }
            EventBody::AssistantMessage(message) => {
                self.ending = Ok(match message.stop {
                    StopReason::Length => acp::StopReason::MaxTokens,
                    StopReason::Filtered => acp::StopReason::Refusal,
                    StopReason::Finished | StopReason::Interrupted => acp::StopReason::EndTurn,
                });
            }
            EventBody::TurnEnd(TurnOutcome::Cancelled | TurnOutcome::Interrupted) => {
                self.ending = Ok(acp::StopReason::Cancelled)
            }
            EventBody::TurnEnd(TurnOutcome::Failed { message }) => {
                self.ending = Err(ErrorCode::Internal.with(message))
            }
            _ => {}
        }
        shown
    }
}

fn first_text(content: &[Part]) -> &str {
    content.first().and_then(Part::as_text).unwrap_or_default()
}
