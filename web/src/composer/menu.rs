//! The command menu, open while a command's name is being typed.

use leptos::{ev, prelude::*};
use shared::{command::CommandInfo, compose::suggestions};
use wasm_bindgen::JsCast;

use super::draft::Draft;
use crate::{session::Session, text};

pub const ID: &str = "command-menu";

#[derive(Clone, Copy)]
pub struct Menu {
    draft: Draft,
    offered: Memo<Vec<CommandInfo>>,
    selected: RwSignal<usize>,
    dismissed: RwSignal<bool>,
}

impl Menu {
    pub fn new(session: Session) -> Self {
        let draft = session.draft;
        let dismissed = RwSignal::new(false);
        let offered = Memo::new(move |_| {
            if dismissed.get() { Vec::new() } else { suggestions(&draft.text(), &session.commands.read()) }
        });
        Self { draft, offered, selected: RwSignal::new(0), dismissed }
    }

    pub fn reset(self) {
        self.selected.set(0);
        self.dismissed.set(false);
    }

    pub fn selected_id(self) -> Option<String> {
        (!self.offered.read().is_empty()).then(|| option_id(self.selected.get()))
    }

    /// Whether the key was the menu's. Enter on a whole name is not: it sends.
    pub fn take_key(self, key: &ev::KeyboardEvent) -> bool {
        let (offered, selected) = (self.offered.get_untracked(), self.selected.get_untracked());
        let Some(command) = offered.get(selected).filter(|_| !key.shift_key() && !key.alt_key()) else {
            return false;
        };
        let is_whole = self.draft.text().strip_prefix('/') == Some(&command.name);
        match key.key().as_str() {
            "ArrowDown" => self.select((selected + 1) % offered.len()),
            "ArrowUp" => self.select((selected + offered.len() - 1) % offered.len()),
            "Escape" => self.dismissed.set(true),
            "Tab" => self.complete(&command.name),
            "Enter" if !is_whole => self.complete(&command.name),
            _ => return false,
        }
        true
    }

    fn select(self, index: usize) {
        self.selected.set(index);
        let menu = document().get_element_by_id(ID);
        if let (Some(menu), Some(option)) = (menu, document().get_element_by_id(&option_id(index))) {
            let option: web_sys::HtmlElement = option.unchecked_into();
            menu.set_scroll_top(option.offset_top() - (menu.client_height() - option.offset_height()) / 2);
        }
    }

    fn complete(self, name: &str) {
        self.draft.set(format!("/{name} "));
        self.reset();
    }

    pub fn view(self) -> impl IntoView {
        move || {
            let offered = Some(self.offered.get()).filter(|offered| !offered.is_empty())?;
            let options = offered.into_iter().enumerate().map(|(index, command)| self.option(index, command));
            Some(
                view! { <ul id=ID class="menu" role="listbox" aria-label=text::commands()>{options.collect_view()}</ul> },
            )
        }
    }

    fn option(self, index: usize, CommandInfo { name, description, hint }: CommandInfo) -> impl IntoView {
        let label = format!("/{name}");
        // On the press, not the click, so that the composer keeps the focus.
        let pick = move |press: ev::MouseEvent| {
            press.prevent_default();
            self.complete(&name);
        };
        let selected = move || (self.selected.get() == index).to_string();
        view! {
            <li id=option_id(index) role="option" aria-selected=selected on:mousedown=pick>
                <span class="name">{label}</span>
                <span class="usage">{hint}</span>
                <span class="description">{description}</span>
            </li>
        }
    }
}

fn option_id(index: usize) -> String {
    format!("{ID}-{index}")
}
