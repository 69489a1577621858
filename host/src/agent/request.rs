//! One step's request: logged, streamed to clients, saved as it grows, and retried.

use std::{pin::pin, sync::Arc, time::Duration};

use shared::{
    event::{EventBody, RequestHeader, TurnOutcome},
    ids::Seq,
    live::Channel,
    message::ToolCall,
    rpc::RpcError,
    units::Span,
};
use tokio::time::{sleep, timeout};

use super::{Preamble, Turn};
use crate::{
    model::{Answer, Model, ModelError, Request},
    session::Session,
    store::{PartialAnswer, Write},
};

const SAVE_INTERVAL: Duration = Duration::from_millis(300);

/// The calls that the answer made, each with the event that logged it; or how the turn ends instead.
type Asked = Result<Vec<(Seq, ToolCall)>, TurnOutcome>;

impl Turn {
    pub(super) async fn ask_model(&self, preamble: &Arc<Preamble>) -> Result<Asked, RpcError> {
        let policy = self.session.host().settings.retry;
        let mut attempt = 0;
        loop {
            let Some((model, header)) = self.log_header(preamble.clone()).await? else {
                return Ok(Err(TurnOutcome::Stopped));
            };
            let error = match self
                .halt
                .run_until_cancelled(self.stream(&model, preamble, header))
                .await
                .transpose()?
            {
                None => return Ok(Err(TurnOutcome::Stopped)),
                Some(Ok(answer)) => {
                    return self.session.call(|session| log_answer(session, answer)).await.map(Ok);
                }
                Some(Err(error)) => error,
            };
            attempt += 1;
            let Some(wait) = policy.wait(&error, attempt, self.source) else {
                return Ok(Err(TurnOutcome::Failed { message: error.message }));
            };
            let retry = EventBody::RequestRetry {
                attempt,
                wait: Span(wait.as_millis() as u64),
                reason: error.message,
            };
            self.session.call(|session| session.append(retry)).await?;
            self.halt.run_until_cancelled(sleep(wait)).await;
        }
    }

    /// `None` if the turn is halted.
    async fn log_header(&self, preamble: Arc<Preamble>) -> Result<Option<(Model, Seq)>, RpcError> {
        let halt = self.halt.clone();
        let log = move |session: &mut Session| {
            session.run_hooks(|hook, session| hook.before_request(session));
            if halt.is_cancelled() {
                return Ok(None);
            }
            let model = session.model()?;
            let (system, tools) = (preamble.system_blob.clone(), preamble.tools_blob.clone());
            let header = RequestHeader {
                model: model.name().clone(),
                system: session.attach(system),
                tools: session.attach(tools),
            };
            Ok(Some((model, session.append(EventBody::RequestHeader(header)))))
        };
        self.session.call(log).await?
    }

    async fn stream(
        &self,
        model: &Model,
        preamble: &Preamble,
        header: Seq,
    ) -> Result<Result<Answer, ModelError>, RpcError> {
        let mut conversation = self.conversation.lock().await;
        conversation.catch_up(&self.session, header).await?;
        let request = Request {
            system: &preamble.system,
            tools: &preamble.tools,
            messages: &conversation.messages,
            effort: None,
        };
        let feed = self.session.feed();
        let mut publish = |channel, text: &str| feed.write(header, channel, text);
        let mut answer = pin!(model.stream(&request, &mut publish));
        let (mut saved_text, mut saved_reasoning) = (0, 0);
        loop {
            if let Ok(answer) = timeout(SAVE_INTERVAL, &mut answer).await {
                return Ok(answer);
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

/// The answer and its calls share a commit, so no crash can part them.
fn log_answer(session: &mut Session, answer: Answer) -> Vec<(Seq, ToolCall)> {
    session.append(EventBody::AssistantMessage(answer.message));
    answer.calls.into_iter().map(|call| (session.append(EventBody::ToolCall(call.clone())), call)).collect()
}
