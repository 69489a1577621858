//! A model request: cleared by the hooks, logged, streamed to clients, saved as it grows, and retried.

use std::{pin::pin, sync::Arc, time::Duration};

use shared::{
    event::{EventBody, RequestHeader},
    ids::Seq,
    live::Channel,
    message::{ToolCall, Usage},
    rpc::RpcError,
    units::{Span, Tokens},
};
use tokio::time::{Instant, sleep_until, timeout};

use super::{
    Preamble, Turn,
    conversation::{Position, estimate_tokens, weight},
};
use crate::{
    model::{Answer, Model, ModelError, Request},
    session::Session,
    store::{PartialAnswer, StoreError, Write},
};

const WAIT_SLICE: Duration = Duration::from_secs(1);
const SAVE_INTERVAL: Duration = Duration::from_millis(300);

/// Why a request brought no answer.
pub(super) enum Stop {
    Halted,
    Model(ModelError),
    Host(RpcError),
}

impl From<RpcError> for Stop {
    fn from(error: RpcError) -> Self {
        Self::Host(error)
    }
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Self {
        Self::Host(error.into())
    }
}

impl Turn {
    /// The calls that the answer made, each with the event that logged it.
    pub(super) async fn ask_model(&self, preamble: &Arc<Preamble>) -> Result<Vec<(Seq, ToolCall)>, Stop> {
        let answer = self.with_retries(|| self.attempt(preamble.clone())).await?;
        self.charge_owner(answer.message.usage).await?;
        Ok(self.session.call(|session| log_answer(session, answer)).await?)
    }

    pub(super) async fn with_retries<T, F>(&self, attempt: impl Fn() -> F) -> Result<T, Stop>
    where
        F: Future<Output = Result<T, Stop>>,
    {
        let policy = self.session.host().settings.retry;
        let mut retries = 0;
        loop {
            let error = match self.unless_halted(attempt()).await.ok_or(Stop::Halted)? {
                Err(Stop::Model(error)) => error,
                outcome => return outcome,
            };
            self.charge_owner(self.session.call(Session::charge_broken_request).await?).await?;
            retries += 1;
            let Some(wait) = policy.wait(&error, retries, self.source) else {
                return Err(Stop::Model(error));
            };
            let retry = EventBody::RequestRetry {
                attempt: retries,
                wait: Span(wait.as_millis() as u64),
                reason: error.message,
            };
            self.session.call(|session| session.append(retry)).await?;
            self.wait(wait).await?;
        }
    }

    /// The hooks are asked now and then, as a budget of time may run out meanwhile.
    async fn wait(&self, wait: Duration) -> Result<(), Stop> {
        let end = Instant::now() + wait;
        while Instant::now() < end {
            self.unless_halted(sleep_until(end.min(Instant::now() + WAIT_SLICE))).await;
            self.clear_to_send(|_| Ok(())).await?;
        }
        Ok(())
    }

    /// Runs `then` in the session unless a hook halts the turn, with no gap between the two.
    pub(super) async fn clear_to_send<T: Send + 'static>(
        &self,
        then: impl FnOnce(&mut Session) -> Result<T, RpcError> + Send + 'static,
    ) -> Result<T, Stop> {
        let ask_hooks =
            |session: &mut Session| session.run_hooks(|hook, session| hook.before_request(session));
        if self.is_child() {
            self.owner.call(ask_hooks).await?;
        }
        let halt = self.halt.clone();
        let gate = move |session: &mut Session| {
            ask_hooks(session);
            if halt.is_cancelled() { Err(Stop::Halted) } else { Ok(then(session)?) }
        };
        self.session.call(gate).await?
    }

    async fn attempt(&self, preamble: Arc<Preamble>) -> Result<Answer, Stop> {
        let (system, tools) = (preamble.system_blob.clone(), preamble.tools_blob.clone());
        let log_header = |session: &mut Session| {
            let (model, effort) = (session.model()?, session.state().settings.effort);
            let (system, tools) = (session.attach(system), session.attach(tools));
            session.append(EventBody::RequestHeader(RequestHeader {
                model: model.name().clone(),
                effort,
                system,
                tools,
            }));
            Ok((model, effort, Position::of(session.state())))
        };
        let (model, effort, position) = self.clear_to_send(log_header).await?;
        let header = position.seq;
        let conversation = self.conversation_at(position).await?;
        let request = Request {
            system: &preamble.system,
            tools: &preamble.tools,
            messages: &conversation.messages,
            effort,
        };
        Ok(with_usage(self.stream(&model, &request, header).await?, &model, &request))
    }

    async fn stream(&self, model: &Model, request: &Request<'_>, header: Seq) -> Result<Answer, Stop> {
        let feed = self.session.feed();
        let mut publish = |channel, text: &str| feed.write(header, channel, text);
        let mut answer = pin!(model.stream(request, &mut publish));
        let (mut saved_text, mut saved_reasoning) = (0, 0);
        loop {
            if let Ok(answer) = timeout(SAVE_INTERVAL, &mut answer).await {
                return answer.map_err(Stop::Model);
            }
            let piece = PartialAnswer {
                text: feed.read(header, Channel::Text, saved_text),
                reasoning: feed.read(header, Channel::Reasoning, saved_reasoning),
            };
            saved_text += piece.text.len();
            saved_reasoning += piece.reasoning.len();
            if !piece.is_empty() {
                let write = Write::Partial { session: self.session.key(), request: header, piece };
                self.session.host().store.write(write).await?;
            }
        }
    }
}

/// A server that reports no usage must not make a budget endless, so its usage is estimated.
pub(super) fn with_usage(mut answer: Answer, model: &Model, request: &Request<'_>) -> Answer {
    if answer.message.usage.is_none() {
        let tools =
            request.tools.iter().map(|tool| tool.description.len() + tool.parameters.to_string().len());
        let input =
            request.system.len() + tools.sum::<usize>() + request.messages.iter().map(weight).sum::<usize>();
        let calls = answer.calls.iter().map(|call| call.arguments.len()).sum::<usize>();
        let output = answer.message.text.len() + answer.message.reasoning.len() + calls;
        let (input, output) = (estimate_tokens(input), estimate_tokens(output));
        let usage = Usage { input, cached_input: Tokens(0), output, cost: None, estimated: true };
        answer.message.usage = Some(model.price(usage));
    }
    answer
}

/// The answer and its calls share a commit, so no crash can part them.
fn log_answer(session: &mut Session, answer: Answer) -> Vec<(Seq, ToolCall)> {
    if answer.without_images {
        let reason =
            "The model refused an image, so the request was sent again with a note in its place.".into();
        session.append(EventBody::RequestRetry { attempt: 1, wait: Span(0), reason });
    }
    session.append(EventBody::AssistantMessage(answer.message));
    answer.calls.into_iter().map(|call| (session.append(EventBody::ToolCall(call.clone())), call)).collect()
}
