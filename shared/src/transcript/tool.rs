//! The card of a tool call.

use serde_json::Value;

use super::{Definition, Key, Row};
use crate::{
    event::{Event, EventBody},
    ids::SessionId,
    message::{ToolCall, ToolResult},
};

/// The arguments that say most about a call, the most telling first.
const MAIN_ARGUMENTS: [&str; 4] = ["command", "pattern", "path", "status"];

#[derive(Debug, Clone, PartialEq)]
pub struct ToolRow {
    pub call: ToolCall,
    /// `None` while it runs.
    pub result: Option<ToolResult>,
    /// The session that the call started.
    pub child: Option<SessionId>,
}

impl ToolRow {
    /// What the call is about: its main argument, or else all of them as written.
    pub fn subject(&self) -> String {
        let arguments: Value = serde_json::from_str(&self.call.arguments).unwrap_or_default();
        let main = MAIN_ARGUMENTS.iter().find_map(|name| arguments.get(name)?.as_str());
        main.unwrap_or(&self.call.arguments).into()
    }
}

pub(super) const DEFINITION: Definition = Definition::Joined { key, row };

fn key(event: &Event) -> Option<Key> {
    match &event.body {
        EventBody::ToolCall(_) => Some(Key::Event(event.seq)),
        EventBody::ToolResult(result) => Some(Key::Event(result.call)),
        EventBody::ChildStart { call, .. } => Some(Key::Event(*call)),
        _ => None,
    }
}

/// A result whose call is on an older page waits for that page.
fn row(events: &[Event]) -> Option<Row> {
    let EventBody::ToolCall(call) = &events.first()?.body else { return None };
    let mut row = ToolRow { call: call.clone(), result: None, child: None };
    for event in events {
        match &event.body {
            EventBody::ToolResult(result) => row.result = Some(result.clone()),
            EventBody::ChildStart { session_id, .. } => row.child = Some(session_id.clone()),
            _ => {}
        }
    }
    Some(Row::Tool(row))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DiffLine {
    Hunk,
    Added,
    Removed,
    Context,
}

/// The lines of one file's unified diff, from its first hunk on.
pub fn diff_lines(diff: &str) -> impl Iterator<Item = (DiffLine, &str)> {
    diff.lines().skip_while(|line| !line.starts_with("@@")).map(|line| {
        let kind = match line.bytes().next() {
            Some(b'@') => DiffLine::Hunk,
            Some(b'+') => DiffLine::Added,
            Some(b'-') => DiffLine::Removed,
            _ => DiffLine::Context,
        };
        (kind, line)
    })
}
