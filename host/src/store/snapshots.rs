//! What the sessions of one workspace need of its checkpoints.

use std::path::Path;

use shared::{event::EventBody, ids::SessionId};
use sqlx::query_scalar;

use super::{Store, StoreError};

impl Store {
    /// Whether a session runs there, or has a checkpoint to end.
    pub async fn is_at_work_in(&self, workspace: &Path) -> Result<bool, StoreError> {
        let found = query_scalar(
            "SELECT EXISTS (SELECT 1 FROM sessions
             WHERE workspace = ? AND (running OR state ->> '$.checkpoints.open' IS NOT NULL))",
        );
        Ok(found.bind(workspace.to_str()).fetch_one(&self.readers).await?)
    }

    /// The idle sessions that have a checkpoint to end.
    pub async fn unsettled_in(&self, workspace: &Path) -> Result<Vec<SessionId>, StoreError> {
        let ids = query_scalar(
            "SELECT id FROM sessions WHERE workspace = ? AND NOT running AND state ->> '$.checkpoints.open' IS NOT NULL",
        );
        let ids: Vec<String> = ids.bind(workspace.to_str()).fetch_all(&self.readers).await?;
        Ok(ids.into_iter().map(Into::into).collect())
    }

    /// The events that may name a snapshot, in no order.
    pub async fn snapshot_events(&self, workspace: &Path) -> Result<Vec<EventBody>, StoreError> {
        let bodies = query_scalar(
            r#"SELECT body FROM sessions CROSS JOIN events ON session = key WHERE workspace = ? AND (
                 body GLOB '{"type":"checkpoint/*' OR body GLOB '{"type":"rewind/*'
                 OR body GLOB '{"type":"goal/baseline"*'
               )"#,
        );
        let bodies: Vec<String> = bodies.bind(workspace.to_str()).fetch_all(&self.readers).await?;
        bodies.iter().map(|body| Ok(serde_json::from_str(body)?)).collect()
    }
}
