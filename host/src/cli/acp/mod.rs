//! `goalpost acp`: the Agent Client Protocol on stdin and stdout, translated to the host's RPC.

mod approval;
mod content;
mod mcp;
mod methods;
mod prompt;
mod thread;
mod tool;
mod updates;
mod wire;

use std::{process::ExitCode, sync::Arc};

use agent_client_protocol::{
    Agent, Client, Error, Lines, on_receive_notification, on_receive_request,
    v1::{ConnectionTo, schema as acp},
};
use futures::future::join;
use serde_json::json;
use shared::rpc::{ErrorCode, RpcError};

use self::{
    methods::Server,
    wire::{Backlog, Wire},
};
use super::{StopSignals, attach::AttachOption, options::HostOptions};
use crate::Registry;

type Editor = ConnectionTo<Client>;

pub(super) async fn serve(
    attach: AttachOption,
    host: HostOptions,
    registry: Registry,
) -> anyhow::Result<ExitCode> {
    let mut signals = StopSignals::listen()?.and_hangup()?;
    let connection = attach.connect(&host, registry).await?;
    let backlog = Backlog::default();
    let server = Arc::new(Server::new(connection.clone(), host, backlog.clone()));
    let (wire, writing) = Wire::open(backlog);
    let served = tokio::select! {
        (spoken, written) = join(speak(&server, wire), writing) => {
            written.map_err(Error::into_internal_error).and(spoken)
        }
        () = signals.next() => Ok(()),
    };
    connection.close().await;
    served?;
    Ok(ExitCode::SUCCESS)
}

/// Until stdin closes. Messages are handled one at a time, so no handler waits for a turn or for the editor.
async fn speak(server: &Arc<Server>, wire: Wire) -> Result<(), Error> {
    Agent
        .v1()
        .on_receive_request(
            async |_: acp::InitializeRequest, responder, _| responder.respond(methods::initialize()),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: acp::NewSessionRequest, responder, editor| {
                server.create(request, responder, editor).await
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: acp::LoadSessionRequest, responder, editor| {
                server.load(request, responder, editor).await
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: acp::ListSessionsRequest, responder, _| {
                responder.respond_with_result(server.list(request).await.map_err(refusal))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: acp::SetSessionModeRequest, responder, _| {
                responder.respond_with_result(server.set_mode(request).await.map_err(refusal))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: acp::PromptRequest, responder, _| server.prompt(request, responder),
            on_receive_request!(),
        )
        .on_receive_notification(
            async |notification: acp::CancelNotification, _| {
                server.cancel(&notification);
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(Lines::new(wire.clone().outgoing(), wire.incoming()))
        .await
}

/// The host's own code is in `data`.
fn refusal(RpcError { code, message }: RpcError) -> Error {
    let kind = match code {
        ErrorCode::UnknownSession | ErrorCode::NotFound => acp::ErrorCode::ResourceNotFound,
        _ if code.http_status() < 500 => acp::ErrorCode::InvalidParams,
        _ => acp::ErrorCode::InternalError,
    };
    let way_out = match code {
        ErrorCode::UnknownCommand => " To send it as a message, start it with anything but the slash.",
        _ => "",
    };
    Error::new(i32::from(kind), message + way_out).data(json!({ "code": code }))
}
