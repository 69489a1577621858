//! The browser's storage. What it refuses, being full or turned off, is held until the page is loaded again.

use std::cell::RefCell;

use leptos::{ev, prelude::*};

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// Shared by every tab, and kept for good.
    Local,
    /// The tab's own. Images go here, so that they never use up the room that the drafts' text needs.
    Tab,
}

thread_local! {
    static UNSTORED: RefCell<Vec<(Storage, String, String)>> = RefCell::default();
}

impl Storage {
    fn open(self) -> Option<web_sys::Storage> {
        match self {
            Self::Local => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }

    pub fn get(self, key: &str) -> Option<String> {
        let unstored =
            UNSTORED.with_borrow(|all| Some(all.iter().find(|(_, known, _)| known == key)?.2.clone()));
        unstored.or_else(|| self.open()?.get_item(key).ok()?)
    }

    /// Empty text removes the key.
    pub fn set(self, key: &str, value: &str) {
        let storage = self.open();
        let is_stored =
            !value.is_empty() && storage.as_ref().is_some_and(|it| it.set_item(key, value).is_ok());
        // Of a text that no longer fits, the older form is better than none. Removed images must not return.
        if value.is_empty() || !is_stored && self == Self::Tab {
            _ = storage.map(|storage| storage.remove_item(key));
        }
        UNSTORED.with_borrow_mut(|all| {
            all.retain(|(_, known, _)| known != key);
            all.extend((!is_stored && !value.is_empty()).then(|| (self, key.into(), value.into())));
        });
    }
}

/// Makes the browser ask before a reload that would lose an image.
pub fn guard_unstored_images() {
    window_event_listener(ev::beforeunload, |leaving| {
        if UNSTORED.with_borrow(|all| all.iter().any(|(storage, ..)| *storage == Storage::Tab)) {
            leaving.prevent_default();
        }
    });
}
