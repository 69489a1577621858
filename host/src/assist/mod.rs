//! Methods that help a client complete what is typed, and show what is stored.

mod files;
mod highlight;

use shared::rpc::RpcError;

use crate::{DuplicateName, Registry, host::defect};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(files::find)?;
    registry.method(highlight::highlight)?;
    registry.method(crate::agent::sent_request)
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, RpcError> {
    tokio::task::spawn_blocking(work).await.map_err(|_| defect())
}
