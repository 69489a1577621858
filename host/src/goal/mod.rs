//! The goal feature. Other modules know its events, but call only [`register`] and, for a saved goal, [`create`].

mod changes;
mod checks;
mod claim;
mod command;
mod config;
mod driver;
mod entry;
mod judge;
mod manifest;
mod methods;
mod patterns;
mod progress;
mod protection;
mod snapshot;
mod status;

use std::path::Path;

use shared::{
    event::EventBody,
    goal::{
        Blocker, Evidence, Goal, GoalAction,
        transition::{self, Circumstances, GoalError, ModelStatus, Operation},
    },
    message::Author,
    rpc::RpcError,
};

use self::progress::Progress;
pub(crate) use self::{command::create, config::GoalConfig};
use crate::{
    DuplicateName, Registry,
    host::off_thread,
    session::{Session, SessionHandle},
};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.command(command::command())?;
    registry.tool(claim::UpdateGoal)?;
    registry.hook(driver::Driver);
    methods::register(registry)
}

fn current(session: &Session) -> Option<&Goal> {
    session.state().goal.current.as_ref()
}

fn in_goal_turn(session: &Session) -> bool {
    session.state().turn.as_ref().is_some_and(|turn| turn.source == Author::Goal)
}

/// The only writer of `goal/change`.
fn change(session: &mut Session, operation: Operation) -> Result<(), GoalError> {
    let circumstances = Circumstances {
        fresh_id: crate::random_id().into(),
        default_budget: session.host().settings.goal.budget(),
        model: model_status(session),
    };
    let Some(change) = transition::apply(current(session), operation, circumstances)? else { return Ok(()) };
    if let Some(goal) = &change.goal {
        patterns::Patterns::new(session.workspace(), &goal.protect)?;
    }
    let was_in_play = session.state().goal.is_in_play();
    let blocked = change.action == GoalAction::Block;
    session.append(EventBody::GoalChange(Box::new(change)));
    if session.state().goal.armed().is_some() {
        Progress::of(session).forgive();
        // A person's queued input goes before any round.
        session.release_queue();
    } else if in_goal_turn(session) || blocked || was_in_play {
        // A person's turn too may be doing the goal's work, as it does after their answer.
        session.halt_turn();
    }
    Ok(())
}

/// The judge's requests count against the budget, so its model needs a price too.
fn model_status(session: &Session) -> ModelStatus {
    let host = session.host();
    let judge = host.settings.goal.judge_model.as_ref().and_then(|name| host.models.resolve(name).ok());
    match session.model() {
        Ok(model) if model.is_priced() && judge.is_none_or(|judge| judge.is_priced()) => ModelStatus::Priced,
        Ok(_) => ModelStatus::Unpriced,
        Err(_) => ModelStatus::Missing,
    }
}

/// Stops the goal if it is running, and otherwise leaves it as it is.
fn stop(session: &mut Session, operation: Operation) {
    if session.state().goal.armed().is_some()
        && let Err(error) = change(session, operation)
    {
        tracing::error!("an armed goal could not be stopped: {error}");
    }
}

fn block(session: &mut Session, blocker: Blocker) {
    stop(session, Operation::Block(blocker));
}

/// A goal as it stood when slow work on it began. A person may change it at any moment after.
struct Working {
    session: SessionHandle,
    goal: Goal,
    evidence: Evidence,
}

impl Working {
    fn on(session: &Session) -> Option<Self> {
        let (goal, evidence) = (current(session)?.clone(), session.state().goal.evidence.clone());
        Some(Self { session: session.handle(), goal, evidence })
    }

    /// Runs `job` unless the goal has been cleared or replaced, so that no finding lands on another goal.
    async fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Result<Option<T>, RpcError> {
        let id = self.goal.id.clone();
        self.session
            .call(move |session| current(session).is_some_and(|goal| goal.id == id).then(|| job(session)))
            .await
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> T + Send + 'static,
    ) -> Result<T, RpcError> {
        let workspace = self.session.workspace().to_owned();
        off_thread(move || work(&workspace)).await
    }

    async fn log(&self, event: EventBody) -> Result<(), RpcError> {
        self.call(|session| session.append(event)).await.map(drop)
    }

    async fn block(&self, blocker: Blocker) -> Result<(), RpcError> {
        self.call(|session| block(session, blocker)).await.map(drop)
    }
}
