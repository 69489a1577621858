//! Which part of the transcript is on screen. A place is named by its row and paragraph, so the view
//! holds still when older pages load, text streams in below or the width changes.

use std::{mem, sync::Arc};

use ratatui::text::Line;
use shared::{
    ids::{Seq, SessionId},
    message::ToolCall,
    transcript::{Anchor, Node, Row, Transcript},
};

use super::written::{Paragraphs, Written};
use crate::cli::tui::session::Session;

/// Older events are fetched once the view is within this many rows of the oldest that is loaded.
const NEAR_TOP: usize = 20;

#[derive(Default)]
pub(in super::super) struct Scroll {
    nodes: Vec<Arc<Node>>,
    written: Written,
    /// The top of the view. `None`: it follows the end.
    held: Option<(Item, Place)>,
    /// How far the person has scrolled since the last frame.
    wanted: isize,
    height: usize,
    top_item: usize,
    /// The first place below the view.
    below: Place,
}

/// The card of a call that started a session.
pub(in super::super) struct ChildCard<'a> {
    pub call: &'a ToolCall,
    pub session: &'a SessionId,
    pub is_below_view: bool,
}

#[derive(Clone, Copy)]
enum Item {
    /// The first row from this event on. The anchor tells apart rows of one event.
    Row(Seq, Option<Anchor>),
    Answer,
    Asked,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    item: usize,
    paragraph: usize,
    row: usize,
}

/// The loaded rows, then the live answer, then the open request.
struct Document<'a> {
    session: &'a mut Session,
    tail: [Paragraphs; 2],
    width: usize,
}

impl Scroll {
    pub fn list(&mut self, transcript: &Transcript) {
        self.nodes = transcript.nodes().cloned().collect();
    }

    pub fn by_rows(&mut self, rows: isize) {
        self.wanted += rows;
    }

    pub fn by_pages(&mut self, pages: isize) {
        self.wanted += pages * self.height.saturating_sub(2).max(1).cast_signed();
    }

    pub fn follow(&mut self) {
        (self.held, self.wanted) = (None, 0);
    }

    pub fn is_following(&self) -> bool {
        self.held.is_none()
    }

    pub fn is_near_top(&self) -> bool {
        self.top_item < NEAR_TOP
    }

    /// Of the loaded rows, oldest first.
    pub fn children(&self) -> impl Iterator<Item = ChildCard<'_>> {
        self.nodes.iter().enumerate().filter_map(|(item, node)| {
            let Row::Tool(tool) = &node.row else { return None };
            // A row begins with an empty paragraph.
            let is_below_view = Place { item, paragraph: 1, row: 0 } >= self.below;
            Some(ChildCard { call: &tool.call, session: tool.child.as_ref()?, is_below_view })
        })
    }

    /// Whether a later frame will have more to show.
    pub fn is_unfinished(&self) -> bool {
        self.written.is_unfinished()
    }

    pub fn answer_landed(&mut self, message: Seq, streamed: Paragraphs) {
        self.written.stand_in = Some((message, streamed));
        if let Some((item @ Item::Answer, _)) = &mut self.held {
            *item = Item::Row(message, None);
        }
    }

    pub(super) fn visible(
        session: &mut Session,
        asked: Paragraphs,
        expanded: bool,
        width: usize,
        height: usize,
    ) -> Vec<Line<'static>> {
        let scroll = &mut session.scroll;
        let near = scroll.nodes.iter().skip(scroll.top_item.saturating_sub(NEAR_TOP));
        scroll.written.begin_frame(expanded, scroll.nodes.last().into_iter().chain(near));
        let (held, wanted) = (scroll.held_place(), mem::take(&mut scroll.wanted));
        let end = Place { item: scroll.nodes.len() + 2, ..Place::default() };
        let mut document = Document { tail: [session.answer.paragraphs(), asked], session, width };
        let bottom = document.back(end, height);
        let start = held.map_or(bottom, |place| document.within_item(place)).min(bottom);
        let top = match wanted {
            ..0 => document.back(start, wanted.unsigned_abs()),
            _ => document.forward(start, wanted.unsigned_abs(), drop).min(bottom),
        };
        let mut lines = Vec::with_capacity(height);
        let below = document.forward(top, height, |line| lines.push(line));
        let scroll = &mut session.scroll;
        (scroll.height, scroll.top_item, scroll.below) = (height, top.item, below);
        scroll.held = (top < bottom).then(|| (scroll.item_at(top.item), top));
        lines
    }

    fn item_at(&self, index: usize) -> Item {
        match self.nodes.get(index) {
            Some(node) => Item::Row(node.anchor.seq, Some(node.anchor)),
            None if index == self.nodes.len() => Item::Answer,
            None => Item::Asked,
        }
    }

    fn held_place(&self) -> Option<Place> {
        let (item, place) = self.held?;
        let item = match item {
            Item::Row(seq, anchor) => {
                self.nodes.partition_point(|node| (node.anchor.seq, Some(node.anchor)) < (seq, anchor))
            }
            Item::Answer => self.nodes.len(),
            Item::Asked => self.nodes.len() + 1,
        };
        Some(Place { item, ..place })
    }
}

impl Document<'_> {
    /// `None` past the end.
    fn item(&mut self, index: usize) -> Option<Paragraphs> {
        let Session { scroll, outputs, .. } = &mut *self.session;
        let Some(node) = scroll.nodes.get(index) else {
            return self.tail.get(index - scroll.nodes.len()).cloned();
        };
        Some(scroll.written.of(node, outputs.get(&node.anchor.seq).map(String::as_str)))
    }

    /// The item may have shrunk, or the screen grown wider.
    fn within_item(&mut self, place: Place) -> Place {
        let paragraphs = self.item(place.item).unwrap_or_default();
        match paragraphs.get(place.paragraph) {
            Some(paragraph) => Place { row: place.row.min(paragraph.wrap(self.width).len() - 1), ..place },
            None => Place { item: place.item, ..Place::default() },
        }
    }

    fn back(&mut self, mut place: Place, mut rows: usize) -> Place {
        let mut paragraphs = self.item(place.item).unwrap_or_default();
        while rows > place.row {
            rows -= place.row;
            while place.paragraph == 0 {
                let Some(item) = place.item.checked_sub(1) else { return Place::default() };
                paragraphs = self.item(item).unwrap_or_default();
                place = Place { item, paragraph: paragraphs.len(), row: 0 };
            }
            place.paragraph -= 1;
            place.row = paragraphs[place.paragraph].wrap(self.width).len();
        }
        Place { row: place.row - rows, ..place }
    }

    fn forward(&mut self, mut place: Place, mut rows: usize, mut passed: impl FnMut(Line<'static>)) -> Place {
        while let Some(paragraphs) = self.item(place.item) {
            for paragraph in paragraphs.iter().skip(place.paragraph) {
                for line in paragraph.wrap(self.width).into_iter().skip(place.row) {
                    let Some(left) = rows.checked_sub(1) else { return place };
                    passed(line);
                    (rows, place.row) = (left, place.row + 1);
                }
                (place.paragraph, place.row) = (place.paragraph + 1, 0);
            }
            place = Place { item: place.item + 1, ..Place::default() };
        }
        place
    }
}
