//! What `run` prints: progress on stderr, and on stdout only the result.

use std::io::{Write, stderr, stdout};

use shared::{
    command::CommandKind,
    event::{Event, EventBody},
    goal::GoalAction,
    message::text_of,
    rpc::session::Accepted,
    terminal::inert,
};

use crate::client::wording;

pub(super) struct Printer {
    json: bool,
    /// The latest thing that would be the result if nothing followed it.
    result: Option<String>,
}

impl Printer {
    pub fn new(json: bool) -> Self {
        Self { json, result: None }
    }

    pub fn event(&mut self, event: &Event) {
        if self.json {
            if let Ok(json) = serde_json::to_string(event) {
                let _ = writeln!(stdout(), "{json}");
            }
            return;
        }
        let (result, progress) = (result_of(&event.body), progress_of(event));
        // A commit follows the last answer, and takes nothing from it.
        let is_commit =
            matches!(event.body, EventBody::WorktreeCommit { .. } | EventBody::WorktreeFailure { .. });
        if result.is_some() || (progress.is_some() && !is_commit) {
            self.demote_result();
            self.result = result;
        }
        if let Some(line) = progress {
            let _ = writeln!(stderr(), "{}", inert(&line));
        }
    }

    pub fn answered(&self, answer: Accepted) {
        if let Some(session) = answer.command.and_then(|command| command.open) {
            let _ = writeln!(stderr(), "Go on in it with --session {session}");
        }
    }

    /// A reader that has gone, as `head` does, is no reason to fail.
    pub fn finish(&mut self) {
        if let Some(result) = self.result.take() {
            let _ = writeln!(stdout(), "{}", inert(result.trim_end()));
        }
    }

    fn demote_result(&mut self) {
        if let Some(earlier) = self.result.take() {
            let _ = writeln!(stderr(), "{}", inert(earlier.trim_end()));
        }
    }
}

fn result_of(event: &EventBody) -> Option<String> {
    match event {
        EventBody::CommandDone(done) if done.kind == CommandKind::Success => done.text.clone(),
        EventBody::AssistantMessage(message) if !message.text.trim().is_empty() => Some(message.text.clone()),
        EventBody::GoalReport(report) => Some(report.markdown()),
        _ => None,
    }
}

fn progress_of(event: &Event) -> Option<String> {
    Some(match &event.body {
        EventBody::GoalChange(change) if change.action == GoalAction::Pause => {
            "The goal is paused. Go on with: goalpost run --continue \"/goal resume\"".into()
        }
        EventBody::ToolCall(call) => wording::call(call),
        EventBody::ToolResult(result) if result.is_error => {
            format!("  failed: {}", wording::brief(&text_of(&result.content)))
        }
        EventBody::ApprovalRequest(request) => format!("  denied, as it needs approval. {}", request.cause),
        _ => return wording::remark_on(event),
    })
}
