//! What the model is told about the goal.

use shared::{
    goal::{Goal, GoalState, Phase},
    message::{Author, Part, UserMessage},
};

use super::{checks, protection};

const ROUND_INSTRUCTIONS: &str = include_str!("../../prompts/goal_round.md");
const TOMBSTONE: &str =
    "phase: cleared\nThe person cleared the goal. There is no goal now: stop working on it.";

pub(super) fn message(state: &GoalState) -> UserMessage {
    let body = state.current.as_ref().map_or_else(|| TOMBSTONE.into(), |goal| describe(goal, state));
    let content = vec![Part::text(format!("<goal_state>\n{body}\n</goal_state>"))];
    UserMessage { content, source: Author::Goal, queued: None }
}

fn describe(goal: &Goal, GoalState { evidence, in_round, .. }: &GoalState) -> String {
    let mut lines = vec![
        format!("phase: {}\nround: {} of {}", goal.phase, goal.rounds, goal.budget.rounds),
        format!("<objective>\n{}\n</objective>", goal.objective),
    ];
    if goal.phase != Phase::Complete {
        lines.extend(goal.checks.iter().map(|check| {
            evidence
                .latest_run(check)
                .map_or_else(|| format!("The check `{check}` must pass."), checks::describe)
        }));
        if !goal.protect.is_empty() {
            lines.push(format!("These files are protected and must not change: {}", goal.protect.join(", ")));
        }
        if !evidence.tampered.is_empty() {
            lines.push(protection::describe(&evidence.tampered));
        }
        let refusal = evidence.verdict.as_ref().filter(|verdict| !verdict.met);
        lines.extend(refusal.map(|verdict| format!("The judge refused your last claim: {}", verdict.reason)));
    }
    let instructions = match goal.phase {
        _ if *in_round => ROUND_INSTRUCTIONS.trim_end(),
        Phase::Complete => "This goal is finished. Attend to the person's message.",
        _ if goal.armed => "Attend to the person's message first. Rounds of work on the goal follow it.",
        _ => "This goal is not running. Attend to the person's message.",
    };
    lines.push(instructions.into());
    lines.join("\n")
}
