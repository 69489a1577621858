//! Every way a goal changes. The command, the RPC, the model's tool and the driver all come through here.

use super::{Blocker, Budget, Goal, GoalAction, GoalChange, Hold, Phase, TermsPatch};
use crate::{ids::GoalId, message::Spend, units::Span};

#[derive(Debug, Clone, PartialEq)]
pub enum Operation {
    Create(TermsPatch),
    Edit(TermsPatch),
    Pause(Hold),
    Resume,
    /// Resumes whatever is spent. The driver then blocks it again with the budget as the cause.
    Answer,
    Disarm(Hold),
    Block(Blocker),
    Complete {
        summary: String,
    },
    Clear,
}

/// What a change depends on besides the goal.
#[derive(Debug, Clone)]
pub struct Circumstances {
    /// Used only if a new goal starts.
    pub fresh_id: GoalId,
    pub default_budget: Budget,
    pub model: ModelStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelStatus {
    Missing,
    Unpriced,
    Priced,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GoalError {
    #[error("No goal is currently set.")]
    NoGoal,
    #[error("A goal needs an objective: /goal [options] <objective>")]
    NoObjective,
    #[error("Nothing to change. Give a new objective or an option: /goal edit [options] [<objective>]")]
    EmptyEdit,
    #[error(
        "This session's goal is unfinished ({0}). Change it with /goal edit, or drop it with /goal clear."
    )]
    Unfinished(Phase),
    #[error("The goal is already {0}.")]
    Already(Phase),
    #[error("The goal is {0}, so it is not running.")]
    NotRunning(Phase),
    #[error("The goal cannot run: no model is connected.")]
    NoModel,
    #[error("The goal cannot resume. {0}")]
    Spent(String),
    #[error("--{0} must be more than zero.")]
    EmptyLimit(&'static str),
    #[error("--{0} was given an empty value. To have none, use --no-{0}.")]
    EmptyEntry(&'static str),
    #[error("--protect {pattern}: {problem}.")]
    BadPattern { pattern: String, problem: String },
    #[error(
        "--cost needs the model's price, which is unknown. Set usd_per_million in the config, or use --tokens."
    )]
    UnknownPrice,
}

/// The event to log, or `None` when there is nothing to do.
pub fn apply(
    current: Option<&Goal>,
    operation: Operation,
    circumstances: Circumstances,
) -> Result<Option<GoalChange>, GoalError> {
    use GoalAction as Action;

    let model = circumstances.model;
    let (action, goal) = match (operation, current) {
        (Operation::Clear, _) => return Ok(current.map(|_| GoalChange { action: Action::Clear, goal: None })),
        (Operation::Create(_), Some(goal)) if goal.phase != Phase::Complete => {
            return Err(GoalError::Unfinished(goal.phase));
        }
        (Operation::Create(patch), _) => (Action::Create, amend(fresh(circumstances), patch, model)?),
        (Operation::Edit(patch), _) if patch.is_empty() => return Err(GoalError::EmptyEdit),
        (_, None) => return Err(GoalError::NoGoal),
        (Operation::Edit(patch), Some(done)) if done.phase == Phase::Complete => {
            let Goal { objective, checks, protect, judge, budget, .. } = done.clone();
            let again = Goal { objective, checks, protect, judge, budget, ..fresh(circumstances) };
            (Action::Create, amend(again, patch, model)?)
        }
        (_, Some(goal)) if goal.phase == Phase::Complete => return Err(GoalError::Already(goal.phase)),
        (Operation::Edit(patch), Some(goal)) => (Action::Edit, amend(goal.clone(), patch, model)?),
        (Operation::Answer, Some(goal)) => (Action::Resume, activate(goal.clone(), model)),
        (Operation::Resume, Some(goal)) => (Action::Resume, resume(goal, model)?),
        (Operation::Pause(_), Some(goal)) if goal.phase == Phase::Paused => {
            return Err(GoalError::Already(goal.phase));
        }
        (_, Some(goal)) if goal.phase != Phase::Active => return Err(GoalError::NotRunning(goal.phase)),
        (Operation::Pause(hold), Some(goal)) => {
            (Action::Pause, Goal { hold: Some(hold), ..stop(goal, Phase::Paused) })
        }
        (Operation::Disarm(hold), Some(goal)) => {
            (Action::Disarm, Goal { hold: Some(hold), ..stop(goal, Phase::Active) })
        }
        (Operation::Block(blocker), Some(goal)) => {
            (Action::Block, Goal { blocker: Some(blocker), ..stop(goal, Phase::Blocked) })
        }
        (Operation::Complete { summary }, Some(goal)) => {
            (Action::Complete, Goal { summary: Some(summary), ..stop(goal, Phase::Complete) })
        }
    };
    Ok(Some(GoalChange { action, goal: Some(Goal { revision: goal.revision + 1, ..goal }) }))
}

