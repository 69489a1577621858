//! Plain elements as functions. Each `view!` is a type of its own and adds code to the page; these are one each.

use std::{hash::Hash, sync::Arc};

use leptos::{ev, prelude::*};
use shared::ids::SessionId;

use crate::{
    app::App,
    controls::link,
    route,
    widgets::{Icon, icon},
};

type Shared<T> = Arc<dyn Fn() -> T + Send + Sync>;

pub fn nothing() -> AnyView {
    ().into_any()
}

pub fn maybe(view: Option<AnyView>) -> AnyView {
    view.unwrap_or_else(nothing)
}

pub fn group(views: Vec<AnyView>) -> AnyView {
    views.into_any()
}

pub fn div(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

pub fn span(class: &'static str, text: String) -> AnyView {
    view! { <span class=class>{text}</span> }.into_any()
}

pub fn paragraph(class: &'static str, text: String) -> AnyView {
    view! { <p class=class>{text}</p> }.into_any()
}

pub fn heading(text: String) -> AnyView {
    view! { <h3>{text}</h3> }.into_any()
}

pub fn list(class: &'static str, items: Vec<AnyView>) -> AnyView {
    let items: Vec<_> = items.into_iter().map(|item| view! { <li>{item}</li> }).collect();
    view! { <ul class=class>{items}</ul> }.into_any()
}

/// A box that may scroll, and so takes the keyboard's focus.
pub fn scrolling(class: &'static str, content: AnyView) -> AnyView {
    view! { <div class=class tabindex="0">{content}</div> }.into_any()
}

/// A named group. `mark` is a `data-` attribute and its value.
pub fn card(
    class: &'static str,
    mark: (&'static str, &'static str),
    label: String,
    children: Vec<AnyView>,
) -> AnyView {
    view! { <div class=class role="group" aria-label=label>{children}</div> }.attr(mark.0, mark.1).into_any()
}

/// Drawn again whenever a signal that `draw` reads changes.
pub fn live(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Shared<AnyView>) -> AnyView {
        (move || draw()).into_any()
    }
    erased(Arc::new(draw))
}

/// Each key is drawn once, and keeps its elements for as long as it is among `keys`.
pub fn keyed<K: Clone + Eq + Hash + Send + Sync + 'static>(
    keys: impl Fn() -> Vec<K> + Send + Sync + 'static,
    draw: impl Fn(K) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased<K: Clone + Eq + Hash + Send + Sync + 'static>(
        keys: Shared<Vec<K>>,
        draw: Arc<dyn Fn(K) -> AnyView + Send + Sync>,
    ) -> AnyView {
        view! { <For each=move || keys() key=K::clone children=move |key| draw(key) /> }.into_any()
    }
    erased(Arc::new(keys), Arc::new(draw))
}

/// Drawn once each time that `shown` turns true.
pub fn when(
    shown: impl Fn() -> bool + Send + Sync + 'static,
    draw: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased(shown: Shared<bool>, draw: Shared<AnyView>) -> AnyView {
        keyed(move || if shown() { vec![0u64] } else { Vec::new() }, move |_| untrack(&*draw))
    }
    erased(Arc::new(shown), Arc::new(draw))
}

/// A `<details>` whose body exists only while it is open.
pub fn fold(
    class: &'static str,
    summary: Vec<AnyView>,
    body: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased(class: &'static str, summary: Vec<AnyView>, body: Shared<AnyView>) -> AnyView {
        let open = RwSignal::new(false);
        let toggled = move |event| open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
        view! {
            <details class=class open=move || open.get() on:toggle=toggled>
                <summary>{summary} {icon(Icon::CHEVRON)}</summary>
                {when(move || open.get(), move || body())}
            </details>
        }
        .into_any()
    }
    erased(class, summary, Arc::new(body))
}

pub fn session_link(app: App, session: SessionId, words: String) -> AnyView {
    link("link", route::path_of(&session), words.into_any(), Box::new(move || app.open(session.clone())))
}

/// A field for text. Enter submits it. Escape leaves it for the composer, and cancels if that is possible.
pub struct Field {
    pub label: String,
    pub placeholder: String,
    pub value: RwSignal<String>,
    pub focused: bool,
    pub submit: Callback<()>,
    pub cancel: Option<Callback<()>>,
}

impl Field {
    pub fn view(self) -> AnyView {
        let Self { label, placeholder, value, focused, submit, cancel } = self;
        let input = NodeRef::<leptos::html::Textarea>::new();
        input.on_load(move |input| {
            input.set_value(&value.get_untracked());
            if focused {
                _ = input.focus();
            }
        });
        let on_key = move |key: ev::KeyboardEvent| {
            match key.key().as_str() {
                _ if crate::browser::is_composing(&key) => return,
                "Enter" if !key.shift_key() => submit.run(()),
                "Escape" => {
                    crate::composer::focus();
                    if let Some(cancel) = cancel {
                        cancel.run(());
                    }
                }
                _ => return,
            }
            key.prevent_default();
        };
        view! {
            <textarea
                class="entry"
                rows="1"
                node_ref=input
                aria-label=label
                placeholder=placeholder
                on:input=move |event| value.set(event_target_value(&event))
                on:keydown=on_key
            ></textarea>
        }
        .into_any()
    }
}

pub fn toggle(label: String, on: RwSignal<bool>) -> AnyView {
    let changed = move |event| on.set(event_target_checked(&event));
    view! { <label class="toggle"><input type="checkbox" checked=on.get_untracked() on:change=changed />{label}</label> }
        .into_any()
}
