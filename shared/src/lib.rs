//! What the host and every client agree on: events, the RPC, and the folds over a session's log.
//!
//! Nothing here does I/O or reads a clock, so all of it builds for the page too.

pub mod approval;
pub mod asking;
pub mod checkpoint;
pub mod clamp;
pub mod command;
pub mod compose;
pub mod event;
pub mod goal;
pub mod ids;
pub mod json;
pub mod language;
pub mod live;
pub mod markdown;
pub mod message;
pub mod quoting;
pub mod rpc;
pub mod settings;
pub mod state;
pub mod terminal;
pub mod timeline;
pub mod todo;
pub mod transcript;
pub mod units;
pub mod worktree;
