//! `task`: work handed to a child session, which keeps the details out of this one's context.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use shared::event::TurnOutcome;

use super::{Call, Output, Tool, ToolError};
use crate::{
    agent::{Findings, Role},
    text::clip,
};

const BRIEFING: &str = include_str!("../../prompts/task.md");
/// Only the session that the person talks to may ask them, end their goal, or hand work on.
const WITHHELD: [&str; 3] = [Task::NAME, "update_goal", "question"];
const REPORT_BYTES: usize = 24_000;

pub(super) struct Task;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    /// Everything it needs: it sees none of this conversation.
    prompt: String,
}

impl Tool for Task {
    const NAME: &'static str = "task";
    const DESCRIPTION: &'static str = "Hand a self-contained job, such as a wide search, to an agent with a fresh context. Returns its report.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, args: Args) -> Result<Output, ToolError> {
        if args.prompt.trim().is_empty() {
            return Err(ToolError::new("The prompt is empty. Say what the task is."));
        }
        let mut tools = call.turn.tools().clone();
        tools.retain(|name, _| !WITHHELD.contains(&name.as_str()));
        let findings = Arc::new(Findings::default());
        let role = Role { system: None, tools, model: None, findings: Some(findings.clone()) };
        let child = call.turn.start_child(call.seq, role).await?;
        let outcome = child.ask(format!("{}\n\n{}", args.prompt.trim(), BRIEFING.trim())).await?;
        let unfinished = match outcome {
            TurnOutcome::Completed => None,
            TurnOutcome::Failed { message } => Some(message),
            TurnOutcome::Stalled => Some("Its calls led nowhere.".into()),
            _ => Some("It was stopped.".into()),
        };
        let report = child.last_words().await?;
        let report = if report.trim().is_empty() {
            "[It wrote no report.]".into()
        } else {
            clip(&report, REPORT_BYTES)
        };
        let text = match &unfinished {
            Some(cause) => format!("The task did not finish, and may be done in part. {cause}\n\n{report}"),
            None => report.into(),
        };
        let rests_on = Some(findings.fingerprint());
        Ok(Output { text, failed: unfinished.is_some(), rests_on, ..Output::default() })
    }
}
