//! The stretch of the log that the transcript holds. It grows a page at a time, or starts over somewhere far away.

use std::ops::Range;

use leptos::prelude::*;
use shared::{
    event::Event,
    ids::Seq,
    rpc::session::{GetHistory, History},
};

use super::Session;

const PAGE: u32 = 200;
/// Events to load before one that is sought, so that its row is whole and has some context.
const CONTEXT: u32 = 40;

#[derive(Clone, Copy, Default)]
pub struct Window {
    /// The oldest loaded event, while there are older ones.
    pub older: RwSignal<Option<Seq>>,
    /// The newest loaded event, while there are newer ones. Until they are loaded, live events add no rows.
    pub newer: RwSignal<Option<Seq>>,
    /// Rewound stretches between the two that were not loaded, as they have no rows.
    skipped: StoredValue<Vec<Range<Seq>>>,
    loading: StoredValue<bool>,
}

impl Window {
    pub fn reaches_end(self) -> bool {
        self.newer.read().is_none()
    }

    /// What lies between the window and a page that does not adjoin it.
    fn distance_to(self, first: Seq, last: Seq) -> Option<Range<Seq>> {
        let above = self.older.get_untracked().map(|oldest| last.next()..oldest);
        let below = self.newer.get_untracked().map(|newest| newest.next()..first);
        above.into_iter().chain(below).find(|between| !between.is_empty())
    }
}

impl Session {
    /// `before_adding` runs while the rows are still as they were.
    pub fn load_older(self, before_adding: impl FnOnce() + 'static) {
        if let Some(oldest) = self.window.older.get_untracked() {
            let gap = self.gap_to_skip(oldest);
            let before = gap.map_or(oldest, |gap| oldest.min(Seq(gap.start.0 + u64::from(CONTEXT))));
            self.load_page(Some(before), PAGE, Box::new(before_adding));
        }
    }

    /// The next page, or the last one for a reader who wants to follow.
    pub fn load_newer(self) {
        if let Some(newest) = self.window.newer.get_untracked() {
            let start =
                self.gap_to_skip(newest).map_or(newest.next().0, |gap| gap.end.0 - u64::from(CONTEXT));
            let end = Seq(start + u64::from(PAGE));
            self.load_page((!self.following.get_untracked()).then_some(end), PAGE, Box::new(|| ()));
        }
    }

    /// Both ends of a gap are loaded all the same, as a command's row can reach into it from either side.
    fn gap_to_skip(self, edge: Seq) -> Option<Range<Seq>> {
        self.state
            .read_untracked()
            .timeline
            .gap_at(edge)
            .filter(|gap| edge.0 + u64::from(CONTEXT) < gap.end.0)
    }

    /// Whether an event's row is loaded. If not, that is begun, and an effect that asks runs again once it is.
    pub fn reach(self, at: Seq) -> bool {
        let at = at.min(self.cursor.get_value());
        let (older, newer) = (self.window.older.get(), self.window.newer.get());
        let is_loaded = older.is_none_or(|oldest| oldest.0 + u64::from(CONTEXT) <= at.0)
            && newer.is_none_or(|newest| at <= newest);
        if !is_loaded {
            self.load_page(Some(Seq(at.0 + u64::from(PAGE))), CONTEXT + PAGE, Box::new(|| ()));
        }
        is_loaded
    }

    fn load_page(self, before: Option<Seq>, limit: u32, before_adding: Box<dyn FnOnce()>) {
        if std::mem::replace(&mut *self.window.loading.write_value(), true) {
            return;
        }
        self.request(GetHistory { session_id: self.id(), before, limit: Some(limit) }, move |page| {
            self.window.loading.set_value(false);
            if let Some(page) = page {
                before_adding();
                self.add_page(&page, false);
            }
        });
    }

    pub(super) fn add_page(self, History { events, has_more }: &History, is_first: bool) {
        let (Some(first), Some(last)) = (events.first(), events.last()) else { return };
        let (window, cursor) = (self.window, self.cursor.get_value());
        let distance = window.distance_to(first.seq, last.seq);
        let has_rows = |between| !self.state.read_untracked().timeline.drops_all(between);
        let starts_over = is_first || distance.as_ref().is_some_and(has_rows);
        if starts_over {
            self.forget_rows();
        } else {
            window.skipped.write_value().extend(distance);
        }
        if starts_over || window.older.get_untracked().is_some_and(|oldest| first.seq < oldest) {
            window.older.set(has_more.then_some(first.seq));
        }
        if starts_over || window.newer.get_untracked().is_some_and(|newest| last.seq > newest) {
            window.newer.set((last.seq < cursor).then_some(last.seq));
        }
        self.recall.note(events);
        // Those after the cursor are on their way over the socket.
        self.add_rows(&events[..events.partition_point(|event| event.seq <= cursor)]);
    }

    pub(super) fn add_live(self, events: &[Event]) {
        let is_back = |skipped| !self.state.read_untracked().timeline.drops_all(skipped);
        if self.window.skipped.read_value().iter().any(is_back) {
            self.forget_rows();
            self.window.older.set(events.first().map(|first| first.seq));
            self.window.newer.set(None);
            self.following.set(true);
        }
        self.recall.note(events);
        self.add_rows(if self.window.newer.read_untracked().is_none() { events } else { &[] });
    }

    fn forget_rows(self) {
        self.transcript.write().clear();
        self.window.skipped.write_value().clear();
    }

    fn add_rows(self, events: &[Event]) {
        let state = self.state.read_untracked();
        self.transcript.maybe_update(|transcript| {
            let was_rewound = transcript.learn_rewinds(&state.timeline);
            events.iter().fold(was_rewound, |changed, event| transcript.apply(event) | changed)
        });
    }
}
