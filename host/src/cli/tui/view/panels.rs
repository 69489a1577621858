//! Everything around the transcript and the draft.

use ratatui::text::Line;
use shared::{
    event::PromptMode,
    goal::{Goal, Phase},
    message::text_of,
    rpc::ErrorCode,
    todo::TodoStatus,
};

use super::{ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, WARNING, paragraph::Paragraph, sheet::Sheet, span};
use crate::{
    cli::tui::{app::App, choices::Asked, keys::KEYS},
    client::wording::brief,
    session::now,
};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const MENU_ROWS: usize = 8;
const LIST_ROWS: usize = 4;

pub(super) fn header(app: &App) -> (Line<'static>, Line<'static>) {
    let title =
        app.child.as_ref().map_or(app.session.state.title.clone(), |child| format!("↳ {}", child.call));
    let title = vec![span("Goalpost  ", ACCENT.bold()), span(title, BOLD)];
    let folder = app.session.workspace.file_name().unwrap_or(app.session.workspace.as_os_str()).display();
    let attached = if app.connection.is_attached() { " · attached" } else { "" };
    (title.into(), span(format!("{folder}{attached}"), DIM).into())
}

pub(super) fn footer(app: &App) -> (Line<'static>, Line<'static>) {
    let state = &app.session.state;
    let hints = match app.asked() {
        _ if !app.composer.menu.is_empty() => "↑↓ choose · Tab complete",
        _ if !app.shown().scroll.is_following() => "↓ More below · Ctrl+End",
        Some(_) => "↑↓ or a number, then Enter",
        None if app.child.is_some() => "Esc back · F2 the one before",
        None if app.session.read_only.is_some() => "Ctrl+R sessions · Ctrl+D quit",
        None if state.turn.is_some() => "Enter queue · Ctrl+S steer · Esc stop",
        None => "F1 keys · Ctrl+R sessions",
    };
    let model = state.settings.model.as_ref().or(app.host.model.as_ref());
    let context =
        state.context.zip(app.session.context_tokens).map(|(used, size)| 100 * used.0 / size.0.max(1));
    let settings = [
        Some(state.settings.permissions.unwrap_or(app.host.permissions).to_string()),
        Some(model.map_or("no model".into(), ToString::to_string)),
        context.map(|percent| format!("{percent}% of context")),
        state.spend.cost.filter(|cost| cost.0 > 0.0).map(|cost| cost.to_string()),
    ];
    (
        span(hints, DIM).into(),
        span(settings.into_iter().flatten().collect::<Vec<_>>().join(" · "), DIM).into(),
    )
}

pub(super) fn placeholder(app: &App) -> &'static str {
    match app.asked() {
        Some((_, Asked::Approval(_))) => "Text written here goes with a denial as its reason",
        Some((_, Asked::Question(_))) => "Choose, or write an answer",
        None if app.session.read_only.is_some() => "Read-only",
        None if app.child.is_some() => "A message goes to the parent session",
        None if app.session.state.turn.is_some() => "Queue a message for after this turn",
        None => "Send a message, or type / for commands",
    }
}

pub(super) fn welcome(app: &App) -> Vec<Paragraph> {
    let mut sheet = Sheet::default();
    sheet.write("\nWhat does done look like?\n", BOLD);
    sheet.write("Ask for anything, or set a goal and let the agent work until it is met:\n\n", PLAIN);
    sheet.marked(" ", PLAIN, |sheet| sheet.text("/goal --check \"cargo test\" make the tests pass", ACCENT));
    if app.session.state.settings.model.is_none() && app.host.model.is_none() {
        let file = app.host.config_file.display();
        sheet.text(
            &format!("\nNo model is connected. Commands work now; to talk to a model, name one in {file}"),
            WARNING,
        );
    }
    sheet.finish()
}

pub(super) fn keys() -> Vec<Paragraph> {
    let mut sheet = Sheet::default();
    sheet.new_line();
    for (key, effect) in KEYS {
        sheet.marked(&format!("{key:<10}"), ACCENT, |sheet| sheet.text(effect, PLAIN));
    }
    sheet.finish()
}

pub(super) fn above_draft(app: &App) -> Vec<Paragraph> {
    let mut sheet = Sheet::default();
    sheet.new_line();
    match app.asked() {
        Some((_, asked)) => sheet.choices(asked, app.choice()),
        None => sheet.activity(app),
    }
    sheet.queue(app);
    app.session.state.goal.current.iter().for_each(|goal| sheet.goal(goal));
    sheet.trouble(app);
    sheet.menu(app);
    sheet.finish()
}

