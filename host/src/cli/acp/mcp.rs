//! The MCP servers that an editor brings.

use agent_client_protocol::v1::schema as acp;
use shared::{
    ids::SessionId,
    rpc::mcp::{AddMcpServers, McpServer, McpTransport},
};

use crate::client::Connection;

/// Says why each that was left out was. None keeps the session, or the others, from starting.
pub(super) async fn add(
    connection: &Connection,
    session: &SessionId,
    servers: Vec<acp::McpServer>,
) -> Vec<String> {
    let mut left_out = Vec::new();
    for server in servers {
        let (name, transport) = match server {
            acp::McpServer::Stdio(server) => {
                let env = server.env.into_iter().map(|variable| (variable.name, variable.value)).collect();
                (
                    server.name,
                    McpTransport::Stdio {
                        command: server.command.display().to_string(),
                        args: server.args,
                        env,
                    },
                )
            }
            acp::McpServer::Http(server) => {
                let headers = server.headers.into_iter().map(|header| (header.name, header.value)).collect();
                (server.name, McpTransport::Http { url: server.url, headers })
            }
            _ => {
                left_out
                    .push("An MCP server was left out: only stdio and streamable HTTP are supported.".into());
                continue;
            }
        };
        let servers = vec![McpServer { name: name.clone(), transport }];
        if let Err(error) = connection.call(AddMcpServers { session_id: session.clone(), servers }).await {
            left_out.push(format!("The MCP server {name} was left out. {error}"));
        }
    }
    left_out
}
