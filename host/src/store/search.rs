//! The full-text index of messages and objectives. It holds no text of its own.

use shared::{
    event::{Event, EventBody},
    goal::GoalAction,
    ids::SessionId,
    message::{Author, text_of},
};
use sqlx::{SqliteConnection, query, query_as};

use super::{SessionKey, Store, StoreError, read::event};

const HITS: u32 = 50;

pub struct Found {
    pub session: SessionId,
    pub title: String,
    pub event: Event,
}

pub fn searchable_text(event: &EventBody) -> Option<String> {
    match event {
        EventBody::UserMessage(message) if message.source == Author::User => Some(text_of(&message.content)),
        EventBody::AssistantMessage(message) if !message.text.is_empty() => Some(message.text.clone()),
        EventBody::SessionRename { title } => Some(title.clone()),
        EventBody::GoalChange(change) if matches!(change.action, GoalAction::Create | GoalAction::Edit) => {
            change.goal.as_ref().map(|goal| goal.objective.clone())
        }
        _ => None,
    }
}

/// Chinese and Japanese have no spaces, so each character is made a word, and a query a phrase of them.
fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' => {
                spaced.extend([' ', c, ' '])
            }
            _ => spaced.push(c),
        }
    }
    spaced
}

/// An entry's row id is its session's key, then its `seq` in the low 32 bits.
pub(super) async fn index(
    db: &mut SqliteConnection,
    session: SessionKey,
    events: &[Event],
) -> Result<(), StoreError> {
    for event in events {
        if let Some(text) = searchable_text(&event.body) {
            let insert = query("INSERT INTO search (rowid, text) VALUES ((? << 32) + ?, ?)").bind(session);
            insert.bind(event.seq.0.cast_signed()).bind(spaced(&text)).execute(&mut *db).await?;
        }
    }
    Ok(())
}

impl Store {
    /// Every word must occur, the last part of each as the start of a word.
    pub async fn search(&self, words: &str) -> Result<Vec<Found>, StoreError> {
        let words = words
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| word.contains(char::is_alphanumeric));
        let phrases: Vec<String> =
            words.map(|word| format!("\"{}\"*", spaced(word).replace('"', " "))).collect();
        if phrases.is_empty() {
            return Ok(Vec::new());
        }
        let rows = query_as(
            "SELECT id, title, seq, time, body
             FROM (SELECT id, title, events.rowid AS hit FROM search
                   CROSS JOIN whole_sessions ON key = search.rowid >> 32
                   CROSS JOIN events ON session = key AND seq = search.rowid & 0xffffffff
                   WHERE search MATCH ? ORDER BY time DESC, hit DESC LIMIT ?)
             JOIN events ON events.rowid = hit ORDER BY time DESC, hit DESC",
        );
        let rows: Vec<(String, String, u64, u64, String)> =
            rows.bind(phrases.join(" ")).bind(HITS).fetch_all(&self.readers).await?;
        let found = |(id, title, seq, time, body): (String, _, _, _, _)| {
            Ok(Found { session: id.into(), title, event: event((seq, time, body))? })
        };
        rows.into_iter().map(found).collect()
    }
}
