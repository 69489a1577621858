//! What each key does.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind};
use shared::event::PromptMode;

use super::{app::App, choices::step};

const WHEEL_ROWS: isize = 3;

pub(super) const KEYS: [(&str, &str); 15] = [
    ("Enter", "Send, or queue behind the running turn"),
    ("Ctrl+S", "Steer: reach the model in this turn"),
    ("Ctrl+J", "New line (also Alt+Enter)"),
    ("Tab", "Complete a command, an argument or an @file"),
    ("↑ ↓", "History, or move in a menu"),
    ("Ctrl+T", "Send as a message, even with a leading /"),
    ("Ctrl+G", "Take the last queued message back"),
    ("Esc", "Close a menu, an error or a sub-task, or stop the turn"),
    ("PgUp PgDn", "Scroll. Ctrl+End goes to the latest"),
    ("Ctrl+O", "Show long outputs and reasoning whole"),
    ("F2", "Show a sub-task's or a judge's session. Again: the one before"),
    ("Ctrl+R", "Sessions"),
    ("Ctrl+Z", "Undo an edit"),
    ("Ctrl+C", "Clear the draft, or stop the turn, or quit"),
    ("Ctrl+D", "Quit, when the draft is empty"),
];

impl App {
    pub fn input(&mut self, event: Event) {
        match (event, &mut self.picker) {
            (Event::Key(key), _) if key.kind == KeyEventKind::Release => {}
            (Event::Key(key), Some(_)) => self.picker_key(key),
            (Event::Key(key), None) => self.key(key),
            (Event::Paste(text), Some(picker)) => picker.write(&text),
            (Event::Paste(text), None) => {
                self.composer.paste(&text);
                self.edited();
            }
            (Event::Mouse(mouse), None) => match mouse.kind {
                MouseEventKind::ScrollUp => self.shown_mut().scroll.by_rows(-WHEEL_ROWS),
                MouseEventKind::ScrollDown => self.shown_mut().scroll.by_rows(WHEEL_ROWS),
                _ => {}
            },
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        const CTRL: KeyModifiers = KeyModifiers::CONTROL;
        const PLAIN: KeyModifiers = KeyModifiers::NONE;
        let showed_keys = std::mem::take(&mut self.shows_keys);
        let (empty, running) = (self.composer.area.is_empty(), self.session.state.is_running());
        match (key.modifiers, key.code) {
            (_, KeyCode::F(1)) => self.shows_keys = !showed_keys,
            (_, KeyCode::F(2)) => self.open_child(),
            (_, KeyCode::Esc) if showed_keys => {}
            (_, KeyCode::Esc) if !self.composer.menu.is_empty() => self.composer.offer(Vec::new()),
            (_, KeyCode::Esc) if self.error.is_some() => self.error = None,
            (_, KeyCode::Esc) if self.child.is_some() => self.child = None,
            (_, KeyCode::Esc) if running => self.stop(),
            (CTRL, KeyCode::Char('c')) if !empty => drop(self.composer.take()),
            (CTRL, KeyCode::Char('c')) if running && self.can_write() => self.stop(),
            (CTRL, KeyCode::Char('c' | 'd')) if empty => self.quitting = true,
            (PLAIN, KeyCode::Enter) => self.enter(),
            (CTRL, KeyCode::Enter | KeyCode::Char('s')) => self.send_draft(PromptMode::Steer),
            (CTRL, KeyCode::Char('t')) => self.send_as_message(),
            (CTRL, KeyCode::Char('g')) => self.take_back_queued(),
            (CTRL, KeyCode::Char('r')) => self.show_picker(),
            (CTRL, KeyCode::Char('l')) => self.repaint = true,
            (CTRL, KeyCode::Char('o')) => self.expanded = !self.expanded,
            (PLAIN, KeyCode::Tab) => self.complete(),
            (PLAIN, KeyCode::Up | KeyCode::Down) => self.arrow(key.code == KeyCode::Up),
            (_, KeyCode::PageUp) => self.shown_mut().scroll.by_pages(-1),
            (_, KeyCode::PageDown) => self.shown_mut().scroll.by_pages(1),
            (CTRL, KeyCode::End) => self.shown_mut().scroll.follow(),
            _ => self.edit(key),
        }
    }

    fn can_write(&self) -> bool {
        self.session.read_only.is_none() && self.lost.is_none()
    }

    fn enter(&mut self) {
        if self.enter_completes() {
            self.complete();
        } else if !self.answer() {
            self.send_draft(PromptMode::Queue);
        }
    }

    fn arrow(&mut self, up: bool) {
        let composer = &mut self.composer;
        if !composer.menu.is_empty() {
            composer.selected = Some(step(Some(composer.selected.unwrap_or(0)), composer.menu.len(), up));
        } else if !composer.move_by_row(up) {
            if self.asked().is_some() { self.move_choice(up) } else { self.composer.recall(up) }
        }
    }

    fn edit(&mut self, key: KeyEvent) {
        let area = &mut self.composer.area;
        let changed = match (key.modifiers, key.code) {
            (KeyModifiers::CONTROL, KeyCode::Char('j')) => area.insert_str("\n"),
            (KeyModifiers::CONTROL, KeyCode::Char('u')) => area.delete_line_by_head(),
            (KeyModifiers::CONTROL, KeyCode::Char('z')) => area.undo(),
            _ => area.input(key),
        };
        if changed {
            self.edited();
        }
    }
}
