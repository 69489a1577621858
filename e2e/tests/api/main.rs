//! The host through its RPC and its WebSocket.

mod access;
mod commands;
mod crashes;
mod goal;
mod live;
mod rounds;
mod sessions;
mod startup;
mod turns;
