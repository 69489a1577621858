//! `/goal`, and the words of its results.

use shared::goal::{
    COMMAND, Goal, Hold, Phase,
    grammar::{self, GoalInput, HINT, USAGE},
    transition::{GoalError, Operation},
};

use super::{change, current};
use crate::{
    commands::{Command, CommandResult},
    session::Session,
};

pub(super) fn command() -> Command {
    Command::immediate(COMMAND, "Set a goal that the agent works on until it is met", run).hint(HINT)
}

fn run(session: &mut Session, args: &str) -> CommandResult {
    let before = current(session).cloned();
    let operation = match grammar::parse(args)? {
        GoalInput::Status => {
            let nothing = || format!("{}\n{USAGE}", GoalError::NoGoal);
            return Ok(before.map_or_else(nothing, |goal| status("Goal", &goal)).into());
        }
        GoalInput::Create(patch) => Operation::Create(patch),
        GoalInput::Edit(patch) => Operation::Edit(patch),
        GoalInput::Pause => Operation::Pause(Hold::Paused),
        GoalInput::Resume => Operation::Resume,
        GoalInput::Clear => Operation::Clear,
    };
    change(session, operation.clone())?;
    let text: String = match (before, current(session)) {
        (None, None) => "There is no goal to clear.".into(),
        (Some(_), None) => "Goal cleared.".into(),
        (Some(old), Some(new)) if old.id == new.id => match operation {
            Operation::Pause(_) => "Goal paused. /goal resume goes on with it.".into(),
            Operation::Resume => status("Goal resumed", new),
            _ => edits(&old, new),
        },
        (_, Some(new)) => status("Goal created", new),
    };
    Ok(text.into())
}

fn status(heading: &str, goal: &Goal) -> String {
    let Goal { objective, budget, spend, .. } = goal;
    let of = |limit: Option<String>| limit.map(|limit| format!(" of {limit}")).unwrap_or_default();
    let mut used = vec![
        format!("{} of {} rounds", goal.rounds, budget.rounds),
        format!("{} of {}", goal.worked.whole_seconds(), budget.time),
        format!("{}{} tokens", spend.tokens, of(budget.tokens.map(|limit| limit.to_string()))),
    ];
    match spend.cost {
        Some(cost) if cost.0 > 0.0 || budget.cost.is_some() => {
            used.push(format!("{cost}{}", of(budget.cost.map(|limit| limit.to_string()))));
        }
        Some(_) => {}
        None => used.push("cost unknown".into()),
    }
    let commands = match goal.phase {
        Phase::Complete => "/goal <objective>, /goal edit, /goal clear",
        _ if goal.armed => "/goal edit, /goal pause, /goal clear",
        _ => "/goal resume, /goal edit, /goal clear",
    };
    format!(
        "{heading}: {objective}\nStatus: {}\nUsed: {}\nCommands: {commands}",
        phase(goal),
        used.join(", ")
    )
}

fn phase(goal: &Goal) -> String {
    let arming = match (goal.phase, goal.armed) {
        (Phase::Active, true) => ", armed",
        (Phase::Active, false) => ", not armed",
        _ => "",
    };
    let reason = goal.idle_reason().map(|reason| format!(" {reason}")).unwrap_or_default();
    format!("{}{arming}.{reason}", goal.phase)
}

fn edits(old: &Goal, new: &Goal) -> String {
    let mut lines = vec!["Goal edited.".to_owned()];
    for ((name, was), (_, now)) in terms(old).into_iter().zip(terms(new)) {
        if was != now {
            lines.push(format!("{name}: {was} → {now}"));
        }
    }
    lines.push(format!("Status: {}", phase(new)));
    lines.join("\n")
}

fn terms(goal: &Goal) -> [(&'static str, String); 5] {
    let budget = goal.budget;
    [
        ("Objective", goal.objective.clone()),
        ("Rounds", budget.rounds.to_string()),
        ("Time", budget.time.to_string()),
        ("Tokens", budget.tokens.map_or("no limit".into(), |limit| limit.to_string())),
        ("Cost", budget.cost.map_or("no limit".into(), |limit| limit.to_string())),
    ]
}
