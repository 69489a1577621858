//! Text that is still being written. Deltas pile up here, and readers wake once an animation frame.

use std::collections::BTreeMap;

use leptos::prelude::*;
use shared::{
    event::{Event, EventBody},
    ids::Seq,
    live::{Channel, Delta},
    state::SessionState,
};

/// How much of a running tool's output is kept.
const OUTPUT_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, Default)]
pub struct Live {
    texts: RwSignal<BTreeMap<(Seq, Channel), String>>,
    frame_requested: StoredValue<bool>,
    /// By the message that answered them.
    requests: StoredValue<BTreeMap<Seq, Seq>>,
}

impl Live {
    pub fn with<T>(self, anchor: Seq, channel: Channel, read: impl FnOnce(&str) -> T) -> T {
        read(self.texts.read().get(&(anchor, channel)).map_or("", String::as_str))
    }

    pub(super) fn add(self, delta: Delta) {
        self.texts.update_untracked(|texts| {
            let most = if delta.channel == Channel::Output { OUTPUT_BYTES } else { usize::MAX };
            delta.extend_tail(texts.entry((delta.anchor, delta.channel)).or_default(), most);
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

    /// Notes which request a message answers, while the state still says so.
    pub(super) fn before(self, event: &Event, state: &SessionState) {
        if let (EventBody::AssistantMessage(_), Some(request)) = (&event.body, open_request(state))
            && event.seq > state.seq
        {
            self.requests.write_value().insert(event.seq, request);
        }
    }

    /// The request behind a message that arrived while the page was open.
    pub fn request_of(self, message: Seq) -> Option<Seq> {
        self.requests.read_value().get(&message).copied()
    }
}

pub fn open_request(state: &SessionState) -> Option<Seq> {
    Some(state.turn.as_ref()?.request.as_ref()?.seq)
}
