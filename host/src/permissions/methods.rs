//! How a person answers, and sees or revokes what they allowed.

use std::sync::Arc;

use shared::{
    approval::{ApprovalAnswer, Decision},
    asking::QuestionAnswer,
    ids::Seq,
    rpc::{Done, ErrorCode, RpcError, approval::*},
};

use super::{asking::deliver, rules};
use crate::{
    DuplicateName, Host, Registry,
    commands::{Command, CommandError, CommandResult},
    session::Session,
    text::printable,
};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(answer_approval)?;
    registry.method(answer_question)?;
    registry.method(list_rules)?;
    registry.method(revoke_rule)?;
    let command = Command::immediate("rules", "List or revoke what you have allowed", rules_command);
    registry.command(command.hint("[revoke N]"))
}

async fn answer_approval(host: Arc<Host>, body: AnswerApproval) -> Result<Done, RpcError> {
    let AnswerApproval { session_id, request, decision, note } = body;
    let note = note.filter(|note| !note.trim().is_empty());
    if note.is_some() && decision != Decision::Deny {
        return Err(ErrorCode::BadRequest.with("A note goes only with a denial."));
    }
    let answer = move |session: &mut Session| {
        let asked = session.state().asking.approval(request).ok_or_else(|| closed(request))?;
        if decision == Decision::Always {
            rules::keep_always(session, asked.rule.clone())?;
        }
        deliver(session, request, ApprovalAnswer { request, decision, note });
        Ok(Done {})
    };
    host.session(&session_id).await?.call(answer).await?
}

async fn answer_question(host: Arc<Host>, body: AnswerQuestion) -> Result<Done, RpcError> {
    let AnswerQuestion { session_id, request, answer } = body;
    let answer = answer.filter(|answer| !answer.trim().is_empty());
    let answer = move |session: &mut Session| {
        session.state().asking.question(request).ok_or_else(|| closed(request))?;
        deliver(session, request, QuestionAnswer { request, answer });
        Ok(Done {})
    };
    host.session(&session_id).await?.call(answer).await?
}

fn closed(request: Seq) -> RpcError {
    ErrorCode::NotFound
        .with(format!("Request {request} is not waiting: it may have been answered or withdrawn."))
}

async fn list_rules(host: Arc<Host>, body: ListRules) -> Result<Rules, RpcError> {
    host.session(&body.session_id).await?.call(|session| rules::list(session)).await?
}

async fn revoke_rule(
    host: Arc<Host>,
    RevokeRule { session_id, rule }: RevokeRule,
) -> Result<Rules, RpcError> {
    let revoke = move |session: &mut Session| {
        rules::revoke(session, rule)?;
        rules::list(session)
    };
    host.session(&session_id).await?.call(revoke).await?
}

fn rules_command(session: &mut Session, args: &str) -> CommandResult {
    let Rules { session: for_session, always } = rules::list(session)?;
    let always = always.into_iter().map(|rule| ("Always", rule));
    let mut numbered = (1..).zip(always.chain(for_session.into_iter().map(|rule| ("This session", rule))));
    let text = match args.split_whitespace().collect::<Vec<_>>()[..] {
        [] => {
            let lines: Vec<_> =
                numbered.map(|(number, (span, rule))| format!("{number}. {span}: {rule}")).collect();
            if lines.is_empty() { "No approval is remembered here.".into() } else { lines.join("\n") }
        }
        ["revoke", wanted] => {
            let found = numbered.find(|(number, _)| wanted.parse::<usize>() == Ok(*number));
            let missing = || CommandError::new(format!("There is no rule {wanted}. /rules lists them."));
            let (_, (_, rule)) = found.ok_or_else(missing)?;
            rules::revoke(session, rule.clone())?;
            format!("Revoked: {rule}")
        }
        _ => return Err(CommandError::new("Usage: /rules, or /rules revoke N")),
    };
    Ok(printable(&text).into())
}
