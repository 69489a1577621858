//! Putting something to the person, and waiting for as long as it takes.

use std::{collections::HashMap, sync::Arc};

use futures::FutureExt;
use shared::{
    approval::{ApprovalAnswer, ApprovalRequest, Decision},
    asking::{Question, QuestionAnswer},
    event::EventBody,
    ids::Seq,
    rpc::RpcError,
};
use tokio::sync::{Mutex, oneshot};

use super::rules;
use crate::{
    agent::Turn,
    host::defect,
    session::{Session, SessionHandle},
};

/// For the model: why an action did not happen.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "Denied: the session is read-only (`plan` permissions). Describe the change instead; the person can \
         allow it with /permissions."
    )]
    ReadOnly,
    #[error("Denied, so nothing was done. Do not try to reach the same end another way.{}", quoted(.note))]
    Denied { note: Option<String> },
    #[error("The turn was stopped before the person answered, so nothing was done.")]
    Halted,
    #[error(transparent)]
    Session(#[from] RpcError),
}

fn quoted(note: &Option<String>) -> String {
    note.as_ref().map(|note| format!(" The note with the denial: {note}")).unwrap_or_default()
}

/// The calls that wait for answers of one kind, by the event that asked.
struct Waiting<A>(HashMap<Seq, oneshot::Sender<A>>);

impl<A> Default for Waiting<A> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

/// Approvals go one at a time, as one answer may settle the next.
#[derive(Clone, Default)]
struct Line(Arc<Mutex<()>>);

pub(super) trait Answer: Clone + Send + 'static {
    fn event(self) -> EventBody;
    fn withdrawal(request: Seq) -> EventBody;
}

impl Answer for ApprovalAnswer {
    fn event(self) -> EventBody {
        EventBody::ApprovalAnswer(self)
    }

    fn withdrawal(request: Seq) -> EventBody {
        EventBody::ApprovalWithdraw { request }
    }
}

impl Answer for QuestionAnswer {
    fn event(self) -> EventBody {
        EventBody::QuestionAnswer(self)
    }

    fn withdrawal(request: Seq) -> EventBody {
        EventBody::QuestionWithdraw { request }
    }
}

/// With `by_rule`, returns at once if a rule allows the action.
pub(crate) async fn require_approval(
    turn: &Turn,
    request: ApprovalRequest,
    by_rule: bool,
) -> Result<(), Refusal> {
    let line = turn.owner.call(|session| session.local::<Line>().clone()).await?;
    let _first = line.0.lock().await;
    let rules = turn.owner.call(|session| rules::list(session)).await??;
    if by_rule && rules.session.iter().chain(&rules.always).any(|rule| rules::allows(rule, &request)) {
        return Ok(());
    }
    let answer: ApprovalAnswer = ask(turn, EventBody::ApprovalRequest(Box::new(request))).await?;
    if answer.decision == Decision::Deny { Err(Refusal::Denied { note: answer.note }) } else { Ok(()) }
}

/// `None`: it was declined.
pub(crate) async fn ask_question(turn: &Turn, question: Question) -> Result<Option<String>, Refusal> {
    Ok(ask::<QuestionAnswer>(turn, EventBody::QuestionAsk(question)).await?.answer)
}

/// Logs the answer, and wakes the call that waits for it.
pub(super) fn deliver<A: Answer>(session: &mut Session, request: Seq, answer: A) {
    session.append(answer.clone().event());
    if let Some(waiting) = session.local::<Waiting<A>>().0.remove(&request) {
        let _ = waiting.send(answer);
    }
}

async fn ask<A: Answer>(turn: &Turn, event: EventBody) -> Result<A, Refusal> {
    let owner = &turn.owner;
    let _withdrawal = OnDrop(owner, withdraw_abandoned::<A>);
    let (sender, answer) = oneshot::channel();
    let log = move |session: &mut Session| {
        let request = session.append(event);
        session.local::<Waiting<A>>().0.insert(request, sender);
    };
    owner.call(log).await?;
    let answer = turn.unless_halted(answer).await.ok_or(Refusal::Halted)?;
    // Nothing acts on an answer before it is on disk.
    owner.call(|_| ()).await?;
    Ok(answer.map_err(|_| defect())?)
}

fn withdraw_abandoned<A: Answer>(session: &mut Session) {
    let abandoned = session.local::<Waiting<A>>().0.extract_if(|_, waiting| waiting.is_closed());
    for request in abandoned.map(|(request, _)| request).collect::<Vec<_>>() {
        session.append(A::withdrawal(request));
    }
}

struct OnDrop<'a>(&'a SessionHandle, fn(&mut Session));

impl Drop for OnDrop<'_> {
    fn drop(&mut self) {
        // The first poll posts the job, ahead of whatever ends the call or the turn.
        let _ = self.0.call(self.1).now_or_never();
    }
}
