//! What happened in a session, in the words that `run`, `tui` and `acp` share. All of it is plain text.

use shared::{
    approval::{Action, ApprovalRequest, Decision},
    event::Event,
    goal::rows::GoalRow,
    message::ToolCall,
    transcript::{Notice, Row, Transcript, tool::ToolRow},
};

const LINE_CHARS: usize = 200;

/// The start of `text`, on one line.
pub fn brief(text: &str) -> String {
    let mut words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let line: String = words.by_ref().take(LINE_CHARS).collect();
    if words.next().is_some() { line + "…" } else { line.trim_end().into() }
}

pub fn subject(call: &ToolCall) -> String {
    brief(&ToolRow { call: call.clone(), result: None, child: None }.subject())
}

pub fn call(call: &ToolCall) -> String {
    format!("{}: {}", call.name, subject(call))
}

/// For a client that follows events one by one and keeps no transcript.
pub fn remark_on(event: &Event) -> Option<String> {
    let mut transcript = Transcript::new(&[]);
    transcript.apply(event);
    transcript.nodes().find_map(|node| remark(&node.row))
}

/// The rows in which the host speaks for itself, in a line.
pub fn remark(row: &Row) -> Option<String> {
    match row {
        Row::Notice(row) => Some(notice(row)),
        Row::Goal(row) => goal(row),
        _ => None,
    }
}

fn goal(row: &GoalRow) -> Option<String> {
    Some(match row {
        GoalRow::Round(round) => format!("Round {round}"),
        GoalRow::Check(run) => format!("Check: {} {}", brief(&run.command), run.status),
        GoalRow::Protect(protection) => format!("Protected files: {}", protection.files),
        GoalRow::Tamper(files) if files.is_empty() => {
            "The protected files are as they should be again.".into()
        }
        GoalRow::Tamper(files) => {
            let files: Vec<_> = files.iter().map(|file| format!("{} was {}", file.path, file.kind)).collect();
            format!("Protected files differ: {}", brief(&files.join(", ")))
        }
        GoalRow::Verdict(verdict) => {
            format!("Judge: {}. {}", if verdict.met { "met" } else { "not met" }, verdict.reason)
        }
        GoalRow::Input(_) | GoalRow::Report(_) => return None,
    })
}

fn notice(notice: &Notice) -> String {
    match notice {
        Notice::Retry { attempt, wait, reason } => format!("Retry {attempt} after {wait}: {reason}"),
        Notice::OutputLimit => "The answer reached the model's output limit.".into(),
        Notice::Filtered => "The provider's filter ended the answer.".into(),
        Notice::Cancelled => "Stopped.".into(),
        Notice::Interrupted => "Interrupted: the host went down during this turn.".into(),
        Notice::Stalled => "The turn was stopped: its tool calls led nowhere.".into(),
        Notice::Failed(reason) => format!("The turn failed: {reason}"),
        Notice::Compacting(tokens) => format!("Compacting about {tokens} tokens of the conversation."),
        Notice::Compacted(_) => "Notes now stand in for the earlier conversation.".into(),
        Notice::Rewound => "The conversation was rewound to here.".into(),
        Notice::ForkedFrom(session) => format!("Forked from session {session}."),
        Notice::NoCheckpoints(reason) => format!("Changes to files cannot be undone from here on. {reason}"),
        Notice::WorktreeAdded(worktree) => {
            format!("Working in a worktree, on the branch {}.", worktree.branch)
        }
        Notice::Committed { commit, filtered } => {
            let made =
                commit.as_ref().map_or("Nothing was committed.".into(), |id| format!("Committed {id:.10}."));
            if filtered.is_empty() { made } else { format!("{made} Left out: {}", filtered.join(", ")) }
        }
        Notice::CommitFailed(reason) => format!("The changes were not committed. {reason}"),
    }
}

/// What is asked for, and the whole of what it would be done to.
pub fn action(action: &Action) -> (&'static str, String) {
    match action {
        Action::Command { command } => ("Run", command.clone()),
        Action::Check { command } => ("Run the check", command.clone()),
        Action::Read { path } => ("Read", path.display().to_string()),
        Action::Write { path, .. } => ("Change", path.display().to_string()),
        Action::Mcp { server, tool, arguments } => ("Use", format!("{tool} of {server} with {arguments}")),
        Action::Fetch { url } => ("Fetch", url.clone()),
    }
}

/// Why the host asks, then why the model says it needs it.
pub fn grounds(request: &ApprovalRequest) -> impl Iterator<Item = String> {
    let reason = request.reason.iter().map(|reason| format!("The model says: {reason}"));
    [request.cause.to_string()].into_iter().chain(reason)
}

/// The answers to offer, in order.
pub fn decisions(request: &ApprovalRequest) -> [(Decision, String); 4] {
    [
        (Decision::Once, "Allow".into()),
        (Decision::Session, format!("Allow for this session: {}", brief(&request.rule.to_string()))),
        (Decision::Always, "Allow the same in every session of this workspace".into()),
        (Decision::Deny, "Deny".into()),
    ]
}
