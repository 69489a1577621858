//! The goal's RPC methods.

use std::sync::Arc;

use shared::{
    goal::{Goal, Hold, TermsPatch, transition::Operation},
    rpc::{ErrorCode, RpcError, goal::*},
};

use super::{change, current};
use crate::{DuplicateName, Host, Registry, session::Session};

pub(super) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(get)?;
    registry.method(|host, CreateGoal(request)| operate(host, request, Operation::Create))?;
    registry.method(|host, EditGoal(request)| operate(host, request, Operation::Edit))?;
    registry.method(|host, PauseGoal(request)| operate(host, request, |_| Operation::Pause(Hold::Paused)))?;
    registry.method(|host, ResumeGoal(request)| operate(host, request, |_| Operation::Resume))?;
    registry.method(|host, ClearGoal(request)| operate(host, request, |_| Operation::Clear))
}

async fn get(host: Arc<Host>, body: GetGoal) -> Result<GoalView, RpcError> {
    let session = host.store.record(&body.session_id).await?.key;
    Ok(GoalView { goal: host.store.state(session).await?.goal.current })
}

async fn operate(
    host: Arc<Host>,
    GoalRequest { session_id, seen, patch }: GoalRequest,
    operation: fn(TermsPatch) -> Operation,
) -> Result<GoalView, RpcError> {
    let has_terms = !patch.is_empty();
    let operation = operation(patch);
    if has_terms && !matches!(operation, Operation::Create(_) | Operation::Edit(_)) {
        return Err(
            ErrorCode::BadRequest.with("Only goal.create and goal.edit take an objective or options.")
        );
    }
    let operate = move |session: &mut Session| {
        if seen.is_some() && seen != current(session).map(Goal::reference) {
            return Err(ErrorCode::StaleGoal.with("The goal has changed since you last saw it."));
        }
        change(session, operation).map_err(|error| ErrorCode::GoalError.with(error))?;
        Ok(GoalView { goal: current(session).cloned() })
    };
    host.session(&session_id).await?.call(operate).await?
}
