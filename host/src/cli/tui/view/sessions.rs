//! The session picker's screen.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin},
    text::Line,
};
use shared::{
    rpc::session::{Attention, SessionSummary},
    units::Span,
};

use super::{ACCENT, BOLD, DIM, PLAIN, WARNING, ends, put, span};
use crate::{cli::tui::app::App, session::now};

pub(super) fn draw(app: &App, frame: &mut Frame) {
    let Some(picker) = &app.picker else { return };
    let [head, list, foot] =
        Layout::vertical([Constraint::Length(2), Constraint::Fill(1), Constraint::Length(1)])
            .areas(frame.area().inner(Margin::new(1, 0)));
    let search = Line::from(vec![span("Sessions  ", ACCENT.bold()), span(&picker.query, BOLD)]);
    frame.set_cursor_position((head.x + search.width().min(head.width.into()) as u16, head.y));
    put(frame, head, vec![search]);
    put(frame, foot, vec![span("Type to search · ↑↓ choose · Enter open · Esc back", DIM).into()]);
    let matches = picker.matches();
    if matches.is_empty() && picker.sessions.is_some() {
        let none = if picker.query.is_empty() {
            "Sessions appear here once the model has worked in them."
        } else {
            "No title matches."
        };
        put(frame, list, vec![span(none, DIM).into()]);
    }
    let first = (picker.selected + 1).saturating_sub(list.height.into());
    for (row, (index, session)) in list.rows().zip(matches.into_iter().enumerate().skip(first)) {
        let (mark, style) = if index == picker.selected { ("› ", ACCENT.bold()) } else { ("  ", PLAIN) };
        ends(frame, row, span(format!("{mark}{}", session.title), style).into(), details(app, session));
    }
}

fn details(app: &App, session: &SessionSummary) -> Line<'static> {
    let status = match session.attention {
        Some(Attention::Waiting) => span("waiting for you  ", WARNING),
        Some(Attention::Blocked) => span("blocked  ", WARNING),
        None => span(if session.running { "running  " } else { "" }, ACCENT),
    };
    let elsewhere = session.workspace.file_name().filter(|_| session.workspace != app.session.workspace);
    let folder = elsewhere.map(|name| format!("{}  ", name.display())).unwrap_or_default();
    vec![status, span(format!("{folder}{:>4}", age(now().since(session.updated))), DIM)].into()
}

fn age(Span(millis): Span) -> String {
    match millis / 60_000 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}
