//! An approval, asked in the editor.

use agent_client_protocol::v1::schema as acp;
use shared::{
    approval::{Action, ApprovalRequest, Decision},
    asking::Open,
    ids::SessionId,
    quoting,
    rpc::{ErrorCode, approval::AnswerApproval},
};

use super::{Editor, tool};
use crate::client::{Connection, wording};

/// Dropping it, as when another client has answered, takes the request back from the editor.
pub(super) async fn ask(
    connection: Connection,
    editor: Editor,
    session_id: SessionId,
    open: Open<ApprovalRequest>,
) {
    let offered = wording::decisions(&open.asked);
    let options = offered.iter().map(|(decision, label)| {
        let (id, kind) = option(*decision);
        acp::PermissionOption::new(id, label, kind)
    });
    let request = acp::RequestPermissionRequest::new(session_id.to_string(), card(&open), options.collect());
    let (decision, note) = match editor.send_request(request).block_task().await.map(|answer| answer.outcome)
    {
        Ok(acp::RequestPermissionOutcome::Selected(selected)) => {
            let mut decisions = offered.into_iter().map(|(decision, _)| decision);
            let chosen = decisions.find(|decision| option(*decision).0 == &*selected.option_id.0);
            (chosen.unwrap_or(Decision::Deny), None)
        }
        Err(error) if !editor.is_incoming_closed() => {
            (Decision::Deny, Some(format!("The editor could not ask: {}", error.message)))
        }
        // The turn is being cancelled, or the editor has gone and another client may still answer.
        _ => return,
    };
    match connection.call(AnswerApproval { session_id, request: open.seq, decision, note }).await {
        Err(error) if error.code != ErrorCode::NotFound => tracing::error!("an approval was lost: {error}"),
        _ => {}
    }
}

fn option(decision: Decision) -> (&'static str, acp::PermissionOptionKind) {
    match decision {
        Decision::Once => ("once", acp::PermissionOptionKind::AllowOnce),
        Decision::Session => ("session", acp::PermissionOptionKind::AllowAlways),
        Decision::Always => ("always", acp::PermissionOptionKind::AllowAlways),
        Decision::Deny => ("deny", acp::PermissionOptionKind::RejectOnce),
    }
}

/// A request that belongs to no call in this session gets a card of its own.
fn card(Open { seq, asked }: &Open<ApprovalRequest>) -> acp::ToolCallUpdate {
    let (verb, object) = wording::action(&asked.action);
    let mut content = vec![tool::verbatim(&object)];
    if let Action::Write { path, diff } = &asked.action {
        content.extend(tool::hunks(path, diff));
    }
    content.extend(wording::grounds(asked).map(|ground| quoting::escape(&ground).into()));
    let fields = acp::ToolCallUpdateFields::new()
        .title(format!("{verb} {}", wording::brief(&object)))
        .content(content);
    acp::ToolCallUpdate::new(asked.call.unwrap_or(*seq).to_string(), fields)
}
