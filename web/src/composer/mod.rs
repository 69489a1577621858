//! Where a person types. Whether that is a command or a message is the host's decision.

mod draft;
mod images;
mod menu;
mod pickers;
mod queue;
mod recall;
mod strip;

use leptos::{ev, html, prelude::*};
use shared::{compose, event::PromptMode, rpc::session::Cancel};

use self::menu::Menu;
pub use self::{
    draft::{Draft, Problem},
    recall::Recall,
};
use crate::{
    browser,
    markup::{div, group, paragraph, when},
    reactive::{effect, memo},
    session::Session,
    text,
    widgets::{Icon, icon, icon_button},
};

pub fn focus() {
    browser::focus("[data-composer]");
}

pub fn composer(session: Session) -> AnyView {
    let draft = session.draft;
    let input = NodeRef::<html::Textarea>::new();
    let menu = Menu::new(session, input);
    images::take_drops(session);
    let in_turn = memo(move || session.state.read().turn.is_some());
    let running = memo(move || session.state.read().is_running());
    let is_empty = memo(move || draft.is_empty());
    let is_shell = memo(move || compose::shell_command(&draft.text()).is_some());

    // Set only when it differs: writing a textarea's value would end an input method's composition.
    effect(move || {
        if let (Some(input), text) = (input.get(), draft.text())
            && input.value() != *text
        {
            input.set_value(&text);
        }
    });
    effect(move || {
        if let Some(input) = input.get().filter(|_| session.is_loaded()) {
            input.set_disabled(false);
            // Focus needs a layout, and the frame makes one anyway.
            request_animation_frame(move || _ = input.focus());
        }
    });

    let stop = move || session.act(Cancel { session_id: session.id() });
    let escape = window_event_listener(ev::keydown, move |key| {
        if key.key() != "Escape" || key.default_prevented() || browser::is_composing(&key) {
            return;
        }
        if session.panel.get_untracked().is_some() {
            session.panel.set(None);
        } else if running.get_untracked() {
            stop();
        }
    });
    on_cleanup(move || escape.remove());

    let on_key = move |key: ev::KeyboardEvent| {
        if browser::is_composing(&key) {
            return;
        }
        if menu.take_key(&key) || (!key.shift_key() && session.recall.take_key(&key.key(), draft)) {
            key.prevent_default();
        } else if key.key() == "Enter" && !key.shift_key() {
            key.prevent_default();
            menu.close();
            let steers = key.ctrl_key() || key.meta_key();
            session.send_draft(if steers { PromptMode::Steer } else { PromptMode::Queue }, key.alt_key());
        }
    };
    let on_input = move |event: ev::Event| {
        draft.set(event_target_value(&event));
        menu.refresh();
    };
    // An office program copies its selection as rich text and as a picture. The text is what is meant.
    let on_paste = move |paste: ev::ClipboardEvent| {
        let data = paste.clipboard_data().filter(|data| !data.types().includes(&"text/rtf".into(), 0));
        if images::attach(session, data.and_then(|data| data.files())) {
            paste.prevent_default();
        }
    };
    let send = move |mode| {
        menu.close();
        session.send_draft(mode, false);
        focus();
    };
    let steer = move || {
        view! {
            <button class="button" data-steer="" title=text::steer_help() on:click=move |_| send(PromptMode::Steer)>
                {text::steer()}
            </button>
        }
        .into_any()
    };
    let send_label = move || if in_turn.get() { text::enqueue() } else { text::send() };
    let field = view! {
        <textarea
            data-composer=""
            node_ref=input
            disabled
            rows=move || draft.text().split('\n').take(12).count().to_string()
            aria-label=text::message()
            aria-autocomplete="list"
            aria-controls=move || menu.is_open().then_some(menu::ID)
            aria-activedescendant=move || menu.selected_id()
            placeholder=move || if in_turn.get() { text::placeholder_running() } else { text::placeholder() }
            on:input=on_input
            on:keydown=on_key
            on:paste=on_paste
            on:blur=move |_| menu.close()
        ></textarea>
    };
    let send_button = view! {
        <button
            class="round send"
            title=send_label
            aria-label=send_label
            disabled=move || is_empty.get() || !session.is_loaded()
            on:click=move |_| send(PromptMode::Queue)
        >
            {icon(Icon::UP)}
        </button>
    };
    let chips = [images::picker, pickers::model_picker, pickers::permissions_picker, pickers::meter];
    let controls = vec![
        div("chips", chips.map(|chip| chip(session)).into()),
        when(move || in_turn.get() && !is_empty.get(), steer),
        when(move || running.get(), move || icon_button("round stop", Icon::STOP, text::stop(), stop)),
        send_button.into_any(),
    ];
    let parts = vec![
        menu.view(),
        images::thumbnails(session),
        field.into_any(),
        when(move || is_shell.get(), || paragraph("shell-note", text::runs_in_shell())),
        div("controls", controls),
    ];
    group(vec![queue::queue(session), strip::error_strip(session), div("composer", parts)])
}
