//! Copy buttons. They use the `copy` event, as `navigator.clipboard` exists only in a secure context.

use std::time::Duration;

use leptos::{ev, prelude::*};
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, Element, HtmlDocument};

use crate::text;

pub const BUTTON_CLASS: &str = "icon-button copy";
const CONFIRMATION: Duration = Duration::from_millis(1500);

pub fn copy_button(label: String, text: impl Fn() -> String + 'static) -> AnyView {
    fn erased(label: String, text: Box<dyn Fn() -> String>) -> AnyView {
        let on_click = move |click: ev::MouseEvent| copy_from(event_target(&click), &text());
        let title = label.clone();
        view! { <button type="button" class=BUTTON_CLASS title=title aria-label=label on:click=on_click></button> }
            .into_any()
    }
    erased(label, Box::new(text))
}

/// Copies, and shows on the button for a moment whether that worked.
pub fn copy_from(button: Element, text: &str) {
    let (outcome, label) = if copy(text) { ("yes", text::copied()) } else { ("no", text::not_copied()) };
    _ = button.set_attribute("data-copied", outcome);
    _ = button.set_attribute("aria-label", &label);
    let restore = move || {
        _ = button.remove_attribute("data-copied");
        _ = button.set_attribute("aria-label", &button.get_attribute("title").unwrap_or_default());
    };
    set_timeout(restore, CONFIRMATION);
}

fn copy(text: &str) -> bool {
    let text = text.to_owned();
    let supply = window_event_listener_untyped("copy", move |event| {
        if let Some(data) = event.unchecked_ref::<ClipboardEvent>().clipboard_data() {
            _ = data.set_data("text/plain", &text);
            event.prevent_default();
        }
    });
    let copied = document().unchecked_into::<HtmlDocument>().exec_command("copy");
    supply.remove();
    copied == Ok(true)
}
