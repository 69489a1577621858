//! The Goalpost host. `docs/architecture.md` is the map.

pub mod agent;
mod assist;
pub mod checkpoint;
pub mod cli;
mod client;
pub mod commands;
mod config;
mod connections;
mod data_dir;
mod fork;
mod goal;
mod host;
mod http;
mod json;
mod library;
mod mcp;
pub mod model;
mod permissions;
mod registry;
mod sandbox;
mod secrets;
mod server;
pub mod session;
pub mod shell;
mod store;
mod team;
mod text;
pub mod tools;
mod trust;
mod worktree;

pub use self::{
    host::Host,
    registry::{DuplicateName, Registry},
};

/// An identifier that nobody can guess.
fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
