//! Where a feature joins the loop.

use std::path::Path;

use async_trait::async_trait;
use shared::{event::TurnOutcome, message::Author, rpc::RpcError};

use super::{Observation, Turn};
use crate::{
    session::Session,
    tools::{ToolError, Tools},
};

/// Methods that take the session run in its task, and their events share the loop's commit.
/// The async ones run in the turn's task, and are dropped by a cancel.
#[async_trait]
pub trait Hook: Send + Sync {
    /// No turn is running and no prompt is due. The hook may start a turn.
    fn idle(&self, _session: &mut Session) {}

    async fn turn_started(&self, _turn: &Turn) -> Result<(), RpcError> {
        Ok(())
    }

    /// Tools that depend on the session. They hold for the whole turn, and for its children.
    async fn add_tools(&self, _turn: &Turn, _tools: &mut Tools) -> Result<(), RpcError> {
        Ok(())
    }

    /// Slow work that must be done before the model's next step.
    async fn prepare_step(&self, _turn: &Turn) -> Result<(), RpcError> {
        Ok(())
    }

    /// The last chance to halt the turn before it spends anything. It may come twice for one request.
    fn before_request(&self, _session: &mut Session) {}

    /// The place to log what the model must be told.
    fn before_step(&self, _session: &mut Session) {}

    /// A tool that may change the workspace is about to run.
    async fn before_change(&self, _turn: &Turn) -> Result<(), RpcError> {
        Ok(())
    }

    /// A file tool is about to change the file at this real path. An error refuses the change.
    async fn before_write(&self, _turn: &Turn, _file: &Path) -> Result<(), ToolError> {
        Ok(())
    }

    fn tool_finished(&self, _session: &mut Session, _observation: Observation) {}

    /// The model has had its last word, and the turn is still open.
    async fn steps_ended(&self, _turn: &Turn, _outcome: &TurnOutcome) -> Result<(), RpcError> {
        Ok(())
    }

    fn turn_ended(&self, _session: &mut Session, _source: Author, _outcome: &TurnOutcome) {}

    /// The session has just been made as a copy of another.
    fn forked(&self, _session: &mut Session) {}

    /// A person asked the session to stop.
    fn cancelled(&self, _session: &mut Session) {}

    /// The host is going down, or went down, while it owned the session.
    fn interrupted(&self, _session: &mut Session) {}
}
