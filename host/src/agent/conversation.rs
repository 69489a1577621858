//! What the model is sent: a fold of the stored log, and of nothing else.

use std::{collections::HashMap, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use shared::{
    event::{Event, EventBody},
    ids::{BlobId, Seq},
    message::{Block, Part},
};

use crate::{
    model::Message,
    session::SessionHandle,
    store::{Store, StoreError},
};

#[derive(Default)]
pub(super) struct Conversation {
    seen: Seq,
    pub messages: Vec<Message>,
    /// For each unanswered call, the place kept for its result. Calls finish in any order.
    awaited: HashMap<Seq, usize>,
    /// The hash of each file as the model last saw it.
    pub files: HashMap<PathBuf, BlobId>,
}

impl Conversation {
    pub async fn catch_up(&mut self, session: &SessionHandle, until: Seq) -> Result<(), StoreError> {
        let store = &session.host().store;
        while self.seen < until {
            let events = store.events_after(session.key(), self.seen).await?;
            if events.is_empty() {
                break;
            }
            for event in events {
                self.apply(event, store).await?;
            }
        }
        Ok(())
    }

    /// Changes nothing until its last await is over, as a cancel may drop it there.
    async fn apply(&mut self, event: Event, store: &Store) -> Result<(), StoreError> {
        match event.body {
            EventBody::UserMessage(message) => {
                self.messages.push(Message::User(blocks(message.content, store).await?))
            }
            EventBody::AssistantMessage(message) => {
                self.messages.push(Message::Assistant { message, calls: Vec::new() })
            }
            EventBody::ToolCall(call) => {
                let (call_id, name) = (call.call_id.clone(), call.name.clone());
                let mut earlier = self.messages.iter_mut().rev();
                if let Some(Message::Assistant { calls, .. }) =
                    earlier.find(|it| matches!(it, Message::Assistant { .. }))
                {
                    calls.push(call);
                }
                self.awaited.insert(event.seq, self.messages.len());
                self.messages.push(Message::ToolResult {
                    call_id,
                    name,
                    content: Vec::new(),
                    is_error: true,
                });
            }
            EventBody::ToolResult(result) => {
                let blocks = blocks(result.content, store).await?;
                let place = self.awaited.remove(&result.call).and_then(|place| self.messages.get_mut(place));
                if let Some(Message::ToolResult { content, is_error, .. }) = place {
                    (*content, *is_error) = (blocks, result.is_error);
                }
                self.files.extend(result.file.map(|file| (file.path, file.hash)));
            }
            _ => {}
        }
        self.seen = event.seq;
        Ok(())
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
