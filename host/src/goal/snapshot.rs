//! What the model is told about the goal.

use shared::{
    goal::{Goal, Phase},
    message::{Author, Part, UserMessage},
};

const ROUND_INSTRUCTIONS: &str = include_str!("../../prompts/goal_round.md");
const TOMBSTONE: &str = "<goal_state>\nphase: cleared\nThe person cleared the goal. There is no goal now: stop working on it.\n</goal_state>";

pub(super) fn message(goal: Option<&Goal>, in_round: bool) -> UserMessage {
    let text = goal.map_or_else(|| TOMBSTONE.into(), |goal| describe(goal, in_round));
    UserMessage { content: vec![Part::text(text)], source: Author::Goal, queued: None }
}

fn describe(goal: &Goal, in_round: bool) -> String {
    let Goal { phase, rounds, objective, budget, .. } = goal;
    let instructions = match phase {
        _ if in_round => ROUND_INSTRUCTIONS.trim_end(),
        Phase::Complete => "This goal is finished. Attend to the person's message.",
        _ if goal.armed => "Attend to the person's message first. Rounds of work on the goal follow it.",
        _ => "This goal is not running. Attend to the person's message.",
    };
    format!(
        "<goal_state>\nphase: {phase}\nround: {rounds} of {}\n<objective>\n{objective}\n</objective>\n{instructions}\n</goal_state>",
        budget.rounds
    )
}
