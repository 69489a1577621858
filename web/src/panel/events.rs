//! A panel's own window on the log. It follows the session, and reaches back without adding rows to the transcript.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use shared::{
    event::Event,
    ids::Seq,
    rpc::{Method, session::GetHistory},
};

use crate::{
    reactive::{effect, memo},
    session::Session,
};

const PAGE: u64 = 200;

pub struct Logged {
    pub event: Event,
    /// With every field that the host sent.
    pub json: String,
}

#[derive(Serialize, Deserialize)]
struct GetRawHistory(GetHistory);

#[derive(Serialize, Deserialize)]
struct RawHistory {
    events: Vec<Value>,
}

impl Method for GetRawHistory {
    const NAME: &'static str = GetHistory::NAME;
    type Value = RawHistory;
}

#[derive(Clone, Copy)]
pub struct Events {
    session: Session,
    /// Oldest first, with no gap.
    pub loaded: RwSignal<Vec<Logged>>,
    busy: StoredValue<bool>,
}

impl Events {
    pub fn follow(session: Session) -> Self {
        let events = Self { session, loaded: RwSignal::default(), busy: StoredValue::default() };
        let newest = memo(move || session.state.read().seq);
        effect(move || {
            let (newest, held) = (newest.get(), events.loaded.read().last().map(|last| last.event.seq));
            if held < Some(newest) && !session.app.lost.get() {
                events.fetch(newest.next(), held.map_or(PAGE, |held| newest.0 - held.0));
            }
        });
        events
    }

    fn oldest(self) -> Option<Seq> {
        self.loaded.read().first().map(|first| first.event.seq)
    }

    pub fn has_older(self) -> bool {
        self.oldest() > Some(Seq(1))
    }

    pub fn load_older(self) {
        if let Some(oldest) = self.oldest() {
            self.fetch(oldest, PAGE);
        }
    }

    fn fetch(self, before: Seq, count: u64) {
        if std::mem::replace(&mut *self.busy.write_value(), true) {
            return;
        }
        let request =
            GetHistory { session_id: self.session.id(), before: Some(before), limit: count.try_into().ok() };
        self.session.request(GetRawHistory(request), move |page| {
            self.busy.try_set_value(false);
            let read = |event: Value| {
                Some(Logged { event: shared::json::from_value(&event).ok()?, json: event.to_string() })
            };
            let page: Vec<_> = page.into_iter().flat_map(|page| page.events).filter_map(read).collect();
            if let Some(first) = page.first().map(|first| first.event.seq) {
                self.loaded.try_update(|loaded| {
                    let place = loaded.partition_point(|known| known.event.seq < first);
                    loaded.splice(place..place, page);
                });
            }
        });
    }
}