fn fresh(circumstances: Circumstances) -> Goal {
    let goal = Goal {
        id: circumstances.fresh_id,
        revision: 0,
        objective: String::new(),
        checks: Vec::new(),
        protect: Vec::new(),
        judge: true,
        budget: circumstances.default_budget,
        phase: Phase::Active,
        armed: false,
        rounds: 0,
        spend: Spend::default(),
        worked: Span(0),
        blocker: None,
        hold: None,
        summary: None,
    };
    activate(goal, circumstances.model)
}

fn amend(mut goal: Goal, patch: TermsPatch, model: ModelStatus) -> Result<Goal, GoalError> {
    patch.apply_to(&mut goal);
    if goal.objective.is_empty() {
        return Err(GoalError::NoObjective);
    }
    for (option, list) in [("check", &goal.checks), ("protect", &goal.protect)] {
        if list.iter().any(String::is_empty) {
            return Err(GoalError::EmptyEntry(option));
        }
    }
    if let Some(option) = goal.budget.empty_limit() {
        return Err(GoalError::EmptyLimit(option));
    }
    require_price(&goal, model)?;
    Ok(goal)
}

fn resume(goal: &Goal, model: ModelStatus) -> Result<Goal, GoalError> {
    if goal.armed {
        return Err(GoalError::Already(Phase::Active));
    }
    if goal.phase == Phase::Active && model == ModelStatus::Missing {
        return Err(GoalError::NoModel);
    }
    require_price(goal, model)?;
    match goal.spent_for_round() {
        Some(blocker) => Err(GoalError::Spent(blocker.message)),
        None => Ok(activate(goal.clone(), model)),
    }
}

fn require_price(goal: &Goal, model: ModelStatus) -> Result<(), GoalError> {
    let unknown = model == ModelStatus::Unpriced || goal.spend.cost.is_none();
    if unknown && goal.budget.cost.is_some() { Err(GoalError::UnknownPrice) } else { Ok(()) }
}

fn activate(goal: Goal, model: ModelStatus) -> Goal {
    let armed = model != ModelStatus::Missing;
    Goal { phase: Phase::Active, armed, blocker: None, hold: (!armed).then_some(Hold::NoModel), ..goal }
}

fn stop(goal: &Goal, phase: Phase) -> Goal {
    Goal { phase, armed: false, blocker: None, hold: None, ..goal.clone() }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select};

    use super::*;
    use crate::{
        goal::{BlockerCode, Limit},
        units::Usd,
    };

    fn operations() -> Vec<Operation> {
        let objective = TermsPatch { objective: Some("ship".into()), ..TermsPatch::default() };
        vec![
            Operation::Create(objective.clone()),
            Operation::Edit(objective),
            Operation::Edit(TermsPatch { rounds: Some(3), ..TermsPatch::default() }),
            Operation::Edit(TermsPatch { cost: Some(Limit(Some(Usd(1.0)))), ..TermsPatch::default() }),
            Operation::Pause(Hold::Paused),
            Operation::Resume,
            Operation::Answer,
            Operation::Disarm(Hold::Restart),
            Operation::Block(BlockerCode::NeedsInput.with("which one?")),
            Operation::Complete { summary: "done".into() },
            Operation::Clear,
        ]
    }

    proptest! {
        #[test]
        fn any_order_of_operations_keeps_the_invariants(
            steps in prop::collection::vec(
                (select(operations()), select(vec![ModelStatus::Missing, ModelStatus::Priced, ModelStatus::Unpriced]),
                    0..3u32), 1..40),
        ) {
            let mut current: Option<Goal> = None;
            for (index, (operation, model, rounds)) in steps.into_iter().enumerate() {
                if let Some(goal) = current.as_mut().filter(|goal| goal.armed) {
                    goal.rounds += rounds;
                }
                let is_resume = matches!(operation, Operation::Resume);
                let fresh_id = index.to_string().into();
                let circumstances = Circumstances { fresh_id, default_budget: Budget::default(), model };
                let Ok(Some(change)) = apply(current.as_ref(), operation, circumstances) else { continue };
                if let Some(goal) = &change.goal {
                    assert!(!goal.armed || goal.phase == Phase::Active);
                    assert_eq!(goal.blocker.is_some(), goal.phase == Phase::Blocked);
                    assert_eq!(goal.idle_reason().is_some(), !goal.armed && goal.phase != Phase::Complete);
                    if is_resume {
                        assert!(goal.rounds < goal.budget.rounds);
                        assert!(goal.budget.cost.is_none() || model != ModelStatus::Unpriced);
                    }
                    match &current {
                        Some(before) if before.id == goal.id => {
                            assert_eq!(goal.revision, before.revision + 1);
                            assert_eq!(goal.rounds, before.rounds);
                            assert_ne!(before.phase, Phase::Complete);
                        }
                        before => {
                            assert_eq!(goal.revision, 1);
                            assert!(before.as_ref().is_none_or(|before| before.phase == Phase::Complete));
                        }
                    }
                }
                current = change.goal;
            }
        }
    }
}
