//! Runs an armed goal: a round whenever the session is idle, within its budgets, until it ends.

use std::path::Path;

use shared::{
    event::{EventBody, TurnOutcome},
    goal::{BlockerCode, CheckStatus, Goal, Hold, Occasion, Phase, Report, transition::Operation},
    message::Author,
    rpc::RpcError,
};

use super::{Working, block, change, in_goal_turn, progress::Progress, protection, snapshot, stop};
use crate::{
    agent::{Hook, Observation, Turn},
    session::{Session, now},
    tools::ToolError,
};

pub(super) struct Driver;

#[async_trait::async_trait]
impl Hook for Driver {
    fn idle(&self, session: &mut Session) {
        match session.state().goal.armed().map(|goal| goal.spent_for_round()) {
            Some(Some(blocker)) => block(session, blocker),
            Some(None) => session.start_turn(Author::Goal),
            None => {}
        }
        report_if_due(session);
    }

    async fn turn_started(&self, turn: &Turn) -> Result<(), RpcError> {
        // A person's message may be the hint that the goal lacked.
        let forgive = |session: &mut Session| Progress::of(session).forgive();
        if turn.source == Author::User { turn.session.call(forgive).await } else { Ok(()) }
    }

    /// At every step, because a goal can be set or edited in the middle of a turn.
    async fn prepare_step(&self, turn: &Turn) -> Result<(), RpcError> {
        let Some(working) = turn.session.call(armed).await? else { return Ok(()) };
        let untried = |command: &&String| {
            working.evidence.latest_run(command).is_none_or(|run| run.status == CheckStatus::CannotStart)
        };
        let untried: Vec<String> = working.goal.checks.iter().filter(untried).cloned().collect();
        // Checks go first, so that the files they leave behind are part of the baseline.
        working.run_checks(turn, &untried, Occasion::Start).await?;
        if turn.is_halted() { Ok(()) } else { self.before_change(turn).await }
    }

    /// Armed or not, and however lately it was edited: the model must not act before these are on record.
    async fn before_change(&self, turn: &Turn) -> Result<(), RpcError> {
        let unfinished =
            |session: &mut Session| session.state().goal.unfinished().and_then(|_| Working::on(session));
        let Some(working) = turn.owner.call(unfinished).await? else { return Ok(()) };
        working.take_baseline().await?;
        working.protect().await
    }

    fn before_request(&self, session: &mut Session) {
        let Some(goal) = goal_as_of_now(session) else { return };
        let unpriced = goal.budget.cost.is_some() && session.model().is_ok_and(|model| !model.is_priced());
        let unpriced = unpriced
            .then(|| BlockerCode::Cost.with("This model has no known price, so --cost cannot be kept."));
        if let Some(blocker) = goal.spent_for_request().or(unpriced) {
            block(session, blocker);
        }
    }

    fn before_step(&self, session: &mut Session) {
        resume_if_answered(session);
        let state = &session.state().goal;
        if let Some(goal) = state.armed().filter(|_| in_goal_turn(session) && !state.in_round) {
            session.append(EventBody::GoalRound { round: goal.rounds + 1 });
            Progress::of(session).start_round();
        }
        if session.state().goal.has_news() {
            session.append(EventBody::UserMessage(snapshot::message(&session.state().goal)));
        }
    }

    async fn before_write(&self, turn: &Turn, file: &Path) -> Result<(), ToolError> {
        protection::refuse_write(&turn.owner, file).await
    }

    fn tool_finished(&self, session: &mut Session, observation: Observation) {
        let Some(goal) = goal_as_of_now(session) else { return };
        Progress::of(session).observe_call(observation);
        // Only time is spent by a step's calls, and they may be many and long.
        if let Some(blocker) = goal.spent_for_request().filter(|_| goal.worked >= goal.budget.time) {
            block(session, blocker);
        }
    }

    async fn steps_ended(&self, turn: &Turn, outcome: &TurnOutcome) -> Result<(), RpcError> {
        let standing = |session: &mut Session| {
            let state = &session.state().goal;
            Working::on(session)
                .filter(|working| working.goal.armed || state.report_due)
                .zip(Some(state.in_round))
        };
        let Some((working, in_round)) = turn.session.call(standing).await? else { return Ok(()) };
        working.observe_workspace().await?;
        let is_whole_round = in_round && *outcome == TurnOutcome::Completed;
        // However the turn ended, a report may follow. A claim that was accepted has just been through this.
        if working.goal.phase != Phase::Complete {
            working.test_protection(is_whole_round).await?;
        }
        if is_whole_round {
            working.run_checks(turn, &working.goal.checks, Occasion::Round).await?;
            working
                .call(|session| Progress::of(session).end_round().map(|stall| block(session, stall)))
                .await?;
        }
        working.note_changes().await
    }

    fn turn_ended(&self, session: &mut Session, source: Author, outcome: &TurnOutcome) {
        let blocker = match outcome {
            TurnOutcome::Failed { message } if source == Author::Goal => {
                Some(BlockerCode::Provider.with(message))
            }
            TurnOutcome::Stalled => {
                Some(BlockerCode::Stalled.with("The model kept making calls that led nowhere."))
            }
            // Blocked now, a spent goal cannot halt the turn of a person's queued message.
            _ => session.state().goal.armed().and_then(|goal| goal.spent_for_request()),
        };
        if let Some(blocker) = blocker {
            block(session, blocker);
        }
        report_if_due(session);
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

/// The armed goal, with the time since the session's last event counted.
fn goal_as_of_now(session: &Session) -> Option<Goal> {
    let mut goal = session.state().goal.armed()?.clone();
    goal.worked += now().since(session.state().time);
    Some(goal)
}

fn armed(session: &mut Session) -> Option<Working> {
    resume_if_answered(session);
    session.state().goal.armed().and_then(|_| Working::on(session))
}

fn resume_if_answered(session: &mut Session) {
    if session.state().goal.is_answered()
        && let Err(error) = change(session, Operation::Answer)
    {
        tracing::error!("an answered goal could not be resumed: {error}");
    }
}

fn report_if_due(session: &mut Session) {
    let Some(Working { goal, evidence, .. }) =
        session.state().goal.report_due.then(|| Working::on(session)).flatten()
    else {
        return;
    };
    let report = Report {
        goal,
        checks: evidence.checks,
        protected_files: evidence.protection.map(|protection| protection.files),
        tampered: evidence.tampered,
        verdict: evidence.verdict,
        changes: Progress::of(session).changes.clone(),
    };
    session.append(EventBody::GoalReport(Box::new(report)));
}
