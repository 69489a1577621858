//! The agent loop. A turn is a run of steps; a step is one answer and the tool calls that it made.

mod calls;
mod child;
pub(crate) mod compaction;
mod conversation;
mod hook;
mod inspect;
mod instructions;
mod loop_guard;
mod preamble;
mod request;
mod retry;

use std::sync::Arc;

use shared::{
    event::{EventBody, PromptMode, TurnOutcome},
    message::Author,
    rpc::RpcError,
    state::QueuedPrompt,
};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use self::{
    child::Lineage, compaction::Need, conversation::Conversation, loop_guard::LoopGuard, preamble::Preamble,
    request::Stop,
};
pub(crate) use self::{
    child::{Findings, Role},
    conversation::estimate_tokens,
    inspect::sent_request,
};
pub use self::{hook::Hook, loop_guard::Observation, retry::RetryPolicy};
use crate::{
    model::{ModelError, ModelErrorKind},
    session::{Session, SessionHandle},
    tools::Tools,
};

pub struct Turn {
    pub session: SessionHandle,
    /// The session whose permissions apply, and whose person is asked. For a child session, its parent.
    pub owner: SessionHandle,
    pub source: Author,
    role: Option<Arc<Role>>,
    tools: Tools,
    halt: CancellationToken,
    /// Kept from turn to turn, so that each reads only the events that are new.
    conversation: Arc<Mutex<Conversation>>,
}

impl Turn {
    pub(crate) fn new(session: &mut Session, source: Author, halt: CancellationToken) -> Self {
        let conversation = session.local::<Arc<Mutex<Conversation>>>().clone();
        let (owner, role) = match session.local::<Option<Lineage>>().clone() {
            Some(Lineage { owner, role }) => (owner, Some(role)),
            None => (session.handle(), None),
        };
        let tools = role.as_ref().map_or(&session.host().registry.tools, |role| &role.tools).clone();
        Self { session: session.handle(), owner, source, role, tools, halt, conversation }
    }

    /// The session closes whatever this leaves open, so it may return, or be dropped, at any point.
    pub(crate) async fn run(mut self) -> Result<TurnOutcome, RpcError> {
        let host = self.session.host().clone();
        let hooks = &host.registry.hooks;
        for hook in hooks {
            hook.turn_started(&self).await?;
        }
        if !self.is_child() {
            let mut added = Tools::new();
            for hook in hooks {
                hook.add_tools(&self, &mut added).await?;
            }
            self.tools.extend(added);
        }
        let outcome = match self.run_steps().await {
            Ok(outcome) => outcome,
            Err(Stop::Halted) => TurnOutcome::Stopped,
            Err(Stop::Model(ModelError { message, .. }) | Stop::Host(RpcError { message, .. })) => {
                TurnOutcome::Failed { message }
            }
        };
        for hook in hooks {
            hook.steps_ended(&self, &outcome).await?;
        }
        Ok(outcome)
    }

    async fn run_steps(&self) -> Result<TurnOutcome, Stop> {
        let preamble = Arc::new(Preamble::for_turn(self));
        let (mut guard, mut overflowed) = (LoopGuard::default(), false);
        loop {
            for hook in &self.session.host().registry.hooks {
                hook.prepare_step(self).await?;
            }
            self.compact(Need::IfFull { preamble_bytes: preamble.bytes() }).await?;
            self.clear_to_send(start_step).await?;
            let calls = match self.ask_model(&preamble).await {
                Err(Stop::Model(error)) if error.kind == ModelErrorKind::Overflow && !overflowed => {
                    self.session.call(|session| session.append(EventBody::StepEnd {})).await?;
                    overflowed = self.compact(Need::Overflowed).await?;
                    if overflowed { continue } else { return Err(Stop::Model(error)) }
                }
                calls => calls?,
            };
            overflowed = false;
            let observations = self.run_calls(calls).await?;
            if self.is_halted() {
                return Err(Stop::Halted);
            }
            let steered = self.session.call(|session| {
                session.append(EventBody::StepEnd {});
                !steering(session).is_empty()
            });
            if steered.await? {
                guard = LoopGuard::default();
            } else if observations.is_empty() {
                return Ok(TurnOutcome::Completed);
            } else if guard.is_stuck_after(&observations, &self.session).await {
                return Ok(TurnOutcome::Stalled);
            }
        }
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_cancelled()
    }

    /// `None` if the turn is halted first.
    pub async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.halt.run_until_cancelled(work).await
    }

    /// The turn makes no further request.
    pub fn halt(&self) {
        self.halt.cancel();
    }

    pub(crate) fn tools(&self) -> &Tools {
        &self.tools
    }
}

fn start_step(session: &mut Session) -> Result<(), RpcError> {
    steering(session).into_iter().for_each(|prompt| session.deliver(prompt));
    session.run_hooks(|hook, session| hook.before_step(session));
    session.append(EventBody::StepStart {});
    Ok(())
}

fn steering(session: &Session) -> Vec<QueuedPrompt> {
    session.state().queue.iter().filter(|prompt| prompt.mode == PromptMode::Steer).cloned().collect()
}