impl Sheet {
    fn activity(&mut self, app: &App) {
        let state = &app.session.state;
        if !state.is_running() || app.lost.is_some() {
            return;
        }
        let doing = match (&state.goal.evidence.checking, &state.turn) {
            _ if state.is_waiting() => "Waiting for an answer".into(),
            (Some(check), _) => format!("Checking {}", brief(check)),
            (None, Some(_)) => format!("Working {}", now().since(app.session.turn_started).whole_seconds()),
            (None, None) => "Running a command".into(),
        };
        let step = SPINNER[(now().0 / 100) as usize % SPINNER.len()];
        self.write(step, ACCENT).write(&format!(" {doing}"), DIM).one_row();
        let done = state.todos.iter().take_while(|todo| todo.status == TodoStatus::Done).count();
        for todo in state
            .todos
            .iter()
            .filter(|_| done < state.todos.len())
            .skip(done.saturating_sub(1))
            .take(LIST_ROWS)
        {
            let (mark, style) = match todo.status {
                TodoStatus::Done => ("[x]", DIM),
                TodoStatus::Active => ("[>]", BOLD),
                TodoStatus::Pending => ("[ ]", PLAIN),
            };
            self.write(&format!("  {mark} {}", brief(&todo.text)), style).one_row();
        }
    }

    fn choices(&mut self, asked: Asked, chosen: Option<usize>) {
        for (index, label) in asked.labels().iter().enumerate() {
            let (mark, style) = if chosen == Some(index) { ("›", ACCENT.bold()) } else { (" ", PLAIN) };
            self.marked(&format!("{mark} {}.", index + 1), style, |sheet| sheet.text(&brief(label), style));
        }
    }

    fn queue(&mut self, app: &App) {
        let state = &app.session.state;
        let earlier = state.queue.len().saturating_sub(LIST_ROWS);
        if earlier > 0 {
            self.text(&format!("… {earlier} more queued"), DIM);
        }
        for queued in &state.queue[earlier..] {
            let label = if queued.mode == PromptMode::Steer { "Steering: " } else { "Queued: " };
            self.write(label, DIM).write(&brief(&text_of(&queued.content)), PLAIN).one_row();
        }
        if state.queue_held {
            self.text("Held since the host restarted. Enter sends, Ctrl+G takes back.", WARNING);
        }
    }

    fn goal(&mut self, goal: &Goal) {
        let (phase, style) = match goal.phase {
            Phase::Active if goal.armed => ("active".into(), ACCENT),
            Phase::Active => ("active, not armed".into(), WARNING),
            Phase::Complete => (goal.phase.to_string(), GOOD),
            Phase::Paused | Phase::Blocked => (goal.phase.to_string(), WARNING),
        };
        self.marked("◆", style, |sheet| {
            sheet
                .write(&format!("Goal {phase}: "), style.bold())
                .write(&brief(&goal.objective), PLAIN)
                .one_row();
            if let Some(reason) = goal.idle_reason() {
                sheet.write(&format!("{} ", brief(reason)), PLAIN);
            }
            sheet.text(&goal.spent(), DIM);
        });
    }

    fn trouble(&mut self, app: &App) {
        if let Some(notice) = &app.session.read_only {
            self.marked("!", WARNING, |sheet| sheet.text(notice, WARNING));
        }
        if let Some(lost) = &app.lost {
            let next = if lost.code == ErrorCode::Unreachable { " Reconnecting…" } else { "" };
            self.marked("!", WARNING, |sheet| sheet.text(&format!("{lost}{next}"), WARNING));
        }
        let said_above = |message: &String| app.session.read_only.as_ref() == Some(message);
        if let Some(error) = &app.error {
            let message = if said_above(&error.message) { "Not sent." } else { &error.message };
            self.marked("!", BAD, |sheet| {
                sheet.clamped(message, BAD, (!app.expanded).then_some(LIST_ROWS));
                if error.code == ErrorCode::UnknownCommand {
                    sheet.text("Ctrl+T sends it as a message.", PLAIN);
                }
            });
        }
    }

    fn menu(&mut self, app: &App) {
        let (menu, selected) = (&app.composer.menu, app.composer.selected.unwrap_or(0));
        let width = menu.iter().map(|offer| offer.label.len()).max().unwrap_or(0);
        for (index, offer) in
            menu.iter().enumerate().skip((selected + 1).saturating_sub(MENU_ROWS)).take(MENU_ROWS)
        {
            let (mark, style) = if index == selected { ("›", ACCENT.bold()) } else { (" ", PLAIN) };
            self.write(&format!(" {mark} {:width$}  ", brief(&offer.label)), style)
                .write(&brief(&offer.detail), DIM)
                .one_row();
        }
    }
}
