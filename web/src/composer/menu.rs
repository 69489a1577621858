//! The menu that completes a command's name, its arguments or an `@` mention.

use leptos::{ev, html, prelude::*, task::spawn_local};
use shared::{
    compose::{self, Begun, Completable},
    rpc::assist::{CompleteCommand, Completions, FindFiles},
};
use wasm_bindgen::JsCast;

use crate::{
    markup::{live, maybe, span},
    rpc::Failure,
    session::Session,
    text,
};

pub const ID: &str = "command-menu";

#[derive(Clone, Default)]
struct Offer {
    word: String,
    usage: String,
    description: String,
}

#[derive(Clone, Copy)]
pub struct Menu {
    session: Session,
    input: NodeRef<html::Textarea>,
    /// The draft up to the caret, while the menu is wanted for it.
    typed: StoredValue<Option<String>>,
    is_asking: StoredValue<bool>,
    offered: RwSignal<Vec<Offer>>,
    /// What Enter takes. An argument has to be chosen first, since any other word may be meant.
    selected: RwSignal<Option<usize>>,
}

impl Menu {
    pub fn new(session: Session, input: NodeRef<html::Textarea>) -> Self {
        Self {
            session,
            input,
            typed: StoredValue::default(),
            is_asking: StoredValue::default(),
            offered: RwSignal::default(),
            selected: RwSignal::default(),
        }
    }

    pub fn close(self) {
        if !self.offered.is_disposed() {
            self.typed.set_value(None);
            self.offer(Vec::new(), None);
        }
    }

    fn offer(self, offers: Vec<Offer>, selected: Option<usize>) {
        self.selected.set(selected.filter(|_| !offers.is_empty()));
        self.offered.set(offers);
    }

    /// Offers what the word before the caret could become.
    pub fn refresh(self) {
        let Some(input) = self.input.get_untracked() else { return };
        let caret = input.selection_start().ok().flatten().unwrap_or_default();
        let typed = compose::before_caret(&input.value(), caret as usize).to_owned();
        let Some(Begun { what, start }) = compose::begun(&typed) else { return self.close() };
        self.typed.set_value(Some(typed.clone()));
        // Until the host answers, what is on show belongs to an earlier word.
        self.selected.set(None);
        let (app, session_id) = (self.session.app, self.session.id());
        match what {
            Completable::Name => {
                let commands = compose::suggestions(&typed, &self.session.commands.read_untracked());
                let offers = commands.into_iter().map(|command| Offer {
                    word: format!("/{}", command.name),
                    usage: text::from_host(&command.hint.unwrap_or_default()),
                    description: text::from_host(&command.description),
                });
                self.offer(offers.collect(), Some(0));
            }
            // One question at a time, as each may walk a large workspace. Its answer brings up any later one.
            _ if std::mem::replace(&mut *self.is_asking.write_value(), true) => {}
            Completable::Argument => {
                let words = app.call(CompleteCommand { session_id, line: typed.clone() });
                spawn_local(async move { self.receive(&typed, words.await, str::to_owned, None) });
            }
            Completable::File => {
                let files = app.call(FindFiles { session_id, query: typed[start + 1..].into() });
                spawn_local(async move { self.receive(&typed, files.await, compose::mention, Some(0)) });
            }
        }
    }

    fn receive(
        self,
        asked: &str,
        answer: Result<Completions, Failure>,
        word: fn(&str) -> String,
        selected: Option<usize>,
    ) {
        self.is_asking.try_set_value(false);
        let Some(typed) = self.typed.try_get_value().flatten() else { return };
        if typed != asked {
            self.refresh();
        } else {
            let words = answer.map(|answer| answer.words).unwrap_or_default();
            self.offer(
                words.iter().map(|found| Offer { word: word(found), ..Offer::default() }).collect(),
                selected,
            );
        }
    }

    pub fn is_open(self) -> bool {
        !self.offered.read().is_empty()
    }

    pub fn selected_id(self) -> Option<String> {
        self.selected.get().map(option_id)
    }

    /// Whether the key was the menu's. Enter on a whole word is not: it sends.
    pub fn take_key(self, key: &ev::KeyboardEvent) -> bool {
        let (offered, selected) = (self.offered.get_untracked(), self.selected.get_untracked());
        let Some(offer) = offered.get(selected.unwrap_or(0)).filter(|_| !key.shift_key() && !key.alt_key())
        else {
            return false;
        };
        let is_whole = self.typed.get_value().is_some_and(|typed| typed.ends_with(&offer.word));
        match key.key().as_str() {
            "ArrowDown" => self.select(selected.map_or(0, |index| (index + 1) % offered.len())),
            "ArrowUp" => self.select((selected.unwrap_or(0) + offered.len() - 1) % offered.len()),
            "Escape" => self.close(),
            // What is on show belongs to an earlier word.
            "Tab" if selected.is_none() && self.is_asking.get_value() => {}
            "Tab" => self.complete(&offer.word),
            "Enter" if selected.is_some() && !is_whole => self.complete(&offer.word),
            _ => return false,
        }
        true
    }

    fn select(self, index: usize) {
        self.selected.set(Some(index));
        let menu = document().get_element_by_id(ID);
        if let (Some(menu), Some(option)) = (menu, document().get_element_by_id(&option_id(index))) {
            let option: web_sys::HtmlElement = option.unchecked_into();
            menu.set_scroll_top(option.offset_top() - (menu.client_height() - option.offset_height()) / 2);
        }
    }

    fn complete(self, word: &str) {
        let (Some(input), Some(typed)) = (self.input.get_untracked(), self.typed.get_value()) else { return };
        let draft = input.value();
        let (Some(begun), Some(rest)) = (compose::begun(&typed), draft.strip_prefix(&typed)) else { return };
        let completed = format!("{}{word} ", &typed[..begun.start]);
        let caret = completed.encode_utf16().count() as u32;
        input.set_value(&(completed + rest));
        _ = input.set_selection_range(caret, caret);
        self.session.draft.set(input.value());
        self.close();
        self.refresh();
    }

    pub fn view(self) -> AnyView {
        let list = move || {
            let offered = Some(self.offered.get()).filter(|offered| !offered.is_empty())?;
            let options = offered.into_iter().enumerate().map(|(index, offer)| self.option(index, offer));
            // A press would take the focus from the composer.
            Some(view! {
                <ul id=ID class="menu" role="listbox" tabindex="0" aria-label=text::completions() on:mousedown=|press| press.prevent_default()>
                    {options.collect::<Vec<_>>()}
                </ul>
            }.into_any())
        };
        live(move || maybe(list()))
    }

    fn option(self, index: usize, Offer { word, usage, description }: Offer) -> AnyView {
        let parts = vec![span("name", word.clone()), span("usage", usage), span("description", description)];
        let selected = move || (self.selected.get() == Some(index)).to_string();
        let pick = move |_| self.complete(&word);
        view! { <li id=option_id(index) role="option" aria-selected=selected on:click=pick>{parts}</li> }
            .into_any()
    }
}

fn option_id(index: usize) -> String {
    format!("{ID}-{index}")
}
