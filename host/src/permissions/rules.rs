//! Approvals that last. Those for always are kept in the data folder, out of any repository's reach.

use std::{io, path::PathBuf};

use shared::{
    approval::{Action, ApprovalRequest, Rule},
    event::EventBody,
    rpc::{ErrorCode, RpcError, approval::Rules},
};

use super::command_rule::has_prefix;
use crate::{data_dir::DataDir, session::Session};

pub(super) fn allows(rule: &Rule, request: &ApprovalRequest) -> bool {
    let (Action::Command { command } | Action::Check { command }) = &request.action else {
        return *rule == request.rule;
    };
    let (Rule::Prefix { reach: needed, .. } | Rule::Exact { reach: needed, .. }) = &request.rule else {
        return false;
    };
    match rule {
        Rule::Prefix { words, reach } => reach >= needed && has_prefix(command, words),
        Rule::Exact { command: allowed, reach } => reach >= needed && allowed == command,
        _ => false,
    }
}

pub(super) fn list(session: &Session) -> Result<Rules, RpcError> {
    let always = session.host().data.read_json(&file(session)).map_err(|error| failure(session, &error))?;
    Ok(Rules { session: session.state().asking.rules.clone(), always })
}

pub(super) fn keep_always(session: &Session, rule: Rule) -> Result<(), RpcError> {
    change(session, |rules| {
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    })
}

pub(super) fn revoke(session: &mut Session, rule: Rule) -> Result<(), RpcError> {
    let rules = list(session)?;
    if rules.always.contains(&rule) {
        change(session, |rules| rules.retain(|kept| *kept != rule))?;
    } else if !rules.session.contains(&rule) {
        return Err(ErrorCode::NotFound.with("There is no such rule."));
    }
    if rules.session.contains(&rule) {
        session.append(EventBody::ApprovalRevoke { rule });
    }
    Ok(())
}

fn file(session: &Session) -> PathBuf {
    DataDir::workspace_file("rules", session.workspace())
}

fn change(session: &Session, edit: impl FnOnce(&mut Vec<Rule>)) -> Result<(), RpcError> {
    session.host().data.change_json(&file(session), edit).map_err(|error| failure(session, &error))
}

fn failure(session: &Session, error: &io::Error) -> RpcError {
    let file = session.host().data.path().join(file(session));
    ErrorCode::Storage.with(format!("Cannot use the rules in {}: {error}", file.display()))
}
