//! The paragraphs of the rows near the view, kept from frame to frame.

use std::{
    collections::HashMap,
    mem,
    sync::Arc,
    thread::{self, JoinHandle},
};

use shared::{
    ids::Seq,
    message::Part,
    transcript::{Anchor, Node, Row},
};

use super::{DIM, paragraph::Paragraph, rows, sheet::Sheet};

const KEPT_ROWS: usize = 256;
/// A longer message is laid out on a thread of its own, so that typing goes on.
const QUICK_BYTES: usize = 128 * 1024;

pub(super) type Paragraphs = Arc<Vec<Paragraph>>;

#[derive(Default)]
pub(super) struct Written {
    /// With the node's revision.
    rows: HashMap<Anchor, (usize, Paragraphs)>,
    slow: HashMap<Anchor, JoinHandle<Vec<Paragraph>>>,
    /// The latest answer as it was streamed, which is shown while its message is laid out.
    pub stand_in: Option<(Seq, Paragraphs)>,
    expanded: bool,
}

impl Written {
    pub fn is_unfinished(&self) -> bool {
        !self.slow.is_empty()
    }

    /// `near` are the rows to keep, the most wanted first.
    pub fn begin_frame<'a>(&mut self, expanded: bool, near: impl Iterator<Item = &'a Arc<Node>>) {
        if mem::replace(&mut self.expanded, expanded) != expanded {
            self.slow.clear();
            discard(mem::take(&mut self.rows));
        } else if self.rows.len() > 2 * KEPT_ROWS {
            let kept = near.take(KEPT_ROWS).filter_map(|node| self.rows.remove_entry(&node.anchor)).collect();
            discard(mem::replace(&mut self.rows, kept));
        }
        for (anchor, thread) in self.slow.extract_if(|_, thread| thread.is_finished()) {
            if let (Some((_, shown)), Ok(paragraphs)) = (self.rows.get_mut(&anchor), thread.join()) {
                discard(mem::replace(shown, paragraphs.into()));
            }
        }
    }

    /// `output` is what a running tool has printed last.
    pub fn of(&mut self, node: &Arc<Node>, output: Option<&str>) -> Paragraphs {
        let paragraphs = match self.rows.get(&node.anchor) {
            Some((revision, known)) if *revision == node.revision && output.is_none() => {
                return known.clone();
            }
            _ if message_bytes(&node.row) > QUICK_BYTES => self.begin_slow(node),
            _ => rows::row(&node.row, output, self.expanded).into(),
        };
        self.rows.insert(node.anchor, (node.revision, paragraphs.clone()));
        paragraphs
    }

    fn begin_slow(&mut self, node: &Arc<Node>) -> Paragraphs {
        let (large, expanded) = (node.clone(), self.expanded);
        self.slow.insert(node.anchor, thread::spawn(move || rows::row(&large.row, None, expanded)));
        let streamed = self.stand_in.take_if(|(seq, shown)| *seq == node.anchor.seq && !shown.is_empty());
        streamed.map(|(_, shown)| shown).unwrap_or_else(|| {
            let mut sheet = Sheet::default();
            sheet.text("\nLaying out a long message…", DIM);
            sheet.finish().into()
        })
    }
}

fn message_bytes(row: &Row) -> usize {
    match row {
        Row::Assistant(message) => message.text.len() + message.reasoning.len(),
        Row::User(content) => content.iter().filter_map(Part::as_text).map(str::len).sum(),
        _ => 0,
    }
}

/// Freeing a million paragraphs takes longer than a frame.
fn discard(paragraphs: impl Send + 'static) {
    thread::spawn(|| drop(paragraphs));
}
