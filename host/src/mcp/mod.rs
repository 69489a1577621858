//! The MCP client: servers from the configuration, from a client, and from a trusted project.

mod command;
mod connection;
mod definition;
mod project;
mod server;
mod tool;

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures::future::join_all;
use shared::{
    ids::SessionId,
    rpc::{Done, ErrorCode, RpcError, mcp::AddMcpServers},
};

pub(crate) use self::{definition::Written, project::subject};
use self::{
    definition::{Definition, Origin},
    server::Server,
};
use crate::{
    DuplicateName, Host, Registry,
    agent::{Hook, Turn},
    team::Place,
    tools::Tools,
};

/// With Goalpost's own, this stays within the 128 tools that OpenAI's API takes.
const MAX_TOOLS: usize = 110;

/// On the host, because a server goes on after its idle session has left memory.
#[derive(Default)]
pub(crate) struct Servers(Mutex<Pool>);

#[derive(Default)]
struct Pool {
    by_workspace: HashMap<PathBuf, Vec<Arc<Server>>>,
    by_session: HashMap<SessionId, Vec<Arc<Server>>>,
}

/// A session's servers by name, and so in an order that does not depend on which starts first.
#[derive(Default)]
struct Roster {
    servers: BTreeMap<String, Arc<Server>>,
    /// What is defined and not used, and why.
    notes: Vec<String>,
}

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.hook(Offer);
    registry.command(command::command())?;
    registry.method(add)
}

async fn add(host: Arc<Host>, body: AddMcpServers) -> Result<Done, RpcError> {
    let workspace = host.store.record(&body.session_id).await?.workspace;
    let definitions = body.servers.into_iter().map(|server| {
        let refuse = |cause| ErrorCode::BadRequest.with(format!("MCP server `{}`: {cause}.", server.name));
        Definition::of_client(&server, &workspace).map_err(refuse)
    });
    let definitions = definitions.collect::<Result<Vec<_>, _>>()?;
    let mut pool = host.mcp.lock();
    for definition in definitions {
        // An editor sends the same servers for each of its sessions.
        let server = reuse(pool.by_session.values().flatten(), definition);
        server.start(&host);
        let own = pool.by_session.entry(body.session_id.clone()).or_default();
        own.retain(|other| other.definition.name != server.definition.name);
        own.push(server);
    }
    Ok(Done {})
}

impl Servers {
    /// Ends the servers that a client brought for this session alone.
    pub fn forget(&self, session: &SessionId) {
        self.lock().by_session.remove(session);
    }

    fn lock(&self) -> MutexGuard<'_, Pool> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn reuse<'a>(known: impl IntoIterator<Item = &'a Arc<Server>>, definition: Definition) -> Arc<Server> {
    let same = known.into_iter().find(|server| *server.definition == definition);
    same.cloned().unwrap_or_else(|| Server::new(definition))
}

/// Ends the servers that are no longer defined or trusted.
pub(crate) fn review(place: &Place) {
    Roster::of(place);
}

impl Roster {
    /// It reads the disk. A server that drops out of it ends once no turn holds its tools.
    fn of(place: &Place) -> Self {
        let mut roster = Self::default();
        let own = place.host.settings.mcp.iter().filter(|(_, written)| !written.disabled);
        let own = own.map(|(name, written)| (name.clone(), written.resolve(name, Origin::User, place)));
        let mut definitions: Vec<Definition> = Vec::new();
        for (name, definition) in own.chain(project::servers(place, &mut roster.notes)) {
            match definition {
                Ok(_) if definitions.iter().any(|earlier| earlier.name == name) => {
                    roster
                        .notes
                        .push(format!("{name} (project): not used, as you have a server of that name"));
                }
                Ok(definition) => definitions.push(definition),
                Err(cause) => roster.notes.push(format!("{name}: cannot be used: {cause}")),
            }
        }
        let pool = &mut *place.host.mcp.lock();
        let shared = pool.by_workspace.entry(place.workspace.clone()).or_default();
        *shared = definitions.into_iter().map(|definition| reuse(&*shared, definition)).collect();
        let all = shared.iter().chain(pool.by_session.get(&place.session).into_iter().flatten());
        roster.servers = all.map(|server| (server.definition.name.clone(), server.clone())).collect();
        roster
    }

    async fn start(&self, host: &Arc<Host>) {
        self.servers.values().for_each(|server| server.start(host));
        join_all(self.servers.values().map(|server| server.wait_briefly())).await;
    }

    fn tools(&self) -> Tools {
        self.servers.values().flat_map(tool::all_of).map(|tool| (tool.spec.name.clone(), tool)).collect()
    }
}

struct Offer;

#[async_trait::async_trait]
impl Hook for Offer {
    async fn add_tools(&self, turn: &Turn, tools: &mut Tools) -> Result<(), RpcError> {
        let roster = Place::of(&turn.session).look(Roster::of).await?;
        turn.unless_halted(roster.start(turn.session.host())).await;
        tools.extend(roster.tools().into_iter().take(MAX_TOOLS));
        Ok(())
    }
}
