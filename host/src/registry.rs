//! Where features plug in. Each adds its commands, tools, methods and hooks in one `register` function.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::Arc,
};

use axum::body::Bytes;
use futures::{FutureExt, future::BoxFuture};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use shared::{
    command::is_valid_name,
    event::Event,
    live::{ClientFrame, HostFrame},
    rpc::{ErrorCode, Method, RpcError},
};

use crate::{
    Host,
    agent::Hook,
    commands::{self, Catalog, Command},
    goal,
    json::{MAX_DEPTH, is_too_deep},
    session,
    team::Place,
    tools::{self, AnyTool, Tool, Tools},
};

/// A method with JSON on both sides.
type Handler = Box<dyn Fn(Arc<Host>, Bytes) -> BoxFuture<'static, Result<Vec<u8>, RpcError>> + Send + Sync>;

pub(crate) struct AnyMethod {
    pub handler: Handler,
    /// The schemas of its body and its value.
    describe: fn(&mut SchemaGenerator) -> Value,
}

/// Sorted maps, so that lists and model requests never depend on the order of registration.
#[derive(Default)]
pub struct Registry {
    pub(crate) commands: BTreeMap<String, Command>,
    /// They read the disk for commands that depend on the session.
    pub(crate) command_finders: Vec<fn(&Place, &mut Catalog)>,
    pub(crate) tools: Tools,
    pub(crate) methods: BTreeMap<String, AnyMethod>,
    pub(crate) hooks: Vec<Box<dyn Hook>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("two features register `{0}`")]
pub struct DuplicateName(String);

impl Registry {
    pub fn standard() -> Result<Self, DuplicateName> {
        let mut registry = Self::default();
        session::methods::register(&mut registry)?;
        commands::register(&mut registry)?;
        tools::register(&mut registry)?;
        crate::fork::register(&mut registry)?;
        crate::permissions::register(&mut registry)?;
        crate::sandbox::register(&mut registry)?;
        crate::shell::register(&mut registry)?;
        registry.hook(crate::permissions::unattended::RequireSandbox);
        crate::assist::register(&mut registry)?;
        crate::connections::register(&mut registry)?;
        crate::library::register(&mut registry)?;
        crate::team::register(&mut registry)?;
        crate::mcp::register(&mut registry)?;
        goal::register(&mut registry)?;
        // Hooks run in this order. What a round's checks write belongs to its checkpoint and its commit.
        crate::checkpoint::register(&mut registry)?;
        crate::worktree::register(&mut registry)?;
        Ok(registry)
    }

    pub fn command(&mut self, command: Command) -> Result<(), DuplicateName> {
        assert!(is_valid_name(&command.info.name), "nobody can type /{}", command.info.name);
        insert(&mut self.commands, command.info.name.clone(), command)
    }

    pub fn tool<T: Tool>(&mut self, tool: T) -> Result<(), DuplicateName> {
        insert(&mut self.tools, T::NAME.into(), AnyTool::new(tool))
    }

    pub fn hook(&mut self, hook: impl Hook + 'static) {
        self.hooks.push(Box::new(hook));
    }

    pub fn method<M, F>(&mut self, handler: fn(Arc<Host>, M) -> F) -> Result<(), DuplicateName>
    where
        M: Method<Value: JsonSchema> + JsonSchema,
        F: Future<Output = Result<M::Value, RpcError>> + Send + 'static,
    {
        let erased = move |host, body: Bytes| {
            async move {
                let value = handler(host, parse_body(&body)?).await?;
                serde_json::to_vec(&value).map_err(|error| ErrorCode::Internal.with(error))
            }
            .boxed()
        };
        let describe = |types: &mut SchemaGenerator| json!({ "body": types.subschema_for::<M>(), "value": types.subschema_for::<M::Value>() });
        insert(&mut self.methods, M::NAME.into(), AnyMethod { handler: Box::new(erased), describe })
    }

    /// The RPC as one JSON Schema document.
    pub(crate) fn schema(&self) -> Value {
        let mut types = SchemaGenerator::default();
        let methods = self.methods.iter().map(|(name, method)| (name.clone(), (method.describe)(&mut types)));
        let methods: Value = methods.collect();
        json!({
            "$schema": types.settings().meta_schema,
            "title": concat!("Goalpost ", env!("CARGO_PKG_VERSION"), " RPC"),
            "methods": methods,
            "error": types.subschema_for::<RpcError>(),
            "event": types.subschema_for::<Event>(),
            "clientFrame": types.subschema_for::<ClientFrame>(),
            "hostFrame": types.subschema_for::<HostFrame>(),
            "$defs": types.definitions(),
        })
    }
}

fn parse_body<M: Method>(body: &[u8]) -> Result<M, RpcError> {
    if is_too_deep(body) {
        return Err(ErrorCode::TooLarge.with(format!("The request is nested over {MAX_DEPTH} levels deep.")));
    }
    let refuse = |cause: &dyn std::fmt::Display| ErrorCode::BadRequest.with(format!("{}: {cause}", M::NAME));
    let mut json = serde_json::Deserializer::from_slice(if body.is_empty() { b"{}" } else { body });
    let method = serde_path_to_error::deserialize(&mut json).map_err(|error| refuse(&error))?;
    json.end().map_err(|error| refuse(&error))?;
    Ok(method)
}

fn insert<T>(map: &mut BTreeMap<String, T>, name: String, value: T) -> Result<(), DuplicateName> {
    match map.entry(name) {
        Entry::Occupied(taken) => Err(DuplicateName(taken.key().clone())),
        Entry::Vacant(free) => {
            free.insert(value);
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_command_of_one_name_is_refused() {
        let mut registry = Registry::standard().unwrap();
        let twin = Command::immediate("goal", "Another goal", |_, _| Ok("twin".into()));
        assert_eq!(registry.command(twin), Err(DuplicateName("goal".into())));
        assert_ne!(registry.commands["goal"].info.description, "Another goal");
    }
}
