//! Up and Down in an empty composer go through what was sent in this session.

use leptos::prelude::*;
use shared::{compose, event::Event, ids::Seq};

use super::Draft;

#[derive(Clone, Copy, Default)]
pub struct Recall {
    /// The oldest first.
    sent: StoredValue<Vec<(Seq, String)>>,
    shown: StoredValue<Seq>,
}

impl Recall {
    pub fn note(self, events: &[Event]) {
        let mut sent = self.sent.write_value();
        for (seq, text) in events.iter().filter_map(|event| Some((event.seq, compose::typed(event)?))) {
            if let Err(place) = sent.binary_search_by_key(&seq, |(seq, _)| *seq) {
                sent.insert(place, (seq, text));
            }
        }
    }

    /// Whether the key was used. It never replaces words that the person typed or changed.
    pub fn take_key(self, key: &str, draft: Draft) -> bool {
        let (sent, text) = (self.sent.read_value(), draft.text().clone());
        let shown = sent.iter().position(|(seq, words)| *seq == self.shown.get_value() && *words == text);
        let next = match (key, shown) {
            ("ArrowUp", None) if text.is_empty() => sent.last(),
            ("ArrowUp", Some(shown)) => sent.get(shown.saturating_sub(1)),
            ("ArrowDown", Some(shown)) => sent.get(shown + 1),
            _ => return false,
        };
        let (seq, words) = next.cloned().unwrap_or_default();
        self.shown.set_value(seq);
        draft.set(words);
        true
    }
}
