//! The draft, its history and its menu of completions.

use std::{collections::BTreeMap, mem};

use ratatui::style::Style;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};
use shared::{
    compose::{Begun, Completable, begun, mention, suggestions},
    rpc::{
        assist::{CompleteCommand, Completions, FindFiles},
        session::ListCommands,
    },
    terminal::inert,
};

use super::app::App;

pub(super) struct Composer {
    pub area: TextArea<'static>,
    pub menu: Vec<Offer>,
    /// The offer that was moved to.
    pub selected: Option<usize>,
    is_asking: bool,
    history: Vec<String>,
    /// The place in `history` that is shown.
    recalled: Option<usize>,
    /// What was typed at the places that are not shown. The draft's place is the one after the last.
    displaced: BTreeMap<usize, String>,
}

pub(super) struct Offer {
    pub label: String,
    pub detail: String,
    /// The draft once it is taken.
    pub draft: String,
}

impl Composer {
    pub fn new() -> Self {
        let mut area = TextArea::default();
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_cursor_line_style(Style::new());
        // The terminal's own cursor is used, as that is where an input method opens.
        area.set_cursor_style(Style::new());
        Self {
            area,
            menu: Vec::new(),
            selected: None,
            is_asking: false,
            history: Vec::new(),
            recalled: None,
            displaced: BTreeMap::new(),
        }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn only_line(&self) -> Option<&str> {
        if let [line] = self.area.lines() { Some(line) } else { None }
    }

    pub fn is_blank(&self) -> bool {
        self.area.lines().iter().all(|line| line.trim().is_empty())
    }

    pub fn set(&mut self, text: &str) {
        self.area.clear();
        self.paste(text);
        self.offer(Vec::new());
    }

    /// Terminals send a pasted line break as a carriage return.
    pub fn paste(&mut self, text: &str) {
        self.area.insert_str(inert(&text.replace("\r\n", "\n").replace('\r', "\n")));
    }

    /// Empties the draft into the history.
    pub fn take(&mut self) -> String {
        let text = self.text();
        self.set("");
        self.remember(text.clone());
        text
    }

    /// Newer typing wins. The text is then still in the history.
    pub fn restore(&mut self, text: &str) {
        if self.area.is_empty() {
            self.set(text);
        }
    }

    pub fn remember(&mut self, text: String) {
        self.recalled = None;
        for text in
            mem::take(&mut self.displaced).into_values().chain([text]).filter(|text| !text.trim().is_empty())
        {
            self.history.retain(|earlier| *earlier != text);
            self.history.push(text);
        }
    }

    /// False at the draft's first or last row.
    pub fn move_by_row(&mut self, up: bool) -> bool {
        let before = self.area.screen_cursor().row;
        self.area.move_cursor(if up { CursorMove::Up } else { CursorMove::Down });
        self.area.screen_cursor().row != before
    }

    pub fn recall(&mut self, older: bool) {
        let (place, text) = (self.recalled.unwrap_or(self.history.len()), self.text());
        let next = if older { place.checked_sub(1) } else { Some(place + 1) };
        let Some(next) = next.filter(|next| *next <= self.history.len()) else { return };
        if self.history.get(place) != Some(&text) {
            self.displaced.insert(place, text);
        }
        let shown = self.displaced.remove(&next).or_else(|| self.history.get(next).cloned());
        self.set(&shown.unwrap_or_default());
        self.recalled = Some(next);
    }

    pub fn offer(&mut self, menu: Vec<Offer>) {
        (self.menu, self.selected) = (menu, None);
    }
}

impl App {
    /// Brings the menu up to date with the draft.
    pub fn edited(&mut self) {
        if self.composer.only_line() == Some("/") {
            self.look_up(ListCommands { session_id: self.session.id.clone() }, |app, listed| {
                if mem::replace(&mut app.session.commands, listed.commands) != app.session.commands {
                    app.offer_completions();
                }
            });
        }
        self.offer_completions();
    }

    fn offer_completions(&mut self) {
        let (session_id, draft) = (self.session.id.clone(), self.composer.text());
        let commands = suggestions(&draft, &self.session.commands).into_iter().map(|command| Offer {
            label: format!("/{}", command.name),
            draft: format!("/{} ", command.name),
            detail: command
                .hint
                .map_or(command.description.clone(), |hint| format!("{}  {hint}", command.description)),
        });
        self.composer.offer(commands.collect());
        let Some(Begun { what, start }) = begun(&draft) else { return };
        let (line, kept) = (draft.clone(), draft[..start].to_owned());
        let connection = self.connection.clone();
        // One question at a time, as each may walk a large workspace. Its answer brings up any later one.
        if what == Completable::Name || mem::replace(&mut self.composer.is_asking, true) {
            return;
        }
        let ask = async move {
            match what {
                Completable::File => {
                    connection.call(FindFiles { session_id, query: line[start + 1..].into() }).await
                }
                _ => connection.call(CompleteCommand { session_id, line }).await,
            }
        };
        let asked_in = self.session.id.clone();
        self.spawn(ask, move |app, found| {
            let offer = |label: String| {
                let word = if what == Completable::File { mention(&label) } else { label.clone() };
                Offer { draft: format!("{kept}{word} "), label, detail: String::new() }
            };
            app.composer.is_asking = false;
            if app.composer.text() != draft || app.session.id != asked_in {
                app.offer_completions();
            } else if let Ok(Completions { words }) = found {
                app.composer.offer(words.into_iter().map(offer).collect());
            }
        });
    }

    pub fn complete(&mut self) {
        if let Some(offer) = self.composer.menu.get(self.composer.selected.unwrap_or(0)) {
            let draft = offer.draft.clone();
            self.composer.set(&draft);
            self.edited();
        }
    }

    /// Whether Enter takes an offer. It sends a whole command name, and any argument as it was typed.
    pub fn enter_completes(&self) -> bool {
        let Composer { menu, selected, .. } = &self.composer;
        let Some(offer) = menu.get(selected.unwrap_or(0)) else { return false };
        let draft = self.composer.text();
        offer.draft.trim_end() != draft
            && (selected.is_some() || !suggestions(&draft, &self.session.commands).is_empty())
    }
}
