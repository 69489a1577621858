//! What the model is sent: a fold of the stored log, and of nothing else.

use base64::{Engine, prelude::BASE64_STANDARD};
use shared::{
    event::{Compaction, Event, EventBody},
    ids::Seq,
    message::{Author, Block, Part},
    state::SessionState,
    timeline::Timeline,
    units::Tokens,
};
use tokio::sync::MutexGuard;

use super::Turn;
use crate::{
    model::Message,
    store::{SessionKey, Store, StoreError},
};

const TOOL_NAME_CHARS: usize = 64;
const BYTES_PER_TOKEN: u64 = 4;
/// About what providers charge for an image, whatever its file's size.
const IMAGE_BYTES: usize = 6000;

#[derive(Default)]
pub(super) struct Conversation {
    seen: Position,
    pub messages: Vec<Message>,
    /// For each message, the event that it came from.
    pub origins: Vec<Seq>,
    /// The latest message that a person, or a parent session, sent.
    pub request: Option<Seq>,
    /// The provider's count for the last request and its answer, and how many messages that covered.
    counted: Option<(Tokens, usize)>,
}

/// A point in the log, with the rewinds before it.
#[derive(Default)]
pub(super) struct Position {
    pub seq: Seq,
    timeline: Timeline,
}

impl Position {
    pub fn of(state: &SessionState) -> Self {
        Self { seq: state.seq, timeline: state.timeline.clone() }
    }

    pub fn earlier(state: &SessionState, seq: Seq) -> Self {
        Self { seq, timeline: state.timeline.before(seq) }
    }
}

impl Turn {
    /// The conversation, brought up to a position that is committed.
    pub(super) async fn conversation_at(
        &self,
        until: Position,
    ) -> Result<MutexGuard<'_, Conversation>, StoreError> {
        let mut conversation = self.conversation.lock().await;
        conversation.catch_up(&self.session.host().store, self.session.key(), until).await?;
        Ok(conversation)
    }
}

impl Conversation {
    pub async fn catch_up(
        &mut self,
        store: &Store,
        session: SessionKey,
        until: Position,
    ) -> Result<(), StoreError> {
        if self.seen.seq == Seq(0) || self.seen.timeline != until.timeline {
            *self = Self::skip_compacted(store, session, &until).await?;
        }
        while self.seen.seq < until.seq {
            let events = store.events_after(session, self.seen.seq).await?;
            if events.is_empty() {
                break;
            }
            for event in events.into_iter().take_while(|event| event.seq <= until.seq) {
                let seq = event.seq;
                if self.seen.timeline.keeps(seq) {
                    self.apply(event, store).await?;
                }
                self.seen.seq = seq;
            }
        }
        Ok(())
    }

    /// Starts at what the last compaction kept, so that a long log costs no more than a short one.
    async fn skip_compacted(
        store: &Store,
        session: SessionKey,
        until: &Position,
    ) -> Result<Self, StoreError> {
        let timeline = &until.timeline;
        let mut conversation = Self::default();
        conversation.seen.timeline = timeline.clone();
        let last = store.last_compaction(session, Seq(0)..until.seq.next(), timeline).await?;
        let Some(EventBody::CompactionEnd(last)) = last.map(|event| event.body) else {
            return Ok(conversation);
        };
        conversation.seen.seq = Seq(last.keep_from.0.saturating_sub(1));
        if let Some(request) = last.keep_request.filter(|request| *request < last.keep_from) {
            for event in store.history(session, Some(request.next()), 1).await?.events {
                conversation.apply(event, store).await?;
            }
            // An earlier `/compact` may have dropped it.
            let mut skipped = request..last.keep_from;
            while let Some(event) = store.last_compaction(session, skipped.clone(), timeline).await? {
                skipped.end = event.seq;
                conversation.apply(event, store).await?;
            }
        }
        Ok(conversation)
    }

