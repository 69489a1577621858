//! A session's turns, checkpoints and rewinds: a fold of its log.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use shared::{
    checkpoint::{CheckpointEnd, CheckpointFile, CheckpointStart, RewindEnd, RewindStart},
    event::{Event, EventBody},
    ids::Seq,
    units::UnixMillis,
};

use crate::{
    Host,
    store::{SessionKey, StoreError},
};

#[derive(Default)]
pub(crate) struct Ledger {
    /// Each turn's `turn/start`.
    pub(super) turns: BTreeMap<u64, Seq>,
    pub(super) open: Option<Unended>,
    pub(super) closed: BTreeMap<u64, CheckpointEnd>,
    /// The rewinds that stand, the latest last.
    pub(super) rewinds: Vec<Rewind>,
    /// Runs of turns for which no checkpoint could be made, and why.
    gaps: Vec<(RangeInclusive<u64>, String)>,
}

pub(super) struct Unended {
    pub start: CheckpointStart,
    pub time: UnixMillis,
    pub files: Vec<CheckpointFile>,
}

pub(super) struct Rewind {
    pub seq: Seq,
    pub start: RewindStart,
    /// Empty if it was cut short.
    pub end: RewindEnd,
}

impl Ledger {
    pub async fn read(host: &Host, session: SessionKey, after: Seq) -> Result<Self, StoreError> {
        let mut ledger = Self::default();
        host.store.landmarks(session, after).await?.into_iter().for_each(|event| ledger.apply(event));
        Ok(ledger)
    }

    /// The turn must exist.
    pub fn start_of(&self, turn: u64) -> Seq {
        self.turns[&turn]
    }

    /// The checkpoints of these turns, oldest first, but for those that a rewind took back.
    pub(super) fn standing(&self, turns: RangeInclusive<u64>) -> Vec<CheckpointEnd> {
        let undone: BTreeSet<_> = self.rewinds.iter().flat_map(|rewind| &rewind.end.undone).collect();
        self.closed
            .range(turns)
            .filter(|(turn, _)| !undone.contains(turn))
            .map(|(_, it)| it.clone())
            .collect()
    }

    /// Why some of these turns have no checkpoint.
    pub(super) fn gap(&self, turns: &RangeInclusive<u64>) -> Option<String> {
        let mut gaps = self.gaps.iter();
        gaps.find(|(gap, _)| gap.start() <= turns.end() && turns.start() <= gap.end())
            .map(|(_, why)| why.clone())
    }

    fn apply(&mut self, event: Event) {
        match event.body {
            EventBody::TurnStart { turn, .. } => {
                self.turns.insert(turn, event.seq);
            }
            EventBody::CheckpointStart(start) => {
                if let Some((gap, _)) = self.gaps.last_mut().filter(|(gap, _)| *gap.end() == u64::MAX) {
                    *gap = *gap.start()..=start.turn - 1;
                }
                self.open = Some(Unended { start, time: event.time, files: Vec::new() });
            }
            EventBody::CheckpointFile(file) => {
                if let Some(open) = &mut self.open {
                    open.files.push(file);
                }
            }
            EventBody::CheckpointEnd(end) => {
                self.open = None;
                self.closed.insert(end.turn, end);
            }
            EventBody::CheckpointUnavailable { turn, reason } => {
                self.open = None;
                self.gaps.push((turn..=u64::MAX, reason));
            }
            EventBody::SessionFork { .. } => self.open = None,
            EventBody::RewindStart(start) => {
                self.rewinds.push(Rewind { seq: event.seq, start, end: RewindEnd::default() });
            }
            EventBody::RewindEnd(end) => {
                if let Some(rewind) = self.rewinds.last_mut() {
                    rewind.end = end;
                }
            }
            EventBody::RewindUndo {} => drop(self.rewinds.pop()),
            _ => {}
        }
    }
}
