//! The answer that is being written. A new piece costs the same however long the answer is.

use std::sync::Arc;

use shared::{
    ids::Seq,
    live::{Channel, Delta},
    markdown::{Kind, Node, Stream, Tail},
};

use super::{DIM, paragraph::Paragraph, sheet::Sheet};

/// A stream parses its open blocks again with each piece, so it is left for a new one at this size.
const OPEN_BYTES: usize = 32 * 1024;
/// The rest of a flood waits for later frames.
const FRAME_BYTES: usize = 128 * 1024;
const THOUGHT_BYTES: usize = 240;

#[derive(Default)]
pub(in super::super) struct LiveAnswer {
    pub anchor: Seq,
    /// The end of the reasoning.
    thought: String,
    /// Text that has not been laid out yet.
    unread: String,
    stream: Stream,
    paragraphs: Arc<Vec<Paragraph>>,
    /// Where each block of `stream` starts in `paragraphs`.
    starts: Vec<usize>,
    /// The stream takes up a block that the last one left open.
    continues: bool,
}

impl LiveAnswer {
    pub fn take(&mut self, delta: &Delta) {
        if delta.anchor != self.anchor || (delta.replace && delta.channel == Channel::Text) {
            *self = Self { anchor: delta.anchor, ..Self::default() };
        }
        match delta.channel {
            Channel::Reasoning => delta.extend_tail(&mut self.thought, THOUGHT_BYTES),
            _ => self.unread += &delta.text,
        }
    }

    pub fn paragraphs(&mut self) -> Arc<Vec<Paragraph>> {
        let unread: String = self.unread.drain(..self.unread.floor_char_boundary(FRAME_BYTES)).collect();
        let (lines, rest) = unread.split_at(unread.rfind('\n').map_or(unread.len(), |end| end + 1));
        self.read(lines);
        self.read(rest);
        if self.paragraphs.is_empty() && !self.thought.trim().is_empty() {
            let mut sheet = Sheet::default();
            sheet.new_line();
            let words = self.thought.split_whitespace().collect::<Vec<_>>().join(" ");
            sheet.marked("∴", DIM, |sheet| sheet.text(&words, DIM.italic()));
            return sheet.finish().into();
        }
        self.paragraphs.clone()
    }

    fn read(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let Tail { from, blocks } = self.stream.push(text);
        let paragraphs = Arc::make_mut(&mut self.paragraphs);
        paragraphs.truncate(self.starts.get(from).copied().unwrap_or(paragraphs.len()));
        self.starts.truncate(from);
        for block in &blocks {
            let mut sheet = Sheet::default();
            if !(self.continues && self.starts.is_empty()) {
                sheet.new_line();
            }
            sheet.markdown(std::slice::from_ref(block));
            self.starts.push(paragraphs.len());
            paragraphs.extend(sheet.finish());
        }
        let open = self.stream.open_bytes();
        if open > OPEN_BYTES && (text.ends_with('\n') || open > 2 * OPEN_BYTES) {
            let in_code = matches!(blocks.last(), Some(Node::Element(Kind::CodeBlock { .. }, _)));
            let is_closed = self.stream.text().trim_end().ends_with("```");
            (self.stream, self.starts, self.continues) = (Stream::default(), Vec::new(), true);
            if in_code && !is_closed {
                self.stream.push("```\n");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use shared::markdown::parse;

    use super::{super::wrap, *};

    #[test]
    fn a_long_answer_in_pieces_looks_as_it_will_when_whole() {
        let code: String = (0..9000).map(|line| format!("# line {line}\n")).collect();
        let text = format!("Some **words**.\n\n- a\n- b\n\n```\n{code}```\n\nThe end.");
        let mut live = LiveAnswer::default();
        for piece in text.as_bytes().chunks(997) {
            let text = String::from_utf8(piece.into()).unwrap();
            live.take(&Delta {
                session_id: "s".into(),
                anchor: Seq(1),
                channel: Channel::Text,
                replace: false,
                text,
            });
            live.paragraphs();
            assert!(live.stream.open_bytes() < 2 * OPEN_BYTES);
        }
        let mut whole = Sheet::default();
        whole.new_line();
        whole.markdown(&parse(&text));
        assert!(wrap(&live.paragraphs(), 40) == wrap(&whole.finish(), 40));
    }
}
