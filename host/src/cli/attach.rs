//! How a command-line client finds its host and its session.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, bail};
use clap::Args;
use shared::{
    ids::SessionId,
    rpc::{
        RpcError,
        session::{Configure, CreateSession, GetSession, ListSessions},
    },
};
use tokio::time::{sleep, timeout};

use super::options::{HostOptions, token};
use crate::{
    Registry,
    client::{Connection, Remote},
    data_dir::DataDir,
};

/// How long a host that holds the data folder gets to start listening.
const START_WAIT: Duration = Duration::from_secs(10);
const START_POLL: Duration = Duration::from_millis(20);

#[derive(Args)]
pub(super) struct AttachOption {
    /// Use the running `goalpost serve` instead of a host in this process
    #[arg(long)]
    attach: bool,
}

#[derive(Args)]
pub(super) struct SessionOptions {
    /// Go on with this workspace's latest session
    #[arg(long = "continue", conflicts_with = "session")]
    latest: bool,
    /// Go on with this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl AttachOption {
    pub async fn connect(&self, host: &HostOptions, registry: Registry) -> anyhow::Result<Connection> {
        if !self.attach {
            return Ok(Connection::Own(host.start(registry, Vec::new()).await?));
        }
        let data = host.data_dir()?;
        if data.lock_serving()?.is_some() {
            bail!(
                "no `goalpost serve` is running on {}. Start one, or leave out --attach",
                data.path().display()
            );
        }
        Ok(Connection::Attached(running_host(&data).await?))
    }
}

/// The `serve` that holds the data folder.
pub(super) async fn running_host(data: &DataDir) -> anyhow::Result<Arc<Remote>> {
    let announced = timeout(START_WAIT, async {
        loop {
            match data.serving_address() {
                Some(address) => return address,
                None => sleep(START_POLL).await,
            }
        }
    });
    let address = announced.await.context("another Goalpost holds this data folder, but is not listening")?;
    Ok(Arc::new(Remote::new(address, data.clone(), token(data)?)?))
}

impl SessionOptions {
    pub async fn open(&self, connection: &Connection, host: &HostOptions) -> anyhow::Result<SessionId> {
        let workspace = host.workspace()?;
        let session_id = if let Some(id) = &self.session {
            id.into()
        } else if self.latest {
            let all = connection.call(ListSessions { include_blank: true, limit: None }).await?.sessions;
            // A goal gives a blank session a title. One with neither is only the page's empty start screen.
            let latest =
                all.into_iter().find(|it| it.workspace == workspace && !(it.blank && it.title.is_empty()));
            latest
                .with_context(|| format!("there is no session to continue in {}", workspace.display()))?
                .session_id
        } else {
            connection
                .call(CreateSession { workspace: Some(workspace), ..CreateSession::default() })
                .await?
                .session_id
        };
        apply_flags(connection, host, session_id.clone()).await?;
        Ok(session_id)
    }
}

/// `--model` and `--permissions` win over what the session had. An own host already has them as its
/// defaults, so they are stored with the session only where that is not enough.
pub(super) async fn apply_flags(
    connection: &Connection,
    host: &HostOptions,
    session_id: SessionId,
) -> Result<(), RpcError> {
    let chosen = connection.call(GetSession { session_id: session_id.clone() }).await?.state.settings;
    let model = host.model.clone().filter(|_| connection.is_attached() || chosen.model.is_some());
    let permissions = host.permissions.filter(|_| connection.is_attached() || chosen.permissions.is_some());
    if model.is_some() || permissions.is_some() {
        connection.call(Configure { session_id, model, permissions }).await?;
    }
    Ok(())
}