    /// The size of the next request: the provider's own count as far as it goes, then an estimate.
    pub fn tokens(&self, preamble_bytes: usize) -> Tokens {
        let (counted, covered) = self.counted.unwrap_or((estimate_tokens(preamble_bytes), 0));
        Tokens(counted.0 + estimate_tokens(self.messages[covered..].iter().map(weight).sum()).0)
    }

    /// Changes nothing until its last await is over, as a cancel may drop it there.
    async fn apply(&mut self, Event { seq, body, .. }: Event, store: &Store) -> Result<(), StoreError> {
        match body {
            EventBody::UserMessage(message) => {
                self.push(seq, Message::User(blocks(message.content, store).await?));
                if message.source != Author::Goal {
                    self.request = Some(seq);
                }
            }
            EventBody::AssistantMessage(message) => {
                let counted = message.usage.map(|usage| (usage.total(), self.messages.len() + 1));
                self.counted = counted.or(self.counted);
                self.push(seq, Message::Assistant { message, calls: Vec::new() });
            }
            // Calls finish in any order, so each keeps a place for its result.
            EventBody::ToolCall(mut call) => {
                call.name = replayable_name(&call.name);
                let (call_id, name) = (call.call_id.clone(), call.name.clone());
                let asked_in =
                    self.messages.iter_mut().rfind(|message| matches!(message, Message::Assistant { .. }));
                if let Some(Message::Assistant { calls, .. }) = asked_in {
                    calls.push(call);
                }
                self.push(seq, Message::ToolResult { call_id, name, content: Vec::new(), is_error: true });
            }
            EventBody::ToolResult(result) => {
                let blocks = blocks(result.content, store).await?;
                let place = self.origins.iter().rposition(|origin| *origin == result.call);
                if let Some(Message::ToolResult { content, is_error, .. }) =
                    place.map(|at| &mut self.messages[at])
                {
                    (*content, *is_error) = (blocks, result.is_error);
                }
            }
            EventBody::CompactionEnd(compaction) => self.compact(compaction),
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, origin: Seq, message: Message) {
        self.origins.push(origin);
        self.messages.push(message);
    }

    fn compact(&mut self, Compaction { summary, keep_from, keep_request, .. }: Compaction) {
        let earlier: Vec<_> = self.origins.drain(..).zip(self.messages.drain(..)).collect();
        let notes = format!(
            "<earlier_conversation>\nNotes that replace its messages:\n{summary}\n</earlier_conversation>"
        );
        self.push(Seq(0), Message::User(vec![Block::text(notes)]));
        for (origin, message) in earlier {
            if origin >= keep_from || Some(origin) == keep_request {
                self.push(origin, message);
            }
        }
        self.counted = None;
    }
}

/// Providers refuse a history that holds a malformed tool name, even one that their own model wrote.
fn replayable_name(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    if name.is_empty() { "_".into() } else { name.chars().take(TOOL_NAME_CHARS).map(plain).collect() }
}

pub(crate) fn estimate_tokens(bytes: usize) -> Tokens {
    Tokens((bytes as u64).div_ceil(BYTES_PER_TOKEN))
}

/// A message's size, as the bytes of text that would cost as much.
pub(super) fn weight(message: &Message) -> usize {
    match message {
        Message::User(content) | Message::ToolResult { content, .. } => content
            .iter()
            .map(|block| if let Block::Text { text } = block { text.len() } else { IMAGE_BYTES })
            .sum(),
        Message::Assistant { message, calls } => {
            message.text.len()
                + message.reasoning.len()
                + calls.iter().map(|call| call.arguments.len()).sum::<usize>()
        }
    }
}

async fn blocks(content: Vec<Part>, store: &Store) -> Result<Vec<Block>, StoreError> {
    let mut blocks = Vec::with_capacity(content.len());
    for part in content {
        blocks.push(match part {
            Part::Text { text } => Block::Text { text },
            Part::Image { media_type, blob } => {
                Block::Image { media_type, data: BASE64_STANDARD.encode(store.blob(&blob).await?) }
            }
        });
    }
    Ok(blocks)
}
