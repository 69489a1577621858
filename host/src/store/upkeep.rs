//! Checking and copying the database. Neither changes it, so both work on one of any format.

use std::path::Path;

use sqlx::{ConnectOptions, query, query_scalar};

use super::{StoreError, connect_options};

/// What SQLite's own check finds wrong, and the events that are no longer JSON.
pub async fn faults(database: &Path) -> Result<Vec<String>, StoreError> {
    let findings = query_scalar(
        "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'
         UNION ALL SELECT format('event %d of session %s cannot be read', seq, id)
         FROM events JOIN sessions ON key = session WHERE NOT json_valid(body) LIMIT 100",
    );
    Ok(findings.fetch_all(&mut connect_options(database).read_only(true).connect().await?).await?)
}

/// A consistent copy, even while other processes write. `file` must be empty or missing.
pub async fn copy(database: &Path, file: &str) -> Result<(), StoreError> {
    let mut source = connect_options(database).read_only(true).connect().await?;
    query("VACUUM INTO ?").bind(file).execute(&mut source).await?;
    Ok(())
}
