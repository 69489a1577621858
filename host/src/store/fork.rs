//! Copying a log.

use shared::ids::{Seq, SessionId};
use sqlx::{SqliteConnection, query, query_scalar};

use super::{Append, SessionKey, StoreError, write::insert_append};

/// A new session: the events of `source` up to `until`, and then `closing`.
pub struct Fork {
    pub id: SessionId,
    pub source: SessionKey,
    pub until: Seq,
    pub closing: Append,
}

impl Fork {
    pub(super) async fn execute(&self, db: &mut SqliteConnection) -> Result<(), StoreError> {
        let key = query_scalar(
            "INSERT INTO sessions (id, workspace, reusable, updated)
             SELECT ?, workspace, 0, updated FROM sessions WHERE key = ? RETURNING key",
        );
        let key: SessionKey = key.bind(self.id.as_str()).bind(self.source).fetch_one(&mut *db).await?;
        let copy =
            query("INSERT INTO events SELECT ?, seq, time, body FROM events WHERE session = ? AND seq <= ?");
        copy.bind(key).bind(self.source).bind(self.until.0.cast_signed()).execute(&mut *db).await?;
        let uses = query("INSERT INTO blob_uses SELECT ?, blob FROM blob_uses WHERE session = ?");
        uses.bind(key).bind(self.source).execute(&mut *db).await?;
        insert_append(db, key, &self.closing).await
    }
}
