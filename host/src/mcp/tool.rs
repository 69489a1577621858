//! A server's tool as the model sees it and calls it.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::FutureExt;
use rmcp::{
    ServiceError,
    model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ResourceContents},
};
use serde_json::{Map, Value, json};
use shared::{
    approval::{Action, ApprovalRequest, Cause, Rule},
    settings::Permissions,
};
use tokio::time::timeout;

use super::{Roster, connection::root_cause, definition::Origin, server::Server};
use crate::{
    model::ToolSpec,
    permissions::{Refusal, level, require_approval},
    store::content_id,
    team::Place,
    text::{clip, printable},
    tools::{AnyTool, Call, IMAGE_BYTES, Output, Running, RunsJson, ToolError, image_type, parse_arguments},
};

/// The least that any provider allows.
const NAME_BYTES: usize = 64;
const HASH_BYTES: usize = 8;
const DESCRIPTION_BYTES: usize = 2_000;
const OUTPUT_BYTES: usize = 32_000;

struct McpTool {
    server: Arc<Server>,
    name: String,
}

/// None counts as read-only: that would be the server's own word.
pub(super) fn all_of(server: &Arc<Server>) -> impl Iterator<Item = AnyTool> {
    server.tools().into_iter().map(|tool| {
        let spec = ToolSpec {
            name: full_name(&server.definition.name, &tool.name),
            description: clip(tool.description.as_deref().unwrap_or(&tool.name), DESCRIPTION_BYTES).into(),
            parameters: parameters(tool.input_schema.as_ref().clone()),
        };
        AnyTool::described(spec, false, McpTool { server: server.clone(), name: tool.name.into() })
    })
}

/// A name that had to be changed, or that another pair could spell too, ends in a hash of the true names.
fn full_name(server: &str, tool: &str) -> String {
    let plain = format!("mcp__{server}__{tool}");
    let mut name = plain.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if name != plain || name.len() > NAME_BYTES || server.contains("__") || server.ends_with('_') {
        name.truncate(NAME_BYTES - HASH_BYTES - 1);
        let hash = content_id(format!("{server}\0{tool}").as_bytes());
        name.extend(["_", &hash.as_str()[..HASH_BYTES]]);
    }
    name
}

/// Providers refuse a whole request for one schema that is not a plain object at its top.
fn parameters(mut schema: Map<String, Value>) -> Value {
    let properties_of = |schema: &Value| schema["properties"].as_object().cloned().unwrap_or_default();
    let mut properties = Map::new();
    for branches in ["allOf", "anyOf", "oneOf"].iter().filter_map(|key| schema.remove(*key)) {
        properties.extend(branches.as_array().into_iter().flatten().flat_map(properties_of));
    }
    schema.remove("$schema");
    let mut schema = Value::Object(schema);
    properties.extend(properties_of(&schema));
    (schema["type"], schema["properties"]) = (json!("object"), properties.into());
    schema
}

impl RunsJson for McpTool {
    fn run_json<'a>(&'a self, call: &'a Call<'a>, arguments: &'a str) -> Running<'a> {
        async move {
            let arguments: Map<String, Value> = parse_arguments(arguments)?;
            self.permit(call, &arguments).await?;
            self.require_trust(call).await?;
            let _active = call.turn.owner.host().jobs.of(call.turn.owner.id()).activity.begin();
            self.send(call, arguments).await.map(present).map_err(|cause| {
                let cause = printable(&self.server.definition.without_secrets(&cause));
                let server = &self.server.definition.name;
                ToolError(format!("The MCP server {server} failed: {}", clip(&cause, OUTPUT_BYTES)))
            })
        }
        .boxed()
    }
}

impl McpTool {
    async fn permit(&self, call: &Call<'_>, arguments: &Map<String, Value>) -> Result<(), ToolError> {
        if matches!(level(call.turn).await?, Permissions::Ask | Permissions::Workspace) {
            let (server, tool) = (self.server.definition.name.clone(), self.name.clone());
            let rule = Rule::Mcp { server: server.clone(), tool: tool.clone() };
            let action = Action::Mcp { server, tool, arguments: serde_json::to_string_pretty(arguments)? };
            let request =
                ApprovalRequest { call: call.anchor(), action, cause: Cause::McpTool, reason: None, rule };
            require_approval(call.turn, request, true).await?;
        }
        if level(call.turn).await? == Permissions::Plan { Err(Refusal::ReadOnly.into()) } else { Ok(()) }
    }

