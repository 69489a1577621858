//! Text that is still being written. Deltas pile up here, and readers wake once an animation frame.

use std::collections::BTreeMap;

use leptos::prelude::*;
use shared::{
    event::{Event, EventBody},
    ids::Seq,
    live::{Channel, Delta},
    state::SessionState,
};

use crate::transcript::Markdown;

/// How much of a running tool's output is kept.
const OUTPUT_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy)]
pub struct Live {
    texts: RwSignal<BTreeMap<(Seq, Channel), String>>,
    frame_requested: StoredValue<bool>,
    /// The drawn answer, by the event it belongs to: its request, and later its finished message.
    answer: StoredValue<Option<(Seq, Markdown)>, LocalStorage>,
}

impl Default for Live {
    fn default() -> Self {
        Self {
            texts: RwSignal::default(),
            frame_requested: StoredValue::default(),
            answer: StoredValue::new_local(None),
        }
    }
}

impl Live {
    pub fn with<T>(self, anchor: Seq, channel: Channel, read: impl FnOnce(&str) -> T) -> T {
        read(self.texts.read().get(&(anchor, channel)).map_or("", String::as_str))
    }

    pub(super) fn add(self, delta: Delta) {
        self.texts.update_untracked(|texts| {
            let text = texts.entry((delta.anchor, delta.channel)).or_default();
            if delta.replace {
                text.clear();
            }
            text.push_str(&delta.text);
            if delta.channel == Channel::Output {
                text.drain(..text.ceil_char_boundary(text.len().saturating_sub(OUTPUT_BYTES)));
            }
        });
        if !std::mem::replace(&mut *self.frame_requested.write_value(), true) {
            request_animation_frame(move || {
                if !self.texts.is_disposed() {
                    self.frame_requested.set_value(false);
                    self.texts.notify();
                }
            });
        }
    }

    pub(super) fn keep_only_streaming(self, state: &SessionState) {
        self.texts.update_untracked(|texts| texts.retain(|(anchor, _), _| state.is_streaming(*anchor)));
    }

    pub fn keep_answer(self, request: Seq, drawn: Markdown) {
        self.answer.set_value(Some((request, drawn)));
    }

    /// Hands the drawn answer to the message that finishes it, so that a long one is not drawn twice.
    /// One that came too fast to be begun gets an empty drawing, and so is still spread over frames.
    pub(super) fn before(self, event: &Event, state: &SessionState) {
        if matches!(event.body, EventBody::AssistantMessage(_)) && event.seq > state.seq {
            let mut answer = self.answer.write_value();
            let begun = answer.take().filter(|(owner, _)| state.is_streaming(*owner));
            *answer = begun.map(|(_, drawn)| drawn).or_else(Markdown::new).map(|drawn| (event.seq, drawn));
        }
    }

    pub fn take_answer(self, message: Seq) -> Option<Markdown> {
        self.answer.write_value().take_if(|(owner, _)| *owner == message).map(|(_, drawn)| drawn)
    }
}
