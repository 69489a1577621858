//! The model layer against the scripted server, in every protocol.

mod answers;
mod catalog;
mod dialects;
mod failures;
mod history;
mod host;
mod rig;
mod strictness;
