//! The host through its RPC and its WebSocket.

mod access;
mod assist;
mod commands;
mod compaction;
mod goal;
mod installation;
mod language;
mod library;
mod live;
mod rounds;
mod sessions;
mod settings;
mod startup;
mod turns;
