//! Removes the logs of deleted sessions, and of forks that a cancel, a failure or a crash cut short.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::Host;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

impl Host {
    pub(crate) async fn keep_sweeping(self: Arc<Self>) {
        loop {
            sleep(SWEEP_INTERVAL).await;
            self.sweep().await;
        }
    }

    /// What cannot be removed now stays hidden until it can.
    pub(crate) async fn sweep(&self) {
        let mut failed = self.sessions.sweeping.lock().await;
        for id in self.store.hidden_sessions().await.unwrap_or_default() {
            if let Ok(Some(_unused)) = self.data.lock_hidden(&id)
                && let Err(error) = self.store.remove_hidden(&id).await
                && failed.insert(id.clone())
            {
                tracing::warn!("the log of session {id} cannot be removed yet: {error}");
            }
        }
    }
}
