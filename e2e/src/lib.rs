//! The harness for tests of the whole product. Only the model is scripted.

mod api;
mod host;
pub mod page;
mod socket;
mod terminal;
mod wait;

pub use scripted::{Gate, Reply, ScriptedModel, Seen};
pub use serde_json::{Value, json};

pub use self::{
    api::{Api, Log, Refusal, Session},
    host::{Host, Setup},
    page::Page,
    socket::Socket,
    terminal::{Terminal, command_line},
    wait::{eventually, until},
};

#[track_caller]
pub fn has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "no `{part}` in: {:.3000}", text.as_ref());
}
