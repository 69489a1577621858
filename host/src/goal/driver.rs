//! Runs an armed goal: a round whenever the session is idle, within its budgets.

use shared::{
    event::{EventBody, TurnOutcome},
    goal::{BlockerCode, Goal, Hold, transition::Operation},
    message::Author,
    rpc::RpcError,
};

use super::{change, current, in_round, snapshot, stop};
use crate::{
    agent::{Hook, Turn},
    session::Session,
};

pub(super) struct Driver;

/// Whether the running round has been given its instructions.
#[derive(Default)]
struct Briefed(bool);

#[async_trait::async_trait]
impl Hook for Driver {
    fn idle(&self, session: &mut Session) {
        let Some(goal) = session.state().goal.armed() else { return };
        if let Some(blocker) = goal.spent_for_round() {
            return stop(session, Operation::Block(blocker));
        }
        let round = goal.rounds + 1;
        session.start_turn(Author::Goal);
        session.append(EventBody::GoalRound { round });
        *session.local() = Briefed(false);
    }

    async fn turn_started(&self, turn: &Turn) -> Result<(), RpcError> {
        if turn.source == Author::User { turn.session.call(resume_if_answered).await } else { Ok(()) }
    }

    fn before_request(&self, session: &mut Session) {
        if let Some(blocker) = session.state().goal.armed().and_then(Goal::spent_for_request) {
            stop(session, Operation::Block(blocker));
        }
    }

    fn before_step(&self, session: &mut Session) {
        let unbriefed = in_round(session) && !std::mem::replace(session.local(), Briefed(true)).0;
        if unbriefed || session.state().goal.has_news() {
            let message = snapshot::message(current(session), in_round(session));
            session.append(EventBody::UserMessage(message));
        }
    }

    fn turn_ended(&self, session: &mut Session, source: Author, outcome: &TurnOutcome) {
        if let (Author::Goal, TurnOutcome::Failed { message }) = (source, outcome) {
            stop(session, Operation::Block(BlockerCode::Provider.with(message)));
        }
    }

    fn forked(&self, session: &mut Session) {
        stop(session, Operation::Disarm(Hold::Fork));
    }

    fn cancelled(&self, session: &mut Session) {
        stop(session, Operation::Pause(Hold::Cancelled));
    }

    fn interrupted(&self, session: &mut Session) {
        stop(session, Operation::Disarm(Hold::Restart));
    }
}

/// A person's message is the answer that the goal was waiting for.
fn resume_if_answered(session: &mut Session) {
    let blocker = current(session).and_then(|goal| goal.blocker.as_ref());
    if blocker.is_some_and(|blocker| blocker.code == BlockerCode::NeedsInput) {
        // With a budget spent it stays blocked, and the message is an ordinary turn.
        let _ = change(session, Operation::Resume);
    }
}
