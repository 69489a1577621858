//! Writing paragraphs. Whatever text comes through here can no longer drive the terminal.

use std::mem;

use ratatui::{style::Style, text::Span};
use shared::{clamp::clamp, terminal::inert};

use super::{
    DIM,
    paragraph::{Body, Margin, Paragraph},
};

/// A longer line goes on in a new paragraph, so that wrapping one is always quick.
const PARAGRAPH_BYTES: usize = 8 * 1024;
const CLAMPED_LINE_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Sheet {
    paragraphs: Vec<Paragraph>,
    marker: Option<Margin>,
    margin: Margin,
    /// The paragraph that is being written, and its size.
    spans: Vec<Span<'static>>,
    bytes: usize,
}

impl Sheet {
    pub fn finish(mut self) -> Vec<Paragraph> {
        self.close();
        self.paragraphs
    }

    /// Adds to the open paragraph.
    pub fn write(&mut self, text: &str, style: Style) -> &mut Self {
        for (index, mut line) in text.split('\n').enumerate() {
            if index > 0 {
                self.new_line();
            }
            while !line.is_empty() {
                if self.bytes >= PARAGRAPH_BYTES {
                    self.new_line();
                }
                let (piece, rest) = line.split_at(line.floor_char_boundary(PARAGRAPH_BYTES));
                self.spans.push(safe(piece, style));
                (self.bytes, line) = (self.bytes + piece.len(), rest);
            }
        }
        self
    }

    /// Ends the open paragraph, even an empty one.
    pub fn new_line(&mut self) {
        let spans = self.take_spans();
        self.add(Body::Text(spans));
    }

    /// Ends the open paragraph, which is to take a single row.
    pub fn one_row(&mut self) {
        let spans = self.take_spans();
        self.add(Body::Row(spans));
    }

    pub fn close(&mut self) {
        if !self.spans.is_empty() {
            self.new_line();
        }
    }

    pub fn text(&mut self, text: &str, style: Style) {
        self.write(text.trim_end_matches('\n'), style).new_line();
    }

    /// The first `lines` of it, or with `None` all.
    pub fn clamped(&mut self, text: &str, style: Style, lines: Option<usize>) {
        match lines.and_then(|lines| clamp(text, lines, lines * CLAMPED_LINE_BYTES)) {
            Some(start) => {
                self.text(start, style);
                self.more(text[start.len()..].trim_matches('\n').lines().count());
            }
            None if text.trim().is_empty() => {}
            None => self.text(text.trim_end(), style),
        }
    }

    pub fn more(&mut self, lines: usize) {
        self.text(&format!("… {lines} more line{} (Ctrl+O)", if lines == 1 { "" } else { "s" }), DIM);
    }

    pub fn add(&mut self, body: Body) {
        self.paragraphs.push(Paragraph { marker: self.marker.take(), margin: self.margin.clone(), body });
    }

    /// What `write` adds is indented, with `marker` before its first row.
    pub fn marked(&mut self, marker: &str, style: Style, write: impl FnOnce(&mut Self)) {
        let marker = Span::styled(format!("{marker} "), style);
        self.nested(Span::raw(" ".repeat(marker.width())), marker, write);
    }

    /// What `write` adds has a bar down its side.
    pub fn barred(&mut self, style: Style, write: impl FnOnce(&mut Self)) {
        self.nested(Span::styled("│ ", style), Span::styled("│ ", style), write);
    }

    fn nested(&mut self, margin: Span<'static>, marker: Span<'static>, write: impl FnOnce(&mut Self)) {
        self.close();
        let widened = |outer: &Margin, span| outer.iter().cloned().chain([span]).collect();
        self.marker = Some(widened(self.marker.as_ref().unwrap_or(&self.margin), marker));
        let inner = widened(&self.margin, margin);
        let outer = mem::replace(&mut self.margin, inner);
        write(self);
        if self.marker.is_some() || !self.spans.is_empty() {
            self.new_line();
        }
        self.margin = outer;
    }

    fn take_spans(&mut self) -> Vec<Span<'static>> {
        self.bytes = 0;
        mem::take(&mut self.spans)
    }
}

fn safe(text: &str, style: Style) -> Span<'static> {
    Span::styled(inert(text).replace('\t', "    "), style)
}
