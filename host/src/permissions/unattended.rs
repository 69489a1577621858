//! With no sandbox every command asks, and `goalpost run` denies whatever asks. So it does not begin.

use shared::{
    command::Client,
    rpc::{ErrorCode, RpcError},
    settings::Permissions,
};

use crate::{
    agent::{Hook, Turn},
    session::Session,
};

pub(crate) struct RequireSandbox;

#[async_trait::async_trait]
impl Hook for RequireSandbox {
    async fn turn_started(&self, turn: &Turn) -> Result<(), RpcError> {
        let relies_on_it = |session: &mut Session| {
            session.client == Client::Run && session.permissions() == Permissions::Workspace
        };
        let host = turn.session.host();
        if turn.session.call(relies_on_it).await?
            && let Err(reason) = host.sandbox.verdict(host).await
        {
            let way_out =
                "Or, in a container or another place that is safe to change, pass --permissions full.";
            return Err(ErrorCode::Forbidden
                .with(format!("No sandbox works here, so no command could run. {reason} {way_out}")));
        }
        Ok(())
    }
}
