//! The goal's RPC methods.

use std::sync::Arc;

use shared::{
    goal::{
        Goal, GoalRef, Hold, TermsPatch,
        transition::{GoalError, Operation},
    },
    rpc::{ErrorCode, RpcError, goal::*},
};

use super::{Working, change, current, protection::Settlement};
use crate::{DuplicateName, Host, Registry, session::Session};

pub(super) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(get)?;
    registry.method(list)?;
    registry.method(|host, CreateGoal(request)| operate(host, request, Operation::Create))?;
    registry.method(|host, EditGoal(request)| operate(host, request, Operation::Edit))?;
    registry.method(|host, PauseGoal(request)| operate(host, request, |_| Operation::Pause(Hold::Paused)))?;
    registry.method(|host, ResumeGoal(request)| operate(host, request, |_| Operation::Resume))?;
    registry.method(|host, ClearGoal(request)| operate(host, request, |_| Operation::Clear))?;
    registry.method(|host, AcceptProtected(request)| settle(host, request, Settlement::Accept))?;
    registry.method(|host, RestoreProtected(request)| settle(host, request, Settlement::Restore))
}

async fn get(host: Arc<Host>, body: GetGoal) -> Result<GoalView, RpcError> {
    let session = host.store.record(&body.session_id).await?.key;
    Ok(GoalView { goal: host.store.state(session).await?.goal.current })
}

async fn list(host: Arc<Host>, _: ListGoals) -> Result<GoalList, RpcError> {
    let mut goals = Vec::new();
    for record in host.store.sessions_having("$.goal.current.phase", "complete").await? {
        let goal = host.store.state(record.key).await?.goal.unfinished().cloned();
        goals.extend(goal.map(|goal| ListedGoal {
            session_id: record.id,
            workspace: record.workspace,
            goal,
        }));
    }
    Ok(GoalList { goals })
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
        require_seen(session, seen)?;
        change(session, operation).map_err(|error| ErrorCode::GoalError.with(error))?;
        Ok(GoalView { goal: current(session).cloned() })
    };
    host.session(&session_id).await?.call(operate).await?
}

async fn settle(host: Arc<Host>, request: GoalRequest, how: Settlement) -> Result<GoalView, RpcError> {
    let begin = move |session: &mut Session| {
        require_seen(session, request.seen)?;
        Working::on(session).ok_or_else(|| ErrorCode::GoalError.with(GoalError::NoGoal))
    };
    host.session(&request.session_id).await?.call(begin).await??.settle(how).await?;
    get(host, GetGoal { session_id: request.session_id }).await
}

fn require_seen(session: &Session, seen: Option<GoalRef>) -> Result<(), RpcError> {
    session.refuse_if_child()?;
    if seen.is_some() && seen != current(session).map(Goal::reference) {
        return Err(ErrorCode::StaleGoal.with("The goal has changed since you last saw it."));
    }
    Ok(())
}