    /// This turn may have rewritten the server's script, and a call can start the server anew.
    async fn require_trust(&self, call: &Call<'_>) -> Result<(), ToolError> {
        if self.server.definition.origin != Origin::Project {
            return Ok(());
        }
        let roster = Place::of(&call.turn.owner).look(Roster::of).await?;
        if roster.servers.values().any(|server| server.definition == self.server.definition) {
            return Ok(());
        }
        Err(ToolError::new(
            "The call was not run: this server is no longer trusted. The person can use /trust.",
        ))
    }

    /// Dropping the future tells the server to stop.
    async fn send(&self, call: &Call<'_>, arguments: Map<String, Value>) -> Result<CallToolResult, String> {
        let peer = self.server.peer(call.turn.session.host()).await?;
        let mut request = CallToolRequestParams::new(self.name.clone());
        request.arguments = Some(arguments);
        let limit = self.server.definition.call_timeout;
        match timeout(limit.into(), peer.call_tool_once(request)).await {
            Ok(Ok(CallToolResponse::Complete(result))) => Ok(result),
            Ok(Ok(_)) => {
                Err("it asked for input or began a background task, which Goalpost does not offer".into())
            }
            Ok(Err(ServiceError::McpError(error))) => Err(error.message.into()),
            Ok(Err(ServiceError::TransportClosed)) => {
                Err("it stopped during the call, which may have run in part".into())
            }
            Ok(Err(ServiceError::TransportSend(error))) => {
                let cause = root_cause(&error);
                self.server.lost(&cause);
                Err(cause)
            }
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err(format!("no answer came within {limit}. The call may have run in part")),
        }
    }
}

fn present(result: CallToolResult) -> Output {
    let (mut parts, mut image) = (Vec::new(), None);
    for block in result.content {
        parts.push(match block {
            ContentBlock::Text(text) => text.text,
            ContentBlock::Image(content) if image.is_none() => {
                let bytes = BASE64_STANDARD.decode(content.data).ok().filter(|it| it.len() <= IMAGE_BYTES);
                image = bytes.and_then(|bytes| Some((image_type(&bytes)?, bytes)));
                if image.is_some() { "[An image]" } else { "[An image that is too large or unreadable]" }
                    .into()
            }
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { uri, text, .. } => format!("{uri}\n{text}"),
                _ => "[A binary resource was left out]".into(),
            },
            ContentBlock::ResourceLink(link) => format!("{}: {}", link.name, link.uri),
            _ => "[A sound or a further image was left out]".into(),
        });
    }
    if parts.is_empty() {
        parts.push(result.structured_content.map_or("[No output]".into(), |json| json.to_string()));
    }
    let text = printable(&clip(&parts.join("\n"), OUTPUT_BYTES));
    Output { text, image, failed: result.is_error == Some(true), ..Output::default() }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn names_are_distinct_and_fit_every_provider() {
        let long = "x".repeat(80);
        let pairs = [
            ("a", "b"),
            ("a", "_b"),
            ("a_", "b"),
            ("a", "b__c"),
            ("a__b", "c"),
            ("a", "b.c"),
            ("a", "b_c"),
            ("文档", "搜索"),
            ("文件", "搜索"),
            (&long, "b"),
            (&long, "c"),
        ];
        let names: BTreeSet<String> = pairs.iter().map(|(server, tool)| full_name(server, tool)).collect();
        assert!(names.len() == pairs.len() && names.contains("mcp__a__b"), "{names:?}");
        let fits = |name: &String| {
            name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        };
        assert!(names.iter().all(fits), "{names:?}");
    }

    #[test]
    fn a_schema_becomes_a_plain_object() {
        let schema = json!({ "$schema": "x", "anyOf": [{ "properties": { "a": { "type": "string" } } }] });
        let plain = json!({ "type": "object", "properties": { "a": { "type": "string" } } });
        assert_eq!(parameters(schema.as_object().unwrap().clone()), plain);
    }
}
