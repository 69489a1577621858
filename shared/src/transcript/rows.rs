//! The definitions of messages, command results, approvals and notices.

use super::{Definition, Key, Row};
use crate::{
    approval::{ApprovalAnswer, ApprovalRequest},
    command::CommandDone,
    event::{Event, EventBody, TurnOutcome},
    ids::SessionId,
    message::{Author, StopReason},
    units::{Span, Tokens},
    worktree::Worktree,
};

pub(super) const MESSAGES: Definition = Definition::Single(|event| match &event.body {
    EventBody::UserMessage(message) if message.source != Author::Goal => {
        Some(Row::User(message.content.clone()))
    }
    EventBody::AssistantMessage(message)
        if !(message.text.trim().is_empty() && message.reasoning.trim().is_empty()) =>
    {
        Some(Row::Assistant(message.clone()))
    }
    _ => None,
});

/// The generic row of any command.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CommandRow {
    /// Unknown until its `command/run` is loaded.
    pub name: Option<String>,
    args: Option<String>,
    /// `None` while it runs.
    pub done: Option<CommandDone>,
}

impl CommandRow {
    /// Its result, and until then what it was given.
    pub fn text(&self) -> Option<&str> {
        self.done.as_ref().map_or(self.args.as_deref().map(str::trim), |done| done.text.as_deref())
    }
}

pub(super) const COMMANDS: Definition = Definition::Joined { key: invocation, row: command_row };

fn invocation(event: &Event) -> Option<Key> {
    match &event.body {
        EventBody::CommandRun(run) => Some(Key::Invocation(run.invocation_id.clone())),
        EventBody::CommandDone(done) => Some(Key::Invocation(done.invocation_id.clone())),
        _ => None,
    }
}

fn command_row(events: &[Event]) -> Option<Row> {
    let mut row = CommandRow::default();
    for event in events {
        match &event.body {
            EventBody::CommandRun(run) => (row.name, row.args) = (Some(run.name.clone()), run.args.clone()),
            EventBody::CommandDone(done) => row.done = Some(done.clone()),
            _ => {}
        }
    }
    Some(Row::Command(row))
}

/// An approval that was answered. An open one is in the session's state.
#[derive(Debug, Clone, PartialEq)]
pub struct ApprovalRow {
    pub request: ApprovalRequest,
    pub answer: ApprovalAnswer,
}

pub(super) const APPROVALS: Definition = Definition::Joined {
    key: |event| match &event.body {
        EventBody::ApprovalRequest(_) => Some(Key::Event(event.seq)),
        EventBody::ApprovalAnswer(answer) => Some(Key::Event(answer.request)),
        _ => None,
    },
    row: |events| match (&events.first()?.body, &events.get(1)?.body) {
        (EventBody::ApprovalRequest(request), EventBody::ApprovalAnswer(answer)) => {
            Some(Row::Approval(ApprovalRow { request: *request.clone(), answer: answer.clone() }))
        }
        _ => None,
    },
};

/// What happened to the conversation, or why the work paused or ended early.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Retry {
        attempt: u32,
        wait: Span,
        reason: String,
    },
    OutputLimit,
    Filtered,
    Cancelled,
    Interrupted,
    Stalled,
    Failed(String),
    Compacting(Tokens),
    /// With the notes that replace the earlier messages.
    Compacted(String),
    /// Rows were taken back here.
    Rewound,
    ForkedFrom(SessionId),
    /// With the reason.
    NoCheckpoints(String),
    WorktreeAdded(Worktree),
    /// `filtered` are the changed files that it left out.
    Committed {
        commit: Option<String>,
        filtered: Vec<String>,
    },
    CommitFailed(String),
}

pub(super) const NOTICES: Definition = Definition::Single(|event| {
    Some(Row::Notice(match &event.body {
        EventBody::RequestRetry { attempt, wait, reason } => {
            Notice::Retry { attempt: *attempt, wait: *wait, reason: reason.clone() }
        }
        EventBody::AssistantMessage(message) if message.stop == StopReason::Length => Notice::OutputLimit,
        EventBody::AssistantMessage(message) if message.stop == StopReason::Filtered => Notice::Filtered,
        EventBody::TurnEnd(TurnOutcome::Cancelled) => Notice::Cancelled,
        EventBody::TurnEnd(TurnOutcome::Interrupted) => Notice::Interrupted,
        EventBody::TurnEnd(TurnOutcome::Failed { message }) => Notice::Failed(message.clone()),
        EventBody::TurnEnd(TurnOutcome::Stalled) => Notice::Stalled,
        EventBody::CompactionStart { tokens } => Notice::Compacting(*tokens),
        EventBody::CompactionEnd(compaction) => Notice::Compacted(compaction.summary.clone()),
        EventBody::RewindEnd(end) if end.conversation.is_some() => Notice::Rewound,
        EventBody::SessionFork { from } => Notice::ForkedFrom(from.clone()),
        EventBody::CheckpointUnavailable { reason, .. } => Notice::NoCheckpoints(reason.clone()),
        EventBody::WorktreeAdd(worktree) => Notice::WorktreeAdded(worktree.clone()),
        EventBody::WorktreeCommit { commit, filtered } => {
            Notice::Committed { commit: commit.clone(), filtered: filtered.clone() }
        }
        EventBody::WorktreeFailure { reason } => Notice::CommitFailed(reason.clone()),
        _ => return None,
    }))
});
