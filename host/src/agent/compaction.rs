//! Makes room in the context: older messages give way to the model's notes on them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use shared::{
    event::{Compaction, EventBody},
    ids::Seq,
    message::{Author, Block},
    units::Tokens,
};
use tokio_util::sync::CancellationToken;

use super::{
    Turn,
    conversation::{Conversation, Position, estimate_tokens, weight},
    request::{Stop, with_usage},
};
use crate::{
    commands::{Command, CommandError},
    model::{Message, ModelErrorKind, Request},
    text::clip,
};

const INSTRUCTIONS: &str = include_str!("../../prompts/compaction.md");
/// Compaction starts when a request would fill this much of the context.
const FULL_PERCENT: u64 = 80;
/// The newest messages stay as they are, up to this share of the conversation.
const KEPT_PERCENT: usize = 20;
/// A record that is still too long at this size will not fit at any.
const SMALLEST_RECORD_BYTES: usize = 1024;
const SMALLEST_ENTRY_BYTES: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need<'a> {
    /// Only if the context is nearly full, given the size of what precedes the messages.
    IfFull {
        preamble_bytes: usize,
    },
    Overflowed,
    /// `/compact`, with what the notes should dwell on.
    Asked {
        focus: &'a str,
    },
}

pub(crate) fn command() -> Command {
    let compact = Command::spawning(
        "compact",
        "Replace older messages with the model's notes on them",
        |session, args| {
            session.model()?;
            let (turn, focus) =
                (Turn::new(session, Author::User, CancellationToken::new()), args.trim().to_owned());
            Ok(async move {
                match turn.compact(Need::Asked { focus: &focus }).await {
                    Ok(true) => Ok("Compacted.".into()),
                    Ok(false) | Err(Stop::Halted) => {
                        Err(CommandError::new("There is nothing to compact yet."))
                    }
                    Err(Stop::Model(error)) => Err(error.into()),
                    Err(Stop::Host(error)) => Err(error.into()),
                }
            })
        },
    );
    compact.hint("[what to keep]").exclusive()
}

impl Turn {
    /// False if there was no need, or nothing to gain.
    pub(super) async fn compact(&self, need: Need<'_>) -> Result<bool, Stop> {
        let (model, position) =
            self.session.call(|session| (session.model(), Position::of(session.state()))).await?;
        let context = model?.context_tokens();
        if context.is_none() && matches!(need, Need::IfFull { .. }) {
            return Ok(false);
        }
        let conversation = self.conversation_at(position).await?;
        // The request that is being worked on is never paraphrased.
        let keep_request = conversation.request.filter(|_| !matches!(need, Need::Asked { .. }));
        let (keep_from, older) = split(&conversation, keep_request);
        let older_bytes = older.iter().copied().map(weight).sum();
        let worthwhile = match (need, context) {
            (Need::IfFull { preamble_bytes }, Some(Tokens(context))) => {
                conversation.tokens(preamble_bytes).0 > context / 100 * FULL_PERCENT
                    && older.iter().any(|message| !matches!(message, Message::User(_)))
            }
            _ => !older.is_empty(),
        };
        if !worthwhile {
            return Ok(false);
        }
        let entries: Vec<String> = older.into_iter().map(entry).collect();
        drop(conversation);

        let focus = if let Need::Asked { focus } = need { focus } else { "" };
        // Two bytes a token leaves room for the notes, and for text that tokenizes badly.
        let mut room = context.map_or(usize::MAX, |context| (context.0 as usize).saturating_mul(2));
        self.session
            .call(move |session| {
                session.append(EventBody::CompactionStart { tokens: estimate_tokens(older_bytes) })
            })
            .await?;
        let notes = loop {
            let record = record(&entries, room, focus);
            room = record.len() / 2;
            let messages = [Message::User(vec![Block::text(record)])];
            let request = Request { system: INSTRUCTIONS, tools: &[], messages: &messages, effort: None };
            let streamed = AtomicUsize::new(0);
            let charge_streamed = || async {
                let (input, output) = (estimate_tokens(weight(&messages[0])), streamed.swap(0, Relaxed));
                let charged = self.session.call(move |session| session.charge_by_estimate(input, output));
                self.charge_owner(charged.await?).await
            };
            let attempt = || async {
                let model = self.clear_to_send(|session| session.model()).await?;
                let mut count = |_, text: &str| _ = streamed.fetch_add(text.len(), Relaxed);
                let answer = model.stream(&request, &mut count).await;
                if answer.is_err() {
                    charge_streamed().await?;
                }
                Ok(with_usage(answer.map_err(Stop::Model)?, &model, &request).message)
            };
            match self.with_retries(attempt).await {
                Err(Stop::Halted) => {
                    charge_streamed().await?;
                    return Err(Stop::Halted);
                }
                Err(Stop::Model(error))
                    if error.kind == ModelErrorKind::Overflow && room >= SMALLEST_RECORD_BYTES => {}
                notes => break notes?,
            }
        };
        // With no notes, a clipped record is still better than a conversation that cannot go on.
        let summary = if notes.text.trim().is_empty() { record(&entries, room / 4, "") } else { notes.text };
        self.charge_owner(notes.usage).await?;
        let compaction = Compaction { summary, keep_from, keep_request, usage: notes.usage };
        self.session.call(|session| session.append(EventBody::CompactionEnd(compaction))).await?;
        Ok(true)
    }
}

