//! The list of sessions, narrowed by what is typed.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use shared::rpc::session::{ListSessions, SessionSummary};

use super::{app::App, choices::step};

pub(super) struct Picker {
    /// `None` until the host has answered.
    pub sessions: Option<Vec<SessionSummary>>,
    pub query: String,
    pub selected: usize,
}

impl Picker {
    pub fn matches(&self) -> Vec<&SessionSummary> {
        let query = self.query.to_lowercase();
        let holds_query = |session: &&SessionSummary| {
            let title = session.title.to_lowercase();
            query.split_whitespace().all(|word| title.contains(word))
        };
        self.sessions.iter().flatten().filter(holds_query).collect()
    }

    pub fn write(&mut self, text: &str) {
        self.query.extend(text.chars().filter(|c| !c.is_control()));
        self.selected = 0;
    }
}

impl App {
    pub fn show_picker(&mut self) {
        self.picker = Some(Picker { sessions: None, query: String::new(), selected: 0 });
        self.try_call(ListSessions::default(), |app, listed| match (listed, &mut app.picker) {
            (Ok(mut list), Some(picker)) => {
                list.sessions.retain(|session| !session.archived);
                list.sessions.sort_by_key(|session| session.workspace != app.session.workspace);
                picker.sessions = Some(list.sessions);
            }
            (listed, _) => (app.picker, app.error) = (None, listed.err()),
        });
    }

    pub fn picker_key(&mut self, key: KeyEvent) {
        let Some(picker) = &mut self.picker else { return };
        let count = picker.matches().len().max(1);
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd' | 'r'), true) => self.picker = None,
            (KeyCode::Up | KeyCode::Down, _) => {
                picker.selected = step(Some(picker.selected), count, key.code == KeyCode::Up)
            }
            (KeyCode::Enter, _) => {
                if let Some(id) =
                    picker.matches().get(picker.selected).map(|session| session.session_id.clone())
                {
                    self.picker = None;
                    self.open(id);
                }
            }
            (KeyCode::Backspace, _) => {
                picker.query.pop();
                picker.selected = 0;
            }
            (KeyCode::Char(c), false) => picker.write(&c.to_string()),
            _ => {}
        }
    }
}
