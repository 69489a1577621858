//! Drawing. Rows become paragraphs once, whatever the width, and only those on screen are ever wrapped.

mod answer;
mod markdown;
mod panels;
mod paragraph;
mod rows;
mod scroll;
mod sessions;
mod sheet;
mod table;
mod written;

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    style::Style,
    text::{Line, Span},
    widgets::{Block, BorderType, Padding},
};
use shared::terminal::inert;

pub(super) use self::{answer::LiveAnswer, scroll::Scroll};
use self::{paragraph::Paragraph, sheet::Sheet};
use super::{app::App, choices::Asked};

// The terminal's own sixteen colours, so that its theme holds. None carries meaning alone.
const PLAIN: Style = Style::new();
const DIM: Style = Style::new().dim();
const BOLD: Style = Style::new().bold();
const ACCENT: Style = Style::new().cyan();
const GOOD: Style = Style::new().green();
const WARNING: Style = Style::new().yellow();
const BAD: Style = Style::new().red();

const DRAFT_ROWS: usize = 10;

pub(super) fn draw(app: &mut App, frame: &mut Frame) {
    let area = frame.area();
    if app.picker.is_some() {
        return sessions::draw(app, frame);
    }
    let width = usize::from(area.width.saturating_sub(2));
    let draft_rows = draft_rows(app, width.saturating_sub(4)).min(usize::from(area.height / 3).max(1));
    let mut panels = wrap(&panels::above_draft(app), width);
    // What is nearest the draft matters most.
    panels.drain(..panels.len().saturating_sub(usize::from(area.height).saturating_sub(draft_rows + 6)));
    let rows = |count: usize| Constraint::Length(count as u16);
    let [header, transcript, above, draft, footer] =
        Layout::vertical([rows(1), Constraint::Fill(1), rows(panels.len()), rows(draft_rows + 2), rows(1)])
            .areas(area);
    let inset = |area: Rect| area.inner(Margin::new(1, 0));
    let (title, place) = panels::header(app);
    ends(frame, inset(header), title, place);
    let asked = Asked::first_in(&app.session.state).map(|(_, asked)| rows::asked(asked)).unwrap_or_default();
    let expanded = app.expanded;
    let shown =
        match Scroll::visible(app.shown_mut(), asked.into(), expanded, width, transcript.height.into()) {
            _ if app.shows_keys => wrap(&panels::keys(), width),
            shown if shown.is_empty() && app.session.older.is_none() && app.child.is_none() => {
                wrap(&panels::welcome(app), width)
            }
            shown => shown,
        };
    put(frame, inset(transcript), shown);
    put(frame, inset(above), panels);
    draw_draft(app, frame, draft);
    let (hints, settings) = panels::footer(app);
    ends(frame, inset(footer), hints, settings);
}

fn draft_rows(app: &App, width: usize) -> usize {
    let mut sheet = Sheet::default();
    for line in app.composer.area.lines().iter().take(DRAFT_ROWS) {
        sheet.text(&line[..line.floor_char_boundary(4 * width * DRAFT_ROWS)], PLAIN);
    }
    let cursor_row = app.composer.area.screen_cursor().row;
    wrap(&sheet.finish(), width).len().max(cursor_row + 1).min(DRAFT_ROWS)
}

fn draw_draft(app: &App, frame: &mut Frame, area: Rect) {
    let border = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(DIM)
        .padding(Padding::new(3, 1, 0, 0));
    let inner = border.inner(area);
    frame.render_widget(border, area);
    if inner.is_empty() {
        return;
    }
    let draft = &app.composer.area;
    frame.render_widget(Span::styled("›", ACCENT), Rect::new(inner.x - 2, inner.y, 1, 1));
    frame.render_widget(draft, inner);
    if draft.is_empty() {
        frame.render_widget(Span::styled(panels::placeholder(app), DIM), inner);
    }
    let (cursor, (top, left)) = (draft.screen_cursor(), draft.scroll_offset());
    let offset = |place: usize, scrolled: u16, most: u16| {
        place.saturating_sub(scrolled.into()).min(most.into()) as u16
    };
    frame.set_cursor_position((
        inner.x + offset(cursor.col, left, inner.width),
        inner.y + offset(cursor.row, top, inner.height - 1),
    ));
}

/// Text for a line of its own, which no [`Sheet`] has made safe.
fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(inert(text.as_ref()).into_owned(), style)
}

fn wrap(paragraphs: &[Paragraph], width: usize) -> Vec<Line<'static>> {
    paragraphs.iter().flat_map(|paragraph| paragraph.wrap(width)).collect()
}

fn put(frame: &mut Frame, area: Rect, lines: Vec<Line>) {
    area.rows().zip(lines).for_each(|(row, line)| frame.render_widget(line, row));
}

/// Where both do not fit, `left` is cut, though never to less than half.
fn ends(frame: &mut Frame, row: Rect, left: Line, right: Line) {
    let width = usize::from(row.width);
    let right_width = right.width().min((width / 2).max(width.saturating_sub(left.width() + 2)));
    let [start, end] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(right_width as u16)])
        .spacing(2)
        .areas(row);
    put(frame, start, vec![paragraph::cut(left, start.width.into())]);
    put(frame, end, vec![paragraph::cut(right, end.width.into())]);
}