/// The first event to keep, and the messages before it. The cut never falls between a call and its result.
fn split(conversation: &Conversation, keep_request: Option<Seq>) -> (Seq, Vec<&Message>) {
    let Conversation { messages, origins, .. } = conversation;
    let mut room = messages.iter().map(weight).sum::<usize>() * KEPT_PERCENT / 100;
    let mut keep_from = origins.last().map_or(Seq(1), |last| last.next());
    for (message, origin) in messages.iter().zip(origins).skip(1).rev() {
        let Some(left) = room.checked_sub(weight(message)) else { break };
        room = left;
        if !matches!(message, Message::ToolResult { .. }) {
            keep_from = *origin;
        }
    }
    let older = messages
        .iter()
        .zip(origins)
        .filter(|(_, origin)| **origin < keep_from && Some(**origin) != keep_request);
    (keep_from, older.map(|(message, _)| message).collect())
}

fn entry(message: &Message) -> String {
    let text = |content: &[Block]| {
        let texts =
            content.iter().map(|block| if let Block::Text { text } = block { text } else { "[an image]" });
        texts.collect::<Vec<_>>().join("\n")
    };
    match message {
        Message::User(content) => format!("[person]\n{}", text(content)),
        Message::ToolResult { name, content, .. } => format!("[result of {name}]\n{}", text(content)),
        Message::Assistant { message, calls } => {
            let calls: String =
                calls.iter().map(|call| format!("\n[calls {}] {}", call.name, call.arguments)).collect();
            format!("[agent]\n{}{calls}", message.text)
        }
    }
}

/// The entries in about `room` bytes. The longest are clipped first, so short instructions survive whole.
fn record(entries: &[String], room: usize, focus: &str) -> String {
    let size_at = |limit: usize| entries.iter().map(|entry| entry.len().min(limit)).sum::<usize>();
    let mut limit = entries.iter().map(String::len).max().unwrap_or_default();
    while limit > SMALLEST_ENTRY_BYTES && size_at(limit) > room {
        limit = limit * 3 / 4;
    }
    let record = entries.iter().map(|entry| clip(entry, limit)).collect::<Vec<_>>().join("\n\n");
    let focus = if focus.is_empty() { String::new() } else { format!(" Dwell on: {focus}") };
    format!(
        "<record>\n{}\n</record>\nWrite the notes now.{focus}",
        clip(&record, room.saturating_add(room / 4))
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shared::message::{AssistantMessage, StopReason};

    use super::*;

    fn message(kind: u8, bytes: usize) -> Message {
        let (text, model) = ("x".repeat(bytes), "a/b".parse().unwrap());
        match kind {
            0 => Message::User(vec![Block::text(text)]),
            1 => {
                let (reasoning, stop) = (String::new(), StopReason::Finished);
                let message = AssistantMessage { text, reasoning, model, stop, usage: None, replay: None };
                Message::Assistant { message, calls: Vec::new() }
            }
            _ => Message::ToolResult {
                call_id: "c".into(),
                name: "read".into(),
                content: vec![Block::text(text)],
                is_error: false,
            },
        }
    }

    proptest! {
        #[test]
        fn what_is_kept_never_starts_with_a_result(shape in prop::collection::vec((0..3u8, 0..5000usize), 0..30)) {
            let mut conversation = Conversation::default();
            conversation.messages = shape.iter().map(|(kind, bytes)| message(*kind, *bytes)).collect();
            conversation.origins = (1..=shape.len() as u64).map(Seq).collect();
            let (keep_from, older) = split(&conversation, None);
            assert_eq!(keep_from, Seq(older.len() as u64 + 1));
            assert!(!matches!(conversation.messages.get(older.len()), Some(Message::ToolResult { .. })));
        }
    }

    #[test]
    fn a_long_record_loses_the_middle_of_its_longest_entries() {
        let entries = ["Keep the API.".to_owned(), format!("first{}last", "é".repeat(50_000))];
        let record = record(&entries, 2000, "");
        assert!(
            record.len() < 2200
                && ["Keep the API.", "first", "last"].iter().all(|kept| record.contains(kept))
        );
    }
}
