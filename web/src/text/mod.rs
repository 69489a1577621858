//! Every word that the page says for itself, in each of its languages.

use leptos::prelude::window;
use shared::language::Language;

use crate::{browser, storage::Storage};

/// Declares a function for each phrase: `name(value): "English {value}" | "中文 {value}",`.
macro_rules! phrases {
    ($($name:ident $(($($value:ident),*))?: $english:literal | $chinese:literal,)*) => {$(
        phrases!(@one $name $(($($value),*))? $english $chinese);
    )*};
    (@one $name:ident $english:literal $chinese:literal) => {
        pub fn $name() -> String {
            $crate::text::either($english, $chinese)
        }
    };
    (@one $name:ident ($($value:ident),*) $english:literal $chinese:literal) => {
        pub fn $name($($value: impl std::fmt::Display),*) -> String {
            match $crate::text::language() {
                shared::language::Language::English => format!($english),
                shared::language::Language::Chinese => format!($chinese),
            }
        }
    };
}

mod asking;
mod common;
mod composer;
mod dialog;
mod frame;
mod goal;
mod panel;
mod transcript;

pub use self::{asking::*, common::*, composer::*, dialog::*, frame::*, goal::*, panel::*, transcript::*};

const KEY: &str = "goalpost.language";

thread_local! {
    static LANGUAGE: Language =
        Language::of_tag(&Storage::Local.get(KEY).or_else(|| window().navigator().language()).unwrap_or_default());
}

/// The chosen language, or else the browser's. It holds until the page is loaded again.
pub fn language() -> Language {
    LANGUAGE.with(|language| *language)
}

pub fn declare_language() {
    browser::mark_root("lang", language().tag());
}

pub fn switch_language(tag: &str) {
    Storage::Local.set(KEY, tag);
    browser::reload();
}

/// Words that the host wrote, such as a command's result, a refusal or a blocker. Never a person's or a model's.
pub fn from_host(message: &str) -> String {
    language().translate(message)
}

fn either(english: &str, chinese: &str) -> String {
    match language() {
        Language::English => english.into(),
        Language::Chinese => chinese.into(),
    }
}
