//! Live updates. A subscriber is only woken, and then fetches what it lacks: live text and the latest
//! commit from here, older events from the store. So a slow one costs no memory.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use shared::{
    event::Event,
    ids::{Seq, SessionId},
    live::{Channel, Delta, HostFrame},
    rpc::RpcError,
    state::SessionState,
};
use tokio::{
    sync::{broadcast, mpsc, watch},
    time::timeout,
};

use crate::Host;

/// Deltas that arrive within this time of each other travel together.
const DELTA_INTERVAL: Duration = Duration::from_millis(12);
/// With many streams to many clients the interval grows, so that the host sends at most one delta in this time.
const TIME_PER_DELTA: Duration = Duration::from_micros(500);
/// Another process cannot wake a subscriber, so it also looks by itself.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const OUTPUT_TAIL_BYTES: usize = 16 * 1024;

pub struct Feeds {
    by_session: Mutex<HashMap<SessionId, Weak<watch::Sender<Live>>>>,
    /// Changes to the session list, which every client gets.
    summaries: broadcast::Sender<HostFrame>,
    /// Each subscriber that is between two deltas holds a copy.
    streaming: Arc<()>,
}

#[derive(Clone)]
pub struct Feed(Arc<watch::Sender<Live>>);

#[derive(Default)]
struct Live {
    committed: Seq,
    /// The events of that commit, if anybody was subscribed.
    latest: Vec<Event>,
    texts: BTreeMap<(Seq, Channel), LiveText>,
    /// Why the session's work stopped, until the log can say so.
    failure: Option<RpcError>,
}

#[derive(Default)]
struct LiveText {
    /// The bytes that were cut from its front.
    dropped: usize,
    text: String,
}

impl Default for Feeds {
    fn default() -> Self {
        Self {
            by_session: Mutex::default(),
            summaries: broadcast::Sender::new(1024),
            streaming: Arc::default(),
        }
    }
}

impl Feeds {
    pub(super) fn of(&self, id: &SessionId) -> Feed {
        let mut feeds = self.by_session.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(feed) = feeds.get(id).and_then(Weak::upgrade) {
            return Feed(feed);
        }
        if feeds.len() == feeds.capacity() {
            feeds.retain(|_, feed| feed.strong_count() > 0);
        }
        let feed = Arc::new(watch::Sender::default());
        feeds.insert(id.clone(), Arc::downgrade(&feed));
        Feed(feed)
    }

    pub(crate) fn announce(&self, change: HostFrame) {
        let _ = self.summaries.send(change);
    }

    pub fn summaries(&self) -> broadcast::Receiver<HostFrame> {
        self.summaries.subscribe()
    }
}

impl Feed {
    pub(super) fn has_subscribers(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub(super) fn committed(&self, state: &SessionState, events: Vec<Event>) {
        self.0.send_modify(|live| {
            (live.committed, live.latest, live.failure) = (state.seq, events, None);
            live.texts.retain(|(anchor, _), _| state.is_streaming(*anchor));
        });
    }

    pub(super) fn failure(&self) -> Option<RpcError> {
        self.0.borrow().failure.clone()
    }

    pub(super) fn set_failure(&self, failure: Option<RpcError>) {
        self.0.send_modify(|live| live.failure = failure);
    }

    pub fn write(&self, anchor: Seq, channel: Channel, text: &str) {
        self.0.send_modify(|live| {
            let live = live.texts.entry((anchor, channel)).or_default();
            live.text.push_str(text);
            if channel == Channel::Output && live.text.len() > 2 * OUTPUT_TAIL_BYTES {
                let cut = live.text.ceil_char_boundary(live.text.len() - OUTPUT_TAIL_BYTES);
                live.text.drain(..cut);
                live.dropped += cut;
            }
        });
    }

    /// What is held of one live text, from byte `start` on.
    pub fn read(&self, anchor: Seq, channel: Channel, start: usize) -> String {
        let live = self.0.borrow();
        live.texts.get(&(anchor, channel)).and_then(|live| live.text.get(start..)).unwrap_or_default().into()
    }
}

impl Live {
    fn commit_after(&self, seen: Seq) -> Option<Vec<Event>> {
        (self.latest.first()?.seq == seen.next()).then(|| self.latest.clone())
    }

    /// What a subscriber lacks, given how many bytes of each text it was `sent`.
    fn deltas(&self, session: &SessionId, sent: &mut BTreeMap<(Seq, Channel), usize>) -> Vec<Delta> {
        sent.retain(|key, _| self.texts.contains_key(key));
        let unsent = self.texts.iter().filter_map(|(&(anchor, channel), live)| {
            let had = sent.insert((anchor, channel), live.dropped + live.text.len());
            let start = had.and_then(|had| had.checked_sub(live.dropped));
            let text = live.text.get(start.unwrap_or(0)..).filter(|text| !text.is_empty())?;
            Some(Delta {
                session_id: session.clone(),
                anchor,
                channel,
                replace: start.is_none(),
                text: text.into(),
            })
        });
        unsent.collect()
    }
}

impl Host {
    /// Sends every event after `seen`, live text, and any failure that stops the work, until `frames` closes.
    pub(crate) async fn follow(
        &self,
        id: &SessionId,
        mut seen: Seq,
        frames: &mpsc::Sender<HostFrame>,
    ) -> Result<(), RpcError> {
        let session = self.store.record(id).await?.key;
        let feed = self.feeds.of(id);
        let mut changes = feed.0.subscribe();
        let mut sent = BTreeMap::new();
        let (mut polling, mut told) = (true, None);
        while !frames.is_closed() {
            // Taken before the events are read, so that every delta's anchor is sent ahead of it.
            let (committed, deltas, failure) = {
                let live = changes.borrow_and_update();
                (live.committed, live.deltas(id, &mut sent), live.failure.clone())
            };
            while polling || seen < committed {
                let latest = changes.borrow().commit_after(seen);
                let events = match latest {
                    Some(events) => events,
                    None => self.store.events_after(session, seen).await?,
                };
                let Some(last) = events.last() else { break };
                seen = last.seq;
                let _ = frames.send(HostFrame::Events { session_id: id.clone(), events }).await;
            }
            if let Some(failure) = failure.clone().filter(|_| failure != told) {
                let _ = frames.send(HostFrame::Refused(failure)).await;
            }
            told = failure;
            if deltas.is_empty() {
                polling = timeout(POLL_INTERVAL, changes.changed()).await.is_err();
                continue;
            }
            for delta in deltas {
                let _ = frames.send(HostFrame::Delta(delta)).await;
            }
            let streaming = self.feeds.streaming.clone();
            let interval = DELTA_INTERVAL.max(TIME_PER_DELTA * Arc::strong_count(&streaming) as u32);
            let _ = timeout(interval, changes.wait_for(|live| live.committed > seen)).await.is_ok();
            polling = false;
        }
        Ok(())
    }
}
