//! The agent loop. A turn is a run of steps; a step is one answer and the tool calls that it made.

mod calls;
mod conversation;
mod hook;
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

use self::{conversation::Conversation, preamble::Preamble};
pub use self::{hook::Hook, retry::RetryPolicy};
use crate::session::{Session, SessionHandle};

pub struct Turn {
    pub session: SessionHandle,
    /// The session whose permissions apply, and whose person is asked. For a child session, its parent.
    pub owner: SessionHandle,
    pub source: Author,
    halt: CancellationToken,
    /// Kept from turn to turn, so that each reads only the events that are new.
    conversation: Arc<Mutex<Conversation>>,
}

impl Turn {
    pub(crate) fn new(session: &mut Session, source: Author, halt: CancellationToken) -> Self {
        let conversation = session.local::<Arc<Mutex<Conversation>>>().clone();
        Self { session: session.handle(), owner: session.handle(), source, halt, conversation }
    }

    /// The session closes whatever this leaves open, so it may return, or be dropped, at any point.
    pub(crate) async fn run(self) -> Result<TurnOutcome, RpcError> {
        let hooks = &self.session.host().registry.hooks;
        for hook in hooks {
            hook.turn_started(&self).await?;
        }
        let outcome = self.run_steps().await?;
        for hook in hooks {
            hook.steps_ended(&self, &outcome).await?;
        }
        Ok(outcome)
    }

    async fn run_steps(&self) -> Result<TurnOutcome, RpcError> {
        let preamble = Arc::new(Preamble::for_session(&self.session));
        loop {
            if !self.start_step().await? {
                return Ok(TurnOutcome::Stopped);
            }
            let calls = match self.ask_model(&preamble).await? {
                Ok(calls) => calls,
                Err(outcome) => return Ok(outcome),
            };
            let answered = calls.is_empty();
            self.run_calls(calls).await?;
            if self.is_halted() {
                return Ok(TurnOutcome::Stopped);
            }
            let steered = self.session.call(|session| {
                session.append(EventBody::StepEnd {});
                !steering(session).is_empty()
            });
            if !steered.await? && answered {
                return Ok(TurnOutcome::Completed);
            }
        }
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_cancelled()
    }

    /// False if a hook halted the turn instead.
    async fn start_step(&self) -> Result<bool, RpcError> {
        let halt = self.halt.clone();
        let start = move |session: &mut Session| {
            session.run_hooks(|hook, session| hook.before_request(session));
            if halt.is_cancelled() {
                return false;
            }
            steering(session).into_iter().for_each(|prompt| session.deliver(prompt));
            session.run_hooks(|hook, session| hook.before_step(session));
            session.append(EventBody::StepStart {});
            true
        };
        self.session.call(start).await
    }
}

fn steering(session: &Session) -> Vec<QueuedPrompt> {
    session.state().queue.iter().filter(|prompt| prompt.mode == PromptMode::Steer).cloned().collect()
}
