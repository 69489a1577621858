//! What the model may do, and when a person is asked.

mod asking;
mod command_rule;
mod git;
mod methods;
mod paths;
mod places;
mod policy;
mod rules;
mod target;
pub(crate) mod unattended;

use shared::{rpc::RpcError, settings::Permissions};

pub(crate) use self::{
    asking::{Refusal, ask_question, require_approval},
    command_rule::rule_for_command,
    git::repository_root,
    methods::register,
    paths::real_path,
    policy::{Policy, Zone},
    target::Target,
};
use crate::agent::Turn;

/// The level in force now. It may change while a call waits.
pub(crate) async fn level(turn: &Turn) -> Result<Permissions, RpcError> {
    turn.owner.call(|session| session.permissions()).await
}
