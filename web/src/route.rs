//! The address bar: `/` opens the blank session, `/s/<id>` any session, and `/goals` the list of goals.

use leptos::{ev, prelude::*};
use shared::ids::SessionId;
use wasm_bindgen::JsValue;

pub const GOALS: &str = "/goals";
const SESSION_PREFIX: &str = "/s/";

pub fn path_of(session: &SessionId) -> String {
    format!("{SESSION_PREFIX}{session}")
}

pub fn current_path() -> String {
    window().location().pathname().unwrap_or_default()
}

pub fn current_session() -> Option<SessionId> {
    current_path().strip_prefix(SESSION_PREFIX).map(SessionId::from)
}

pub fn replace_address(path: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(path)));
}

pub fn push_address(path: &str) {
    _ = window().history().and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(path)));
}

/// Takes over a click on a link, unless it asks the browser for a new tab or window.
pub fn take_click(click: &ev::MouseEvent) -> bool {
    let plain = !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key());
    if plain {
        click.prevent_default();
    }
    plain
}
