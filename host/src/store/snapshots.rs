//! What the sessions of one workspace need of its checkpoints.

use std::path::Path;

use shared::{event::EventBody, ids::SessionId};
use sqlx::{query_as, query_scalar};

use super::{Store, StoreError};

impl Store {
    /// The sessions there that run, or have a checkpoint to end, and whether each runs.
    pub async fn at_work_in(&self, workspace: &Path) -> Result<Vec<(SessionId, bool)>, StoreError> {
        let rows = query_as(
            "SELECT id, running FROM whole_sessions WHERE workspace = ?
             AND (running OR iif(json_valid(state), state ->> '$.checkpoints.open', NULL) IS NOT NULL)",
        );
        let rows: Vec<(String, bool)> = rows.bind(workspace.to_str()).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(id, running)| (id.into(), running)).collect())
    }

    /// The events that may name a snapshot, in no order.
    pub async fn snapshot_events(&self, workspace: &Path) -> Result<Vec<EventBody>, StoreError> {
        let bodies = query_scalar(
            "SELECT body FROM whole_sessions CROSS JOIN landmarks ON session = key WHERE workspace = ?1
             UNION ALL SELECT body FROM whole_sessions CROSS JOIN baselines ON session = key WHERE workspace = ?1",
        );
        let bodies: Vec<String> = bodies.bind(workspace.to_str()).fetch_all(&self.readers).await?;
        bodies.iter().map(|body| Ok(serde_json::from_str(body)?)).collect()
    }
}
