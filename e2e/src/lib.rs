//! The harness for tests of the whole product. Only the model is scripted.

mod api;
mod host;
mod socket;
mod wait;

pub use scripted::{Gate, Reply, ScriptedModel, Seen};
pub use serde_json::{Value, json};

pub use self::{
    api::{Api, Log, Refusal, Session},
    host::{Host, Setup},
    socket::Socket,
    wait::{eventually, until},
};
