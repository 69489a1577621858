//! Form controls and links. None is generic over a closure, so the page holds one copy of each.

use leptos::{ev, prelude::*};
use web_sys::HtmlSelectElement;

use crate::{
    markup::{group, live},
    route,
    widgets::{Icon, icon},
};

/// A value and the words that stand for it.
pub type Choice = (String, String);

pub fn select(
    label: String,
    choices: Signal<Vec<Choice>>,
    current: Signal<String>,
    pick: Box<dyn Fn(String)>,
) -> AnyView {
    let options = move || {
        let current = current.get();
        let option = |(value, words): Choice| {
            let selected = value == current;
            view! { <option value=value prop:selected=selected>{words}</option> }.into_any()
        };
        group(choices.get().into_iter().map(option).collect())
    };
    // It shows `current` alone, so a pick that the host refuses never looks as if it held.
    let change = move |event: ev::Event| {
        let select: HtmlSelectElement = event_target(&event);
        let picked = select.value();
        select.set_value(&current.get_untracked());
        pick(picked);
    };
    let title = label.clone();
    view! { <select title=title aria-label=label on:change=change>{live(options)}</select> }.into_any()
}

pub fn labelled(label: String, control: AnyView) -> AnyView {
    view! { <label class="field"><span>{label}</span>{control}</label> }.into_any()
}

pub fn input(name: &'static str, kind: &'static str, value: RwSignal<String>, hint: String) -> AnyView {
    view! {
        <input
            name=name
            type=kind
            placeholder=hint
            autocomplete="off"
            spellcheck="false"
            prop:value=move || value.get()
            on:input=move |event| value.set(event_target_value(&event))
        />
    }
    .into_any()
}

/// Enter in any field submits it, as its button does.
pub fn form(fields: Vec<AnyView>, action: String, submit: Box<dyn Fn()>) -> AnyView {
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        submit();
    };
    view! { <form on:submit=submit>{fields}<button class="button primary">{action}</button></form> }
        .into_any()
}

/// A wide button with an icon before its words.
pub fn action(class: &'static str, shape: Icon, label: String, act: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| act()>{icon(shape)}{label}</button> }
        .into_any()
}

/// A link that the page follows itself, unless the click asks for a new tab.
pub fn link(class: &'static str, address: String, content: AnyView, follow: Box<dyn Fn()>) -> AnyView {
    let click = move |click: ev::MouseEvent| {
        if route::take_click(&click) {
            follow();
        }
    };
    view! { <a class=class href=address on:click=click>{content}</a> }.into_any()
}
