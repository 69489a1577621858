//! What `run` prints: progress on stderr, and on stdout only the result.

use std::io::{Write, stderr, stdout};

use shared::{
    command::CommandKind,
    event::{Event, EventBody, TurnOutcome},
    goal::GoalAction,
    message::text_of,
    rpc::session::Accepted,
    terminal::inert,
    transcript::tool::ToolRow,
};

const LINE_CHARS: usize = 200;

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
        } else if let Some(result) = result_of(&event.body) {
            self.demote_result();
            self.result = Some(result);
        } else if let Some(line) = progress_of(&event.body) {
            self.demote_result();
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

fn progress_of(event: &EventBody) -> Option<String> {
    Some(match event {
        EventBody::GoalRound { round } => format!("── Round {round}"),
        EventBody::GoalCheck(run) => format!("check: {} {}", brief(&run.command), run.status),
        EventBody::GoalProtect(protection) => format!("protected files: {}", protection.files),
        EventBody::GoalVerdict(verdict) => {
            format!("judge: {}. {}", if verdict.met { "met" } else { "not met" }, brief(&verdict.reason))
        }
        EventBody::GoalChange(change) if change.action == GoalAction::Pause => {
            "The goal is paused. Go on with: goalpost run --continue \"/goal resume\"".into()
        }
        EventBody::ToolCall(call) => {
            format!(
                "{}: {}",
                call.name,
                brief(&ToolRow { call: call.clone(), result: None, child: None }.subject())
            )
        }
        EventBody::ToolResult(result) if result.is_error => {
            format!("  failed: {}", brief(&text_of(&result.content)))
        }
        EventBody::ApprovalRequest(request) => format!("  denied, as it needs approval. {}", request.cause),
        EventBody::RequestRetry { wait, reason, .. } => format!("retrying in {wait}: {reason}"),
        EventBody::CompactionStart { .. } => "compacting the conversation".into(),
        EventBody::TurnEnd(TurnOutcome::Failed { message }) => format!("The turn failed: {message}"),
        EventBody::TurnEnd(TurnOutcome::Stalled) => {
            "The turn was stopped: its tool calls led nowhere.".into()
        }
        EventBody::TurnEnd(TurnOutcome::Cancelled) => "Cancelled.".into(),
        _ => return None,
    })
}

fn brief(text: &str) -> String {
    let mut words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let line: String = words.by_ref().take(LINE_CHARS).collect();
    if words.next().is_some() { line + "…" } else { line.trim_end().into() }
}
