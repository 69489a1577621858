//! `update_goal`: the model's only say in the goal.

use schemars::JsonSchema;
use serde::Deserialize;
use shared::goal::{BlockerCode, transition::Operation};

use super::change;
use crate::{
    session::Session,
    tools::{Call, Output, Tool, ToolError},
};

pub(super) struct UpdateGoal;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    status: Status,
    /// For complete: what you did and how you verified it. For blocked: your question.
    reason: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Complete,
    Blocked,
}

impl Tool for UpdateGoal {
    const NAME: &'static str = "update_goal";
    const DESCRIPTION: &'static str =
        "Report that the goal in <goal_state> is fully met, or that it needs a person's decision.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { status, reason }: Args) -> Result<Output, ToolError> {
        let (operation, outcome) = match status {
            Status::Complete => (Operation::Complete { summary: reason }, "The goal is complete."),
            Status::Blocked => (
                Operation::Block(BlockerCode::NeedsInput.with(reason)),
                "The goal waits for the person's answer.",
            ),
        };
        let update = move |session: &mut Session| {
            // A claim about one objective must not complete another.
            if session.state().goal.has_news() {
                return Err(ToolError::new(
                    "The person has changed the goal. Read the next <goal_state> first.",
                ));
            }
            change(session, operation)?;
            Ok(Output::text(outcome))
        };
        call.turn.session.call(update).await?
    }
}
