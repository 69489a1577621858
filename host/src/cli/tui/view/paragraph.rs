//! One line of text before it is wrapped, and its wrapping.

use std::sync::Arc;

use ratatui::{
    buffer::CellWidth,
    style::Style,
    text::{Line, Span, StyledGrapheme},
};

use super::{DIM, table::TableRow};

/// However deep the margin, this much is left for text.
const NARROWEST: usize = 8;

pub(super) type Margin = Arc<[Span<'static>]>;

#[derive(Clone)]
pub(in super::super) struct Paragraph {
    /// In place of `margin` on the first row, as a list's bullet is.
    pub(super) marker: Option<Margin>,
    pub(super) margin: Margin,
    pub(super) body: Body,
}

#[derive(Clone)]
pub(super) enum Body {
    Text(Vec<Span<'static>>),
    /// Cut at the edge instead of wrapped.
    Row(Vec<Span<'static>>),
    /// A line across, with a label or none.
    Rule(String),
    Table(TableRow),
}

impl Paragraph {
    /// At least one row.
    pub(super) fn wrap(&self, width: usize) -> Vec<Line<'static>> {
        let room = width.saturating_sub(width_of(&self.margin)).max(NARROWEST);
        let rows = match &self.body {
            Body::Text(spans) => wrap(spans, room),
            Body::Row(spans) => vec![cut(spans.clone().into(), room).spans],
            Body::Rule(label) => {
                let start =
                    Span::styled(if label.is_empty() { String::new() } else { format!("── {label} ") }, DIM);
                let rest = Span::styled("─".repeat(room.saturating_sub(start.width())), DIM);
                vec![vec![start, rest]]
            }
            Body::Table(row) => row.wrap(room),
        };
        let margins = self.marker.iter().chain(std::iter::repeat(&self.margin));
        rows.into_iter()
            .zip(margins)
            .map(|(row, margin)| margin.iter().cloned().chain(row).collect())
            .collect()
    }
}

pub(super) fn width_of(spans: &[Span]) -> usize {
    graphemes(spans).map(|grapheme| cells(&grapheme)).sum()
}

/// Breaks after a space or a wide character, or else wherever the row is full.
pub(super) fn wrap(spans: &[Span], width: usize) -> Vec<Vec<Span<'static>>> {
    let all: Vec<_> = graphemes(spans).collect();
    let (mut rows, mut start, mut used, mut chance) = (Vec::new(), 0, 0, None);
    for (index, grapheme) in all.iter().enumerate() {
        let (size, is_space) = (cells(grapheme), grapheme.symbol == " ");
        if used + size > width && is_space {
            rows.push(joined(&all[start..index]));
            (start, used, chance) = (index + 1, 0, None);
            continue;
        }
        while used + size > width && index > start {
            let end = chance.take().filter(|_| size < 2).unwrap_or(index);
            rows.push(joined(&all[start..end]));
            (start, used) = (end, all[end..index].iter().map(cells).sum());
        }
        used += size;
        if size > 1 || is_space && all[start..index].iter().any(|before| before.symbol != " ") {
            chance = Some(index + 1);
        }
    }
    if start < all.len() || rows.is_empty() {
        rows.push(joined(&all[start..]));
    }
    rows
}

pub(super) fn cut(line: Line, width: usize) -> Line {
    if width_of(&line.spans) <= width {
        return line;
    }
    let mut used = 0;
    let fits = |grapheme: &StyledGrapheme| {
        used += cells(grapheme);
        used < width
    };
    let mut spans = joined(&graphemes(&line.spans).take_while(fits).collect::<Vec<_>>());
    spans.push(Span::styled("…", DIM));
    spans.into()
}

fn graphemes<'a>(spans: &'a [Span<'a>]) -> impl Iterator<Item = StyledGrapheme<'a>> {
    spans.iter().flat_map(|span| span.styled_graphemes(Style::new()))
}

fn cells(grapheme: &StyledGrapheme) -> usize {
    grapheme.symbol.cell_width().into()
}

fn joined(graphemes: &[StyledGrapheme]) -> Vec<Span<'static>> {
    let runs = graphemes.chunk_by(|one, next| one.style == next.style);
    runs.map(|run| Span::styled(run.iter().map(|grapheme| grapheme.symbol).collect::<String>(), run[0].style))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::proptest;

    use super::*;

    fn rows(text: &str, width: usize) -> Vec<String> {
        wrap(&[Span::raw(text)], width).into_iter().map(|row| Line::from(row).to_string()).collect()
    }

    #[test]
    fn rows_break_between_words_and_never_inside_a_character() {
        for (text, expected) in [
            ("one two three", &["one two", "three"][..]),
            ("  indented_word", &["  inden", "ted_wor", "d"]),
            ("修复这个错误", &["修复这", "个错误"]),
            ("abcdef👩‍🔬e\u{301}", &["abcdef", "👩‍🔬e\u{301}"]),
            ("", &[""]),
        ] {
            assert_eq!(rows(text, 7), expected, "{text:?}");
        }
    }

    proptest! {
        #[test]
        fn no_row_is_too_wide_and_only_spaces_are_lost(text in "[ab 修😀]{0,60}", width in 2..12usize) {
            let rows = rows(&text, width);
            assert!(rows.iter().all(|row| width_of(&[Span::raw(row)]) <= width), "{rows:?}");
            assert_eq!(rows.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
