//! The judge: a fresh context that can only read, asked whether a claim is true.

use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::Deserialize;
use shared::{
    event::{EventBody, TurnOutcome},
    goal::{BlockerCode, Verdict},
    rpc::RpcError,
};

use super::{Working, current};
use crate::{
    agent::Role,
    checkpoint,
    session::Session,
    tools::{AnyTool, Call, Output, Tool, ToolError, Tools},
};

const INSTRUCTIONS: &str = include_str!("../../prompts/judge.md");
const REMINDER: &str = "Call verdict now.";
const READING_TOOLS: [&str; 3] = ["read", "grep", "glob"];
const DIFF_BYTES: usize = 80_000;

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    /// Whether every part of the objective is met.
    met: bool,
    reason: String,
}

struct GiveVerdict(Arc<OnceLock<Ruling>>);

impl Tool for GiveVerdict {
    const NAME: &'static str = "verdict";
    const DESCRIPTION: &'static str = "Give your verdict. This ends your work.";
    const READ_ONLY: bool = true;
    type Args = Ruling;

    async fn run(&self, call: &Call<'_>, ruling: Ruling) -> Result<Output, ToolError> {
        self.0.get_or_init(|| ruling);
        call.turn.halt();
        Ok(Output::text("Recorded."))
    }
}

impl Working {
    /// `None` if no verdict came. The goal is then stopped: silence is never a pass.
    pub async fn judge(&self, call: &Call<'_>, claim: &str) -> Result<Option<Verdict>, RpcError> {
        let host = self.session.host();
        let ruling = Arc::new(OnceLock::new());
        let mut tools: Tools = call.turn.tools().clone();
        tools.retain(|name, _| READING_TOOLS.contains(&name.as_str()));
        tools.insert(GiveVerdict::NAME.into(), AnyTool::new(GiveVerdict(ruling.clone())));
        let role = Role {
            system: Some(INSTRUCTIONS),
            tools,
            model: host.settings.goal.judge_model.clone(),
            findings: None,
        };
        let judge = call.turn.start_child(call.seq, role).await?;

        // About a quarter of a small context, which leaves room to read files.
        let room = judge
            .model()
            .await?
            .context_tokens()
            .map_or(DIFF_BYTES, |tokens| DIFF_BYTES.min(tokens.0 as usize));
        let mut outcome = judge.ask(self.case(claim, room).await).await?;
        if outcome == TurnOutcome::Completed {
            outcome = judge.ask(REMINDER.into()).await?;
        }
        if call.turn.is_halted() {
            return Ok(None);
        }
        let Some(Ruling { met, reason }) = ruling.get() else {
            let cause = if let TurnOutcome::Failed { message } = outcome {
                format!(" {message}")
            } else {
                String::new()
            };
            self.block(BlockerCode::Judge.with(format!("The judge gave no verdict.{cause}"))).await?;
            return Ok(None);
        };
        let verdict = Verdict { met: *met, reason: reason.clone(), session_id: judge.id().clone() };
        let (judged, event) = (self.goal.objective.clone(), EventBody::GoalVerdict(verdict.clone()));
        let log = move |session: &mut Session| {
            current(session).is_some_and(|goal| goal.objective == judged).then(|| session.append(event))
        };
        self.call(log).await?;
        Ok(Some(verdict))
    }

    async fn case(&self, claim: &str, diff_bytes: usize) -> String {
        let mut parts = vec![format!("<objective>\n{}\n</objective>", self.goal.objective)];
        parts.extend(
            self.goal.checks.iter().map(|check| format!("The host has just run `{check}`, and it passed.")),
        );
        parts.push(format!("<unverified_claim>\n{claim}\n</unverified_claim>"));
        let evidence = self.diff(diff_bytes).await;
        parts.extend(
            evidence.unwrap_or_else(|| vec!["There is no diff for this workspace. Read the files.".into()]),
        );
        parts.join("\n\n")
    }

    async fn diff(&self, max_bytes: usize) -> Option<Vec<String>> {
        let span = self.span().await?;
        let changes = self.changes(&span).await?;
        if changes.files.is_empty() && changes.flagged.is_empty() {
            return Some(vec!["No file has changed since the goal began.".into()]);
        }
        let files =
            changes.files.iter().map(|file| format!("{} ({})\n", file.path, file.kind)).collect::<String>();
        let more =
            if changes.unlisted == 0 { String::new() } else { format!("and {} more\n", changes.unlisted) };
        let mut parts = vec![format!("<changed_files>\n{files}{more}</changed_files>")];
        if !changes.flagged.is_empty() {
            let flagged = changes.flagged.join(", ");
            parts.push(format!(
                "Look closely at these. They decide how tests run or what is ignored: {flagged}"
            ));
        }
        let patch = checkpoint::patch(&self.session, &span.0, &span.1, max_bytes).await.ok()?;
        parts.push(format!("<diff>\n{patch}\n</diff>"));
        Some(parts)
    }
}
