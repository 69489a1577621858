//! The goal feature. Nothing outside this module names it, except to call [`register`].

mod command;
mod driver;
mod methods;
mod snapshot;
mod tool;

use shared::{
    event::EventBody,
    goal::{
        Goal,
        transition::{self, Circumstances, GoalError, ModelStatus, Operation},
    },
    message::Author,
};

use crate::{DuplicateName, Registry, session::Session};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.command(command::command())?;
    registry.tool(tool::UpdateGoal)?;
    registry.hook(driver::Driver);
    methods::register(registry)
}

fn current(session: &Session) -> Option<&Goal> {
    session.state().goal.current.as_ref()
}

fn in_round(session: &Session) -> bool {
    session.state().turn.as_ref().is_some_and(|turn| turn.source == Author::Goal)
}

/// The only writer of `goal/change`.
fn change(session: &mut Session, operation: Operation) -> Result<(), GoalError> {
    let model = match session.model() {
        Ok(model) if model.is_priced() => ModelStatus::Priced,
        Ok(_) => ModelStatus::Unpriced,
        Err(_) => ModelStatus::Missing,
    };
    let circumstances = Circumstances {
        fresh_id: crate::random_id().into(),
        default_budget: session.host().settings.goal,
        model,
    };
    if let Some(change) = transition::apply(current(session), operation, circumstances)? {
        session.append(EventBody::GoalChange(Box::new(change)));
        if session.state().goal.armed().is_some() {
            // A person's queued input goes before any round.
            session.release_queue();
        } else if in_round(session) {
            session.halt_turn();
        }
    }
    Ok(())
}

/// Stops the goal if it is running, and otherwise leaves it as it is.
fn stop(session: &mut Session, operation: Operation) {
    if session.state().goal.armed().is_some() {
        change(session, operation).expect("an armed goal can always be stopped");
    }
}
