//! `/goal`.

use futures::FutureExt;
use shared::goal::{
    COMMAND, Hold, TermsPatch,
    grammar::{self, GoalInput, HINT, USAGE, WORDS},
    transition::{GoalError, Operation},
};

use super::{Working, change, checks, current, patterns, protection::Settlement, status};
use crate::{
    commands::{Command, CommandError, Started, words},
    session::Session,
};

pub(super) fn command() -> Command {
    Command::new(COMMAND, "Set a goal that the agent works on until it is met", Box::new(start))
        .hint(HINT)
        .words(|_| words(WORDS))
}

fn start(session: &mut Session, args: &str) -> Result<Started, CommandError> {
    let text = match grammar::parse(args)? {
        GoalInput::Status => match Working::on(session) {
            Some(working) => status::describe("Goal", &working.goal, &working.evidence),
            None => format!("{}\n{USAGE}", GoalError::NoGoal),
        },
        GoalInput::Create(patch) => create(session, patch)?,
        GoalInput::Edit(patch) => operate(session, Operation::Edit(patch))?,
        GoalInput::Pause => operate(session, Operation::Pause(Hold::Paused))?,
        GoalInput::Resume => operate(session, Operation::Resume)?,
        GoalInput::Clear => operate(session, Operation::Clear)?,
        GoalInput::Accept => return settle(session, Settlement::Accept, "Accepted"),
        GoalInput::Restore => return settle(session, Settlement::Restore, "Restored"),
    };
    Ok(Started::Done(text.into()))
}

/// Returns what the person is told.
pub(crate) fn create(session: &mut Session, terms: TermsPatch) -> Result<String, GoalError> {
    operate(session, Operation::Create(terms))
}

fn operate(session: &mut Session, operation: Operation) -> Result<String, GoalError> {
    let before = current(session).cloned();
    change(session, operation.clone())?;
    let evidence = &session.state().goal.evidence;
    let sets_terms = matches!(operation, Operation::Create(_) | Operation::Edit(_));
    let globs = current(session).filter(|_| sets_terms).into_iter().flat_map(|goal| &goal.protect);
    let doubtful = globs.filter(|glob| patterns::spells_nothing(session.workspace(), glob));
    let doubts: String = doubtful.map(|glob| format!("\nNo file matches --protect {glob} yet.")).collect();
    Ok(match (before, current(session)) {
        (None, None) => String::from("There is no goal to clear."),
        (Some(_), None) => "Goal cleared.".into(),
        (Some(old), Some(new)) if old.id == new.id => match operation {
            Operation::Pause(_) => "Goal paused. /goal resume goes on with it.".into(),
            Operation::Resume => status::describe("Goal resumed", new, evidence),
            _ => status::edits(&old, new),
        },
        (_, Some(new)) => {
            let check = new.checks.is_empty().then(|| checks::suggest(session.workspace())).flatten();
            let tip =
                check.map(|check| format!("\nFor proof that it is done: /goal edit --check \"{check}\""));
            status::describe("Goal created", new, evidence) + &tip.unwrap_or_default()
        }
    } + &doubts)
}

fn settle(session: &Session, how: Settlement, done: &'static str) -> Result<Started, CommandError> {
    let working = Working::on(session).ok_or(GoalError::NoGoal)?;
    let settling = async move {
        working.settle(how).await?;
        let files: Vec<String> = working.evidence.tampered.iter().map(ToString::to_string).collect();
        Ok(format!("{done}: {}", files.join(", ")).into())
    };
    Ok(Started::Running(settling.boxed()))
}
