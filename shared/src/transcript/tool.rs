//! The card of a tool call.

use serde::Deserialize;
use serde_json::Value;

use super::{Definition, Key, Row};
use crate::{
    event::{Event, EventBody},
    ids::SessionId,
    json,
    message::{ToolCall, ToolResult},
    todo::{Todo, TodoStatus},
};

/// The arguments that say most about a call, the most telling first.
const MAIN_ARGUMENTS: [&str; 8] =
    ["command", "pattern", "path", "url", "question", "prompt", "status", "reason"];

#[derive(Debug, Clone, PartialEq)]
pub struct ToolRow {
    pub call: ToolCall,
    /// `None` while it runs.
    pub result: Option<ToolResult>,
    /// The session that the call started.
    pub child: Option<SessionId>,
}

impl ToolRow {
    /// What the call is about: its main argument, or else all of them.
    pub fn subject(&self) -> String {
        if let Some(todos) = self.todos() {
            let done = todos.iter().filter(|todo| todo.status == TodoStatus::Done).count();
            let active = todos.iter().find(|todo| todo.status == TodoStatus::Active);
            return format!("{done}/{} {}", todos.len(), active.map_or("", |todo| &todo.text))
                .trim_end()
                .into();
        }
        match self.arguments() {
            Some((Some(main), _)) => main,
            Some((None, all)) => all.join(", "),
            None => self.call.arguments.clone(),
        }
    }

    /// The arguments that the subject leaves out, each as `name: value`.
    pub fn options(&self) -> Vec<String> {
        self.arguments().and_then(|(main, rest)| main.and(Some(rest))).unwrap_or_default()
    }

    /// The list that a `todo` call sets.
    pub fn todos(&self) -> Option<Vec<Todo>> {
        #[derive(Deserialize)]
        struct Arguments {
            items: Vec<Todo>,
        }
        let arguments = (self.call.name == "todo").then_some(&self.call.arguments)?;
        json::from_str::<Arguments>(arguments).ok().map(|arguments| arguments.items)
    }

    /// The main one and the rest, unless the model wrote no JSON object.
    fn arguments(&self) -> Option<(Option<String>, Vec<String>)> {
        let Ok(Value::Object(mut all)) = serde_json::from_str(&self.call.arguments) else { return None };
        let main = MAIN_ARGUMENTS.iter().find(|name| all.get(**name).is_some_and(Value::is_string));
        let main = main.and_then(|name| all.remove(*name)).map(plain);
        let given = all.into_iter().filter(|(_, value)| !value.is_null());
        Some((main, given.map(|(name, value)| format!("{name}: {}", plain(value))).collect()))
    }
}

/// Text with no quotes, and a list of texts with no brackets.
fn plain(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.into_iter().map(plain).collect::<Vec<_>>().join(" · ")
        }
        other => other.to_string(),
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

/// With each line's number in the new file, or for a removed line in the old one.
pub fn numbered_diff_lines(diff: &str) -> impl Iterator<Item = (DiffLine, Option<u64>, &str)> {
    let (mut old, mut new) = (0.., 0..);
    diff_lines(diff).map(move |(kind, line)| {
        let first =
            |sign| line.split([' ', ',']).find_map(|word| word.strip_prefix(sign)?.parse::<u32>().ok());
        let number = match kind {
            DiffLine::Hunk => {
                (old, new) = (first('-').unwrap_or(0).into().., first('+').unwrap_or(0).into()..);
                None
            }
            DiffLine::Added => new.next(),
            DiffLine::Removed => old.next(),
            DiffLine::Context if line.starts_with(' ') => old.next().and(new.next()),
            // A remark, such as that a file ends with no line break.
            DiffLine::Context => None,
        };
        (kind, number, line)
    })
}
