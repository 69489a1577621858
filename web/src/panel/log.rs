//! The log as it is stored, newest first, and what the model was sent with each request.

use js_sys::{JSON, Reflect};
use leptos::prelude::*;
use shared::{
    event::EventBody,
    ids::Seq,
    message::Block,
    rpc::assist::{GetRequest, Role, SentMessage, SentRequest},
};
use wasm_bindgen::JsValue;

use super::{Events, events::Logged};
use crate::{
    clipboard::copy_button,
    markup::{card, div, fold, group, heading, keyed, live, maybe, scrolling, span, when},
    session::Session,
    text,
    widgets::{button, clamped, preformatted},
};

const GIST_BYTES: usize = 120;

pub fn log(session: Session) -> AnyView {
    let (events, requests_only) = (Events::follow(session), RwSignal::new(false));
    let seqs = move || {
        let (loaded, requests_only) = (events.loaded.read(), requests_only.get());
        let shown = loaded.iter().rev().filter(|logged| !requests_only || is_request(logged));
        shown.map(|logged| logged.event.seq.0).collect()
    };
    let entry = move |seq| {
        let loaded = events.loaded.read_untracked();
        let place = loaded.binary_search_by_key(&seq, |logged| logged.event.seq.0);
        maybe(place.ok().map(|place| entry(session, &loaded[place])))
    };
    let older = move || button("button older", text::load_older_events(), move || events.load_older());
    group(vec![
        crate::markup::toggle(text::requests_only(), requests_only),
        div("entries log", vec![keyed(seqs, entry)]),
        when(move || events.has_older(), older),
    ])
}

fn is_request(logged: &Logged) -> bool {
    matches!(logged.event.body, EventBody::RequestHeader(_))
}

fn entry(session: Session, logged: &Logged) -> AnyView {
    let (json, seq, is_request) = (logged.json.clone(), logged.event.seq, is_request(logged));
    let kind = JSON::parse(&json).and_then(|event| Reflect::get(&event, &"type".into()));
    let time = js_sys::Date::new(&(logged.event.time.0 as f64).into());
    let summary = vec![
        span("aside seq", seq.to_string()),
        span("name mono", kind.ok().and_then(|kind| kind.as_string()).unwrap_or_default()),
        span("clipped", if is_request { text::what_was_sent() } else { String::new() }),
        span("aside", format!("{:02}:{:02}:{:02}", time.get_hours(), time.get_minutes(), time.get_seconds())),
    ];
    let body =
        move || group(vec![maybe(is_request.then(|| request(session, seq))), verbatim(indented(&json))]);
    fold("fold event", summary, body)
}

fn indented(json: &str) -> String {
    let pretty = |value| JSON::stringify_with_replacer_and_space(&value, &JsValue::NULL, &2.into());
    JSON::parse(json).and_then(pretty).map_or_else(|_| json.into(), String::from)
}

fn verbatim(text: String) -> AnyView {
    let whole = text.clone();
    div(
        "verbatim",
        vec![
            scrolling("listing", clamped(text, preformatted)),
            copy_button(text::copy(), move || whole.clone()),
        ],
    )
}

fn request(session: Session, seq: Seq) -> AnyView {
    let sent = RwSignal::new(None);
    session.request(GetRequest { session_id: session.id(), seq }, move |request| drop(sent.try_set(request)));
    let draw = |SentRequest { model, system, tools, messages }: &SentRequest| {
        let mut parts = vec![
            heading(text::sent_to(model)),
            piece(text::system_prompt(), system.clone()),
            piece(text::tool_definitions(), indented(tools)),
        ];
        parts.extend(messages.iter().map(message));
        card("sent", ("data-sent-request", ""), text::what_was_sent(), parts)
    };
    live(move || maybe(sent.read().as_ref().map(draw)))
}

fn message(SentMessage { role, content, calls }: &SentMessage) -> AnyView {
    let role = match role {
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool",
    };
    let blocks = content.iter().map(|block| match block {
        Block::Text { text } => text.clone(),
        Block::Image { media_type, .. } => format!("[{}]", media_type.mime()),
    });
    let calls = calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
    let pieces: Vec<_> = blocks.filter(|block| !block.is_empty()).chain(calls).collect();
    piece(role.into(), pieces.join("\n\n"))
}

fn piece(name: String, text: String) -> AnyView {
    let gist = text[..text.floor_char_boundary(GIST_BYTES)].to_owned();
    fold("fold", vec![span("name", name), span("clipped", gist)], move || verbatim(text.clone()))
}
