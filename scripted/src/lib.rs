//! A model server that answers from a script, and refuses what a real provider would refuse.
//!
//! One script serves every protocol; the request's path picks the one that is spoken.

mod protocol;
mod reply;
mod rules;
mod seen;
mod server;

pub use self::{
    reply::{Gate, Reply},
    seen::{Role, Seen, SeenCall, SeenMessage},
    server::ScriptedModel,
};
