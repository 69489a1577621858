//! The token: from the link into local storage, and the screen for a browser that has none.

use leptos::{ev, prelude::*};

use crate::{browser, route, storage::Storage, text, widgets::logo};

const KEY: &str = "goalpost.token";
const MARK: &str = "#token=";

pub fn take() -> Option<String> {
    // Opening the link in a tab that is already at its path loads nothing by itself.
    window_event_listener(ev::hashchange, |_| {
        if take_from_address().is_some() {
            browser::reload();
        }
    });
    take_from_address().or_else(|| Storage::Local.get(KEY))
}

fn take_from_address() -> Option<String> {
    let token = in_link(&window().location().hash().ok()?)?;
    Storage::Local.set(KEY, &token);
    route::replace_address(&(route::current_path() + &window().location().search().unwrap_or_default()));
    Some(token)
}

fn in_link(link: &str) -> Option<String> {
    let (_, token) = link.split_once(MARK)?;
    Some(js_sys::decode_uri_component(token).map_or_else(|_| token.into(), String::from))
        .filter(|token: &String| !token.is_empty())
}

pub fn screen(was_refused: bool) -> AnyView {
    let pasted = RwSignal::new(String::new());
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let pasted = pasted.get_untracked();
        Storage::Local.set(KEY, in_link(pasted.trim()).as_deref().unwrap_or(pasted.trim()));
        browser::reload();
    };
    view! {
        <main class="plain-screen" data-token-screen="">
            {logo()}
            <h1>{text::token_title()}</h1>
            {was_refused.then(|| view! { <p class="refused" role="alert">{text::token_refused()}</p> })}
            <p>{text::token_help()}</p>
            <pre>"goalpost"</pre>
            <form on:submit=submit>
                <label for="token">{text::token_label()}</label>
                <input
                    id="token"
                    type="password"
                    autocomplete="off"
                    required
                    on:input=move |event| pasted.set(event_target_value(&event))
                />
                <button class="button primary">{text::token_submit()}</button>
            </form>
        </main>
    }
    .into_any()
}
