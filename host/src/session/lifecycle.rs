//! How a session's work starts and ends. A cancel, a shutdown, a panic and a crash all close it here.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use shared::{
    command::{CommandDone, CommandKind},
    event::{EventBody, TurnOutcome},
    ids::Seq,
    live::Channel,
    message::{AssistantMessage, Author, Part, StopReason, ToolResult, Usage, UserMessage},
    rpc::RpcError,
    state::{OpenRequest, QueuedPrompt},
    units::{Tokens, Usd},
};
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::Session;
use crate::{
    agent::{Turn, estimate_tokens},
    host::defect,
    store::PartialAnswer,
};

pub(crate) const INTERRUPTED_COMMAND: &str = "Interrupted: the host stopped before it finished.";

/// The turn and the commands that run for a session, each in a task of its own.
#[derive(Default)]
pub(super) struct Children {
    /// Those that the next cancel will reach.
    cancel: CancellationToken,
    tasks: TaskTracker,
    /// Asks the running turn to make no more requests.
    halt: CancellationToken,
    /// A command has the session to itself.
    reserved: bool,
    shutting_down: bool,
}

impl Children {
    fn cut_short<T>(&self) -> Ended<T> {
        if self.shutting_down { Ended::Interrupted } else { Ended::Cancelled }
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// How a child task ended.
pub(crate) enum Ended<T> {
    Finished(T),
    Cancelled,
    Interrupted,
    Panicked,
}

impl Session {
    /// Runs `work` beside the session, then `finish` in it. A cancel drops `work` wherever it is.
    pub(crate) fn spawn<T: Send + 'static, U: Send + 'static>(
        &mut self,
        work: impl Future<Output = T> + Send + 'static,
        finish: impl FnOnce(&mut Self, Ended<T>) -> U + Send + 'static,
        committed: impl FnOnce(Result<U, RpcError>) + Send + 'static,
    ) {
        let (session, cancel) = (self.handle(), self.children.cancel.clone());
        let child = async move {
            let outcome = cancel.run_until_cancelled(AssertUnwindSafe(work).catch_unwind()).await;
            let finished = session.call(move |session| {
                let ended = match outcome {
                    Some(Ok(value)) => Ended::Finished(value),
                    Some(Err(_)) => Ended::Panicked,
                    None => session.children.cut_short(),
                };
                finish(session, ended)
            });
            committed(finished.await);
        };
        self.after_commit.push(self.children.tasks.track_future(child).boxed());
    }

    /// Starts the next turn, if one is due. It runs before every commit, so that a session
    /// with work to do is never stored, or seen, as idle.
    pub(super) fn advance(&mut self) {
        if self.state.queue.is_empty() || self.state.queue_held {
            self.run_hooks(|hook, session| {
                if session.is_idle() {
                    hook.idle(session);
                }
            });
        } else if self.is_idle() {
            self.start_turn(Author::User);
            self.deliver(self.state.queue[0].clone());
        }
    }

    pub fn is_idle(&self) -> bool {
        self.state.turn.is_none() && !self.children.reserved && !self.children.shutting_down
    }

    /// Keeps turns from starting. False if the session is not idle.
    pub(crate) fn reserve(&mut self) -> bool {
        let idle = self.is_idle();
        self.children.reserved |= idle;
        idle
    }

    pub(crate) fn end_reservation(&mut self) {
        self.children.reserved = false;
    }

    pub fn start_turn(&mut self, source: Author) {
        self.start_turn_under(source, CancellationToken::new(), self.children.cancel.clone());
    }

    /// A turn that others can halt and cancel too, and whose end they can wait for.
    pub(crate) fn start_turn_under(
        &mut self,
        source: Author,
        halt: CancellationToken,
        cancel: CancellationToken,
    ) -> oneshot::Receiver<Result<TurnOutcome, RpcError>> {
        self.append(EventBody::TurnStart { source, turn: self.state.turns + 1 });
        (self.children.halt, self.children.cancel) = (halt.clone(), cancel.clone());
        let turn = Turn::new(self, source, halt);
        let finish = move |session: &mut Self, ended: Ended<Result<TurnOutcome, RpcError>>| {
            // A hook may answer a cancel with a halt, and the turn may notice that first.
            let halted = matches!(ended, Ended::Finished(Ok(TurnOutcome::Stopped)));
            let ended = if halted && cancel.is_cancelled() { session.children.cut_short() } else { ended };
            let outcome = match ended {
                Ended::Finished(Ok(outcome)) => outcome,
                Ended::Finished(Err(error)) => TurnOutcome::Failed { message: error.message },
                Ended::Panicked => TurnOutcome::Failed { message: defect().message },
                Ended::Cancelled => TurnOutcome::Cancelled,
                Ended::Interrupted => TurnOutcome::Interrupted,
            };
            session.end_turn(outcome.clone());
            outcome
        };
        let (ended, outcome) = oneshot::channel();
        self.spawn(turn.run(), finish, |outcome| drop(ended.send(outcome)));
        outcome
    }

    /// The turn drops its request or its wait, lets a running tool finish, and ends.
    pub fn halt_turn(&self) {
        self.children.halt.cancel();
    }

    pub(crate) fn deliver(&mut self, prompt: QueuedPrompt) {
        let message = UserMessage { content: prompt.content, source: Author::User, queued: Some(prompt.seq) };
        self.append(EventBody::UserMessage(message));
    }

    pub fn release_queue(&mut self) {
        if self.state.queue_held {
            self.append(EventBody::QueueHold { held: false });
        }
    }

    /// The future resolves when what was running has ended and been logged.
    pub(super) fn cancel(&mut self) -> impl Future<Output = ()> + use<> {
        self.run_hooks(|hook, session| hook.cancelled(session));
        self.stop_children()
    }

    pub(super) fn interrupt(&mut self) -> impl Future<Output = ()> + use<> {
        self.children.shutting_down = true;
        self.stand_down();
        self.stop_children()
    }

    /// Closes what a dead process, or a failed commit, left open.
    pub(super) async fn recover(&mut self) -> Result<(), RpcError> {
        if self.state.fork == Some(self.state.seq) {
            self.run_hooks(|hook, session| hook.forked(session));
        }
        if !self.state.is_running() {
            return Ok(());
        }
        self.frozen_clock = Some(self.state.time);
        let failure = self.handle.feed().failure().map(|failure| failure.message);
        for invocation_id in self.state.commands.clone() {
            let text = Some(failure.clone().unwrap_or_else(|| INTERRUPTED_COMMAND.into()));
            self.append(EventBody::CommandDone(CommandDone {
                invocation_id,
                kind: CommandKind::Error,
                text,
            }));
        }
        if let Some(request) = self.open_request().filter(|request| self.streamed(request.seq).is_empty()) {
            let partial = self.handle.host().store.partial_answer(self.handle.key(), request.seq).await?;
            self.keep_partial_answer(partial);
        }
        // Any charge that the turn made was in the commit that failed.
        if failure.is_some() {
            self.charge_broken_request();
        }
        self.end_turn(failure.map_or(TurnOutcome::Interrupted, |message| TurnOutcome::Failed { message }));
        self.stand_down();
        self.frozen_clock = None;
        Ok(())
    }

    /// After a restart nothing runs until a person says so.
    fn stand_down(&mut self) {
        if !self.state.queue.is_empty() && !self.state.queue_held {
            self.append(EventBody::QueueHold { held: true });
        }
        self.run_hooks(|hook, session| hook.interrupted(session));
    }

    fn stop_children(&mut self) -> impl Future<Output = ()> + use<> {
        std::mem::take(&mut self.children.cancel).cancel();
        let tasks = std::mem::take(&mut self.children.tasks);
        tasks.close();
        async move { tasks.wait().await }
    }

    /// Leaves every call with its result and every step with its end, however far the turn got.
    fn end_turn(&mut self, outcome: TurnOutcome) {
        let Some(turn) = self.state.turn.clone() else { return };
        let feed = self.handle.feed().clone();
        if let Some(request) = &turn.request {
            // A request that failed has been charged by the turn.
            if !matches!(outcome, TurnOutcome::Failed { .. }) {
                self.charge_broken_request();
            }
            self.keep_partial_answer(self.streamed(request.seq));
        }
        for call in turn.calls {
            let cause = match outcome {
                TurnOutcome::Cancelled => "The person cancelled this call. It may have run in part.",
                TurnOutcome::Stopped => "The turn was stopped before this call ran.",
                _ => "This call was interrupted. It may have run in part.",
            };
            let text = match feed.read(call.seq, Channel::Output, 0) {
                output if output.is_empty() => cause.into(),
                output => format!("{cause} Its last output:\n{output}"),
            };
            self.append(EventBody::ToolResult(ToolResult::error(call.seq, call.id, vec![Part::text(text)])));
        }
        if turn.in_step {
            self.append(EventBody::StepEnd {});
        }
        self.append(EventBody::TurnEnd(outcome.clone()));
        self.run_hooks(|hook, session| hook.turn_ended(session, turn.source, &outcome));
    }

    /// A provider bills what it streamed before the request broke off, and reports none of it.
    pub(crate) fn charge_broken_request(&mut self) -> Option<Usage> {
        let PartialAnswer { text, reasoning } = self.streamed(self.open_request()?.seq);
        self.charge_by_estimate(self.state.context.unwrap_or_default(), text.len() + reasoning.len())
    }

    pub(crate) fn charge_by_estimate(&mut self, input: Tokens, streamed_bytes: usize) -> Option<Usage> {
        let output = Some(estimate_tokens(streamed_bytes)).filter(|output| output.0 > 0)?;
        let usage = Usage { input, output, estimated: true, ..Usage::default() };
        let model = self.model().ok()?;
        let mut usage = model.price(usage);
        // Where only the provider knows the price, one dropped stream must not make the whole cost unknown.
        usage.cost = usage.cost.or(model.is_priced().then_some(Usd(0.0)));
        self.append(EventBody::RequestUsage { usage });
        Some(usage)
    }

    /// The request whose answer is streaming.
    pub(super) fn open_request(&self) -> Option<&OpenRequest> {
        self.state.turn.as_ref()?.request.as_ref()
    }

    fn streamed(&self, request: Seq) -> PartialAnswer {
        let [text, reasoning] =
            [Channel::Text, Channel::Reasoning].map(|of| self.handle.feed().read(request, of, 0));
        PartialAnswer { text, reasoning }
    }

    fn keep_partial_answer(&mut self, partial: PartialAnswer) {
        if let Some(request) = self.open_request().cloned().filter(|_| !partial.is_empty()) {
            self.append(EventBody::AssistantMessage(AssistantMessage {
                text: partial.text,
                reasoning: partial.reasoning,
                model: request.model,
                stop: StopReason::Interrupted,
                usage: None,
                replay: None,
            }));
        }
    }
}
