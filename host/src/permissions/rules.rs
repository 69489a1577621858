//! Approvals that last. Those for always are kept in the data folder, out of any repository's reach.

use std::{fs, io, io::Write, path::PathBuf};

use shared::{
    approval::{Action, ApprovalRequest, Rule},
    event::EventBody,
    rpc::{ErrorCode, RpcError, approval::Rules},
};
use tempfile::NamedTempFile;

use super::command_rule::has_prefix;
use crate::{session::Session, store::content_id};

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
    let always = load(session).map_err(|error| failure(session, &error))?;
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

fn folder(session: &Session) -> PathBuf {
    session.host().data.path().join("rules")
}

fn file(session: &Session) -> PathBuf {
    folder(session).join(format!("{}.json", content_id(session.workspace().as_os_str().as_encoded_bytes())))
}

fn load(session: &Session) -> io::Result<Vec<Rule>> {
    match fs::read(file(session)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        json => Ok(serde_json::from_slice(&json?)?),
    }
}

fn change(session: &Session, edit: impl FnOnce(&mut Vec<Rule>)) -> Result<(), RpcError> {
    let rewrite = || {
        let _alone = session.host().data.lock_setup()?;
        let mut rules = load(session)?;
        edit(&mut rules);
        fs::create_dir_all(folder(session))?;
        let mut draft = NamedTempFile::new_in(folder(session))?;
        draft.write_all(&serde_json::to_vec_pretty(&rules)?)?;
        draft.as_file().sync_all()?;
        draft.persist(file(session))?;
        fs::File::open(folder(session))?.sync_all()
    };
    rewrite().map_err(|error| failure(session, &error))
}

fn failure(session: &Session, error: &io::Error) -> RpcError {
    ErrorCode::Storage.with(format!("Cannot use the rules in {}: {error}", file(session).display()))
}
