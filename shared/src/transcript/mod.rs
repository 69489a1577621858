//! What a client draws of a log: a fold over whichever of its events are loaded.
//!
//! A row depends only on the events that its definition claimed under one key, so events may arrive
//! in any order and any paging gives the same rows. Rows that a rewind took back are left out.

mod rows;
#[cfg(test)]
mod tests;
pub mod tool;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

pub use self::rows::{ApprovalRow, CommandRow, Notice};
use crate::{
    event::{Event, EventBody},
    goal,
    ids::{InvocationId, Seq},
    message::{AssistantMessage, Part},
    rpc::session::View,
    timeline::Timeline,
};

#[derive(Debug, Clone, PartialEq)]
pub enum Row {
    User(Vec<Part>),
    Assistant(AssistantMessage),
    Tool(tool::ToolRow),
    Command(CommandRow),
    Approval(ApprovalRow),
    Notice(Notice),
    Goal(goal::rows::GoalRow),
}

/// Rows that start at the same event are drawn in this order.
fn definitions(without: &[View]) -> Vec<Definition> {
    let goal = (!without.contains(&View::Goal)).then_some(goal::rows::DEFINITION);
    let common = [rows::MESSAGES, rows::COMMANDS, rows::APPROVALS, rows::NOTICES, tool::DEFINITION];
    goal.into_iter().chain(common).collect()
}

/// One kind of row. It knows nothing of the others, and several may match one event.
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    /// A row made of one event.
    Single(fn(&Event) -> Option<Row>),
    /// A row made of the loaded events that share a key, oldest first.
    Joined { key: fn(&Event) -> Option<Key>, row: fn(&[Event]) -> Option<Row> },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Event(Seq),
    Invocation(InvocationId),
}

/// A row's place: at its first loaded event, then by its definition's rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Anchor {
    pub seq: Seq,
    rank: usize,
}

#[derive(Debug, PartialEq)]
pub struct Node {
    pub anchor: Anchor,
    /// How many events made it. A node with the same anchor and revision need not be drawn again.
    pub revision: usize,
    /// Its newest event. A rewind begins inside its own command, whose row must outlast it.
    pub last: Seq,
    pub row: Row,
}

#[derive(Default)]
pub struct Transcript {
    definitions: Vec<Definition>,
    joined: HashMap<(usize, Key), Vec<Event>>,
    nodes: BTreeMap<Anchor, Arc<Node>>,
    timeline: Timeline,
    /// Turn numbers, by their `turn/start`.
    turns: BTreeMap<Seq, u64>,
    has_conversation: bool,
}

impl Transcript {
    pub fn new(without: &[View]) -> Self {
        Self { definitions: definitions(without), ..Self::default() }
    }

    /// Forgets its events, to take those of another stretch of the same log.
    pub fn clear(&mut self) {
        self.joined.clear();
        self.nodes.clear();
        self.turns.clear();
    }

    /// Takes the rewinds of the whole log, whose events may not be loaded, and says whether any was new.
    pub fn learn_rewinds(&mut self, timeline: &Timeline) -> bool {
        let is_new = self.timeline != *timeline;
        if is_new {
            self.timeline.clone_from(timeline);
        }
        is_new
    }

    /// Takes a newer, an older or a repeated event, and says whether a row may have changed.
    pub fn apply(&mut self, event: &Event) -> bool {
        let mut changed = false;
        match event.body {
            EventBody::TurnStart { turn, .. } => changed = self.turns.insert(event.seq, turn).is_none(),
            EventBody::HistoryRewind { to } => {
                self.timeline.rewind(event.seq, to);
                changed = true;
            }
            _ => {}
        }
        for (rank, definition) in self.definitions.iter().enumerate() {
            let (seq, last, revision, row) = match *definition {
                Definition::Single(row) => (event.seq, event.seq, 1, row(event)),
                Definition::Joined { key, row } => {
                    let Some(key) = key(event) else { continue };
                    let events = self.joined.entry((rank, key)).or_default();
                    let Err(place) = events.binary_search_by_key(&event.seq, |known| known.seq) else {
                        continue;
                    };
                    if let Some(first) = events.first() {
                        changed |= self.nodes.remove(&Anchor { seq: first.seq, rank }).is_some();
                    }
                    events.insert(place, event.clone());
                    (events[0].seq, events[events.len() - 1].seq, events.len(), row(events))
                }
            };
            if let Some(row) = row {
                let anchor = Anchor { seq, rank };
                self.has_conversation |= !matches!(row, Row::Command(_));
                self.nodes.insert(anchor, Arc::new(Node { anchor, revision, last, row }));
                changed = true;
            }
        }
        changed
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = &Arc<Node>> {
        self.nodes.values().filter(|node| self.timeline.keeps(node.last))
    }

    /// The turn that an event belongs to or follows, once that turn's start is loaded.
    pub fn turn_at(&self, seq: Seq) -> Option<u64> {
        self.turns.range(..=seq).next_back().map(|(_, turn)| *turn)
    }

    /// The turn that a message set off. One that steered a running turn set off none.
    pub fn turn_opened_by(&self, message: Seq) -> Option<u64> {
        let (start, turn) = self.turns.range(..message).next_back()?;
        let mut between = self.nodes.range(Anchor { seq: *start, rank: 0 }..Anchor { seq: message, rank: 0 });
        let is_work = |row: &Row| matches!(row, Row::User(_) | Row::Assistant(_) | Row::Tool(_));
        (!between.any(|(_, node)| is_work(&node.row))).then_some(*turn)
    }

    /// The first turn after an event that is still in the conversation.
    pub fn turn_after(&self, seq: Seq) -> Option<u64> {
        self.turns.range(seq..).find(|(start, _)| self.timeline.keeps(**start)).map(|(_, turn)| *turn)
    }

    /// Whether it has had any row but generic command results, which alone leave a session on the hero.
    pub fn has_conversation(&self) -> bool {
        self.has_conversation
    }
}
