//! What the sessions of one process share.

use std::sync::Arc;

use axum::body::Bytes;
use shared::{
    rpc::{ErrorCode, RpcError},
    settings::SessionSettings,
};

use crate::{
    Registry,
    config::Settings,
    data_dir::DataDir,
    model::{Model, Models},
    sandbox::Probe,
    session::{Feeds, Sessions},
    shell::AllJobs,
    store::Store,
};

pub struct Host {
    pub(crate) settings: Settings,
    pub(crate) data: DataDir,
    pub(crate) store: Store,
    pub(crate) models: Models,
    pub(crate) registry: Registry,
    pub(crate) sessions: Sessions,
    pub(crate) feeds: Feeds,
    pub(crate) sandbox: Probe,
    pub(crate) jobs: AllJobs,
    pub(crate) mcp: crate::mcp::Servers,
}

impl Host {
    /// Opens the store, and closes whatever work a dead process left open in it.
    pub(crate) async fn start(
        settings: Settings,
        models: Models,
        data: DataDir,
        registry: Registry,
    ) -> anyhow::Result<Arc<Self>> {
        let store = Store::open(&data).await?;
        let (sessions, feeds) = (Sessions::default(), Feeds::default());
        let (sandbox, jobs, mcp) = Default::default();
        let host =
            Arc::new(Self { settings, data, store, models, registry, sessions, feeds, sandbox, jobs, mcp });
        host.recover_sessions().await?;
        tokio::spawn(host.clone().keep_sweeping());
        Ok(host)
    }

    pub(crate) fn model_for(&self, chosen: &SessionSettings) -> Result<Model, RpcError> {
        let Some(name) = chosen.model.clone().or_else(|| self.models.default_model()) else {
            let file = self.settings.config_file.display();
            let message =
                format!("No model is connected. Connect one in the page, or set `model` in {file}.");
            return Err(ErrorCode::NoModel.with(message));
        };
        self.models.resolve(&name).map_err(|error| ErrorCode::NoModel.with(error))
    }

    /// The one way in, for HTTP and for clients in this process.
    pub(crate) async fn dispatch(self: &Arc<Self>, name: &str, body: Bytes) -> Result<Vec<u8>, RpcError> {
        let method = self.registry.methods.get(name);
        let method =
            method.ok_or_else(|| ErrorCode::UnknownMethod.with(format!("There is no method {name}.")))?;
        // In a task of its own, a method outlives a caller that hangs up, and its panic is only an error.
        tokio::spawn((method.handler)(self.clone(), body)).await.unwrap_or_else(|_| Err(defect()))
    }

    pub(crate) async fn shut_down(self: &Arc<Self>) {
        self.interrupt_sessions().await;
        self.store.close().await;
    }
}

/// The error for a panic, whose message the panic hook has already logged.
pub(crate) fn defect() -> RpcError {
    ErrorCode::Internal.with("Goalpost hit a defect of its own. The host's log has the details.")
}

/// Runs work that blocks. Once begun it runs to its end, even if nobody waits for it any more.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, RpcError> {
    tokio::task::spawn_blocking(work).await.map_err(|_| defect())
}
