//! `update_goal`: the model's only say in the goal. A claim of completion has to be proved.

use schemars::JsonSchema;
use serde::Deserialize;
use shared::{
    goal::{
        BlockerCode, Occasion,
        transition::{GoalError, Operation},
    },
    rpc::RpcError,
};

use super::{Working, block, change, checks, current, progress::Progress, protection};
use crate::{
    session::Session,
    tools::{Call, Output, Tool, ToolError},
};

const CHANGED: &str = "The person has changed the goal. Read the next <goal_state> first.";
const STOPPED: &str = "The goal was stopped before the claim was proved.";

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
        let working = call.turn.session.call(goal_as_told).await??;
        let (operation, outcome) = match status {
            Status::Blocked => (
                Operation::Block(BlockerCode::NeedsInput.with(reason)),
                "The goal waits for the person's answer.",
            ),
            Status::Complete => {
                if let Some(objection) = working.objection(call, &reason).await? {
                    working
                        .call(|session| {
                            Progress::of(session).refuse_claim().map(|stall| block(session, stall))
                        })
                        .await?;
                    return Err(ToolError(format!("The goal is not complete. {objection}")));
                }
                (Operation::Complete { summary: reason }, "The goal is complete.")
            }
        };
        // What was proved of one revision must not complete another.
        let proved = working.goal.reference();
        let update = move |session: &mut Session| {
            if current(session).is_none_or(|goal| goal.reference() != proved) {
                return Err(ToolError::new(CHANGED));
            }
            change(session, operation)?;
            Ok(Output::text(outcome))
        };
        call.turn.session.call(update).await?
    }
}

/// The running goal, if it is the one that the model knows.
fn goal_as_told(session: &mut Session) -> Result<Working, ToolError> {
    match Working::on(session) {
        _ if session.state().goal.has_news() => Err(ToolError::new(CHANGED)),
        None => Err(GoalError::NoGoal.into()),
        Some(working) if !working.goal.armed => {
            Err(ToolError::new("The goal is not running. Only the person can resume it."))
        }
        Some(working) => Ok(working),
    }
}

impl Working {
    /// Why the claim fails, if it does: protection, then the checks, then the judge.
    async fn objection(&self, call: &Call<'_>, claim: &str) -> Result<Option<String>, RpcError> {
        self.observe_workspace().await?;
        if let Some(objection) = self.protection_objection().await? {
            return Ok(Some(objection));
        }
        let runs = self.run_checks(call.turn, &self.goal.checks, Occasion::Claim).await?;
        let failures: Vec<String> = runs.iter().filter(|run| !run.passed).map(checks::describe).collect();
        if !failures.is_empty() {
            return Ok(Some(failures.join("\n")));
        }
        if call.turn.is_halted() {
            return Ok(Some(STOPPED.into()));
        }
        if self.goal.judge {
            match self.judge(call, claim).await? {
                Some(verdict) if verdict.met => {}
                Some(verdict) => return Ok(Some(format!("The judge found: {}", verdict.reason))),
                None => return Ok(Some("The judge gave no verdict.".into())),
            }
        }
        // Again, as a check runs the model's code, and a background job may be running too.
        self.protection_objection().await
    }

    async fn protection_objection(&self) -> Result<Option<String>, RpcError> {
        let tampered = self.test_protection(true).await?;
        Ok((!tampered.is_empty()).then(|| protection::describe(&tampered)))
    }
}
