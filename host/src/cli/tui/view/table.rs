//! Markdown tables, whose cells wrap where the screen is too narrow.

use std::sync::Arc;

use ratatui::text::Span;
use shared::markdown::Align;

use super::{
    DIM,
    paragraph::{self, width_of},
};

const BETWEEN: &str = " │ ";
const BETWEEN_CELLS: usize = 3;
/// A wide character must fit.
const NARROWEST: usize = 2;

pub(super) type Cell = (Align, Vec<Span<'static>>);

#[derive(Clone)]
pub(super) struct TableRow {
    cells: Vec<Cell>,
    /// The widest cell of each column.
    widest: Arc<[usize]>,
    is_head: bool,
}

/// The first row is the head.
pub(super) fn rows(rows: Vec<Vec<Cell>>) -> impl Iterator<Item = TableRow> {
    let widest =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|(_, spans): &Cell| width_of(spans)).max();
    let widest: Arc<[usize]> = (0..rows.first().map_or(0, Vec::len)).filter_map(widest).collect();
    rows.into_iter().enumerate().map(move |(index, cells)| TableRow {
        cells,
        widest: widest.clone(),
        is_head: index == 0,
    })
}

impl TableRow {
    pub fn wrap(&self, width: usize) -> Vec<Vec<Span<'static>>> {
        let widths = self.widths(width);
        if widths.is_empty() {
            let cells = self
                .cells
                .iter()
                .flat_map(|(_, spans)| spans.iter().cloned().chain([Span::styled(BETWEEN, DIM)]));
            return paragraph::wrap(&cells.collect::<Vec<_>>(), width);
        }
        let cells: Vec<_> = self
            .cells
            .iter()
            .zip(&widths)
            .map(|((align, spans), width)| (align, *width, paragraph::wrap(spans, *width)))
            .collect();
        let row = |index| {
            let padded = cells.iter().map(|(align, width, rows)| {
                pad(rows.get(index).cloned().unwrap_or_default(), *width, **align)
            });
            padded.collect::<Vec<_>>().join(&Span::styled(BETWEEN, DIM))
        };
        let rule = || {
            vec![Span::styled(
                widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join("─┼─"),
                DIM,
            )]
        };
        let height = cells.iter().map(|(_, _, rows)| rows.len()).max().unwrap_or(1);
        (0..height).map(row).chain(self.is_head.then(rule)).collect()
    }

    /// The widest columns give way first. Empty: there are too many for any width to do.
    fn widths(&self, width: usize) -> Vec<usize> {
        let room = (width + BETWEEN_CELLS).saturating_sub(BETWEEN_CELLS * self.widest.len());
        let capped = |cap: usize| self.widest.iter().map(move |widest| cap.min(*widest));
        let cap = (NARROWEST..=room).rfind(|cap| capped(*cap).sum::<usize>() <= room);
        cap.map(|cap| capped(cap).collect()).unwrap_or_default()
    }
}

fn pad(mut spans: Vec<Span<'static>>, width: usize, align: Align) -> Vec<Span<'static>> {
    let spare = width.saturating_sub(width_of(&spans));
    let before = match align {
        Align::Start => 0,
        Align::Center => spare / 2,
        Align::End => spare,
    };
    spans.insert(0, Span::raw(" ".repeat(before)));
    spans.push(Span::raw(" ".repeat(spare - before)));
    spans
}
