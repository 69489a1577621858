//! The definitions of messages, command results and notices.

use super::{Definition, Key, Row};
use crate::{
    command::CommandDone,
    event::{Event, EventBody, TurnOutcome},
    message::{Author, StopReason},
    units::Span,
};

pub(super) const MESSAGES: Definition = Definition::Single(|event| match &event.body {
    EventBody::UserMessage(message) if message.source == Author::User => {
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
    /// `None` while it runs.
    pub done: Option<CommandDone>,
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
            EventBody::CommandRun(run) => row.name = Some(run.name.clone()),
            EventBody::CommandDone(done) => row.done = Some(done.clone()),
            _ => {}
        }
    }
    Some(Row::Command(row))
}

/// Why the work paused or ended early.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Retry { attempt: u32, wait: Span, reason: String },
    OutputLimit,
    Filtered,
    Cancelled,
    Interrupted,
    Failed(String),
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
        _ => return None,
    }))
});
