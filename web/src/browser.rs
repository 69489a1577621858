//! Small wrappers around the browser's own services.

use std::time::Duration;

use leptos::prelude::{document, request_animation_frame, set_timeout, window};
use shared::units::UnixMillis;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, HtmlElement, KeyboardEvent, Url};

/// Safari ends a composition before the key that confirmed it arrives, and marks that key with this code.
const IME_KEY_CODE: u32 = 229;

pub fn now() -> UnixMillis {
    UnixMillis(js_sys::Date::now() as u64)
}

/// `crypto.randomUUID` exists only in a secure context; `getRandomValues` exists everywhere.
pub fn random_id() -> Option<String> {
    let mut bytes = [0; 16];
    window().crypto().ok()?.get_random_values_with_u8_array(&mut bytes).ok()?;
    Some(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

pub fn reload() {
    _ = window().location().reload();
}

pub fn mark_root(attribute: &str, value: &str) {
    _ = document().document_element().map(|root| root.set_attribute(attribute, value));
}

pub fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// The address of the wasm file that this page runs.
pub fn own_build() -> Option<String> {
    document().query_selector("link[rel=preload]").ok()??.get_attribute("href")
}

pub fn download(name: &str, text: &str) -> Result<(), JsValue> {
    // With a text type, a browser may add an extension of its own.
    let options = BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let file = Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&text.into()), &options)?;
    let address = Url::create_object_url_with_blob(&file)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    set_timeout(move || _ = Url::revoke_object_url(&address), Duration::from_secs(60));
    Ok(())
}

pub fn after_paint(act: impl FnOnce() + 'static) {
    request_animation_frame(move || set_timeout(act, Duration::ZERO));
}

pub async fn wait(time: Duration) {
    let timer =
        js_sys::Promise::new(&mut |resolve, _| set_timeout(move || _ = resolve.call0(&resolve), time));
    _ = wasm_bindgen_futures::JsFuture::from(timer).await;
}

/// Whether the key belongs to an input method instead of the page.
pub fn is_composing(key: &KeyboardEvent) -> bool {
    key.is_composing() || key.key_code() == IME_KEY_CODE
}
