//! Copying and deleting a log, in pieces that hold the writer only briefly. No reader sees the session meanwhile.

use shared::{
    event::Event,
    ids::{Seq, SessionId},
    state::SessionState,
};
use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Append, SessionKey, Store, StoreError, Write, search, write::append_to};

const EVENTS_PER_DELETION: usize = 4000;

pub enum Piece {
    /// A hidden session in the workspace of `source`.
    Begin {
        id: SessionId,
        source: SessionKey,
    },
    /// The next of the events of `source`.
    Copy {
        id: SessionId,
        source: SessionKey,
        events: Vec<Event>,
    },
    /// The copy's last events, with which it appears.
    Reveal {
        id: SessionId,
        source: SessionKey,
        closing: Append,
        state: Box<SessionState>,
    },
    /// With its children. From here on they count as deleted.
    Hide(SessionId),
    Trim {
        session: SessionKey,
        through: Seq,
    },
    /// With the blobs that only it uses.
    Remove(SessionKey),
}

impl Piece {
    pub(super) async fn execute(&self, db: &mut SqliteConnection) -> Result<(), StoreError> {
        match self {
            Self::Begin { id, source } => {
                let insert = query(
                    "INSERT INTO sessions (id, workspace, reusable, updated, hidden)
                     SELECT ?, workspace, 0, updated, 1 FROM sessions WHERE key = ?",
                );
                insert.bind(id.as_str()).bind(source).execute(db).await?;
            }
            Self::Copy { id, source, events } => {
                let session = key_of(db, id).await?;
                let [first, last] =
                    [events.first(), events.last()].map(|event| event.map(|event| event.seq.0.cast_signed()));
                let copy = query(
                    "INSERT INTO events SELECT ?, seq, time, body FROM events WHERE session = ? AND seq BETWEEN ? AND ?",
                );
                copy.bind(session).bind(source).bind(first).bind(last).execute(&mut *db).await?;
                search::index(db, session, events).await?;
            }
            Self::Reveal { id, source, closing, state } => {
                let session = key_of(db, id).await?;
                let reveal = query(
                    "INSERT INTO blob_uses SELECT ?1, blob FROM blob_uses WHERE session = ?2;
                     UPDATE sessions SET hidden = 0 WHERE key = ?1",
                );
                reveal.bind(session).bind(source).execute(&mut *db).await?;
                append_to(db, session, closing, state).await?;
            }
            Self::Hide(id) => {
                let hide = query("UPDATE sessions SET hidden = 1 WHERE id = ?1 OR parent = ?1");
                hide.bind(id.as_str()).execute(db).await?;
            }
            Self::Trim { session, through } => trim(db, *session, through.0.cast_signed()).await?,
            Self::Remove(session) => {
                trim(db, *session, u32::MAX.into()).await?;
                query("DELETE FROM sessions WHERE key = ?").bind(session).execute(db).await?;
            }
        }
        Ok(())
    }
}

async fn key_of(db: &mut SqliteConnection, id: &SessionId) -> Result<SessionKey, StoreError> {
    Ok(query_scalar("SELECT key FROM sessions WHERE id = ?").bind(id.as_str()).fetch_one(db).await?)
}

async fn trim(db: &mut SqliteConnection, session: SessionKey, through: i64) -> Result<(), StoreError> {
    let delete = query(
        "DELETE FROM search WHERE rowid BETWEEN ?1 << 32 AND (?1 << 32) + ?2;
         DELETE FROM events WHERE session = ?1 AND seq <= ?2",
    );
    delete.bind(session).bind(through).execute(db).await?;
    Ok(())
}

impl Store {
    pub async fn hidden_sessions(&self) -> Result<Vec<SessionId>, StoreError> {
        let ids: Vec<String> =
            query_scalar("SELECT id FROM sessions WHERE hidden").fetch_all(&self.readers).await?;
        Ok(ids.into_iter().map(Into::into).collect())
    }

    /// Nobody may be copying into it. One that is no longer hidden is left alone.
    pub async fn remove_hidden(&self, id: &SessionId) -> Result<(), StoreError> {
        let found = query_as(
            "SELECT key, coalesce((SELECT min(seq) FROM events WHERE session = key), 0),
                         coalesce((SELECT max(seq) FROM events WHERE session = key), 0)
             FROM sessions WHERE id = ? AND hidden",
        );
        let found: Option<(SessionKey, u64, u64)> =
            found.bind(id.as_str()).fetch_optional(&self.readers).await?;
        let Some((session, first, last)) = found else { return Ok(()) };
        for through in (first..last).step_by(EVENTS_PER_DELETION).skip(1).map(Seq) {
            self.write(Write::Hidden(Piece::Trim { session, through })).await?;
        }
        self.write(Write::Hidden(Piece::Remove(session))).await
    }
}
