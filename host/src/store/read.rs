//! Queries. They see only what is committed, and never wait for the writer.

use std::{
    future::ready,
    ops::Range,
    path::{Path, PathBuf},
};

use futures::TryStreamExt;
use shared::{
    event::Event,
    ids::{BlobId, RequestId, Seq, SessionId},
    rpc::session::{Accepted, History, ListSessions, SessionSummary},
    state::SessionState,
    timeline::Timeline,
    units::UnixMillis,
};
use sqlx::{
    Row, Sqlite, query,
    query::QueryAs,
    query_as, query_scalar,
    sqlite::{SqliteArguments, SqliteRow},
};

use super::{PartialAnswer, SessionKey, SessionRecord, Store, StoreError};

/// Reading on from a place in the log takes this many events at a time, which bounds memory.
pub(super) const EVENTS_PER_READ: u32 = 1000;

type EventRow = (u64, u64, String);

impl Store {
    pub async fn record(&self, id: &SessionId) -> Result<SessionRecord, StoreError> {
        let row = query_as("SELECT key, workspace FROM whole_sessions WHERE id = ?").bind(id.as_str());
        let row: Option<(SessionKey, String)> = row.fetch_optional(&self.readers).await?;
        let (key, workspace) = row.ok_or_else(|| StoreError::NoSession(id.clone()))?;
        Ok(SessionRecord { key, id: id.clone(), workspace: workspace.into() })
    }

    /// The stored state is only a cache. Without one that this version can read, the log is folded anew.
    pub async fn state(&self, session: SessionKey) -> Result<SessionState, StoreError> {
        let stored = query_scalar("SELECT state FROM sessions WHERE key = ?").bind(session);
        let stored: Option<String> = stored.fetch_one(&self.readers).await?;
        if let Some(state) = stored.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(state);
        }
        let mut state = SessionState::default();
        loop {
            let events = self.events_after(session, state.seq).await?;
            if events.is_empty() {
                return Ok(state);
            }
            events.iter().for_each(|event| state.apply(event));
        }
    }

    /// The next events, not always all of them: read on until none come.
    pub async fn events_after(&self, session: SessionKey, after: Seq) -> Result<Vec<Event>, StoreError> {
        let rows =
            query_as("SELECT seq, time, body FROM events WHERE session = ? AND seq > ? ORDER BY seq LIMIT ?");
        let rows = rows.bind(session).bind(clamped(after)).bind(EVENTS_PER_READ);
        rows.fetch_all(&self.readers).await?.into_iter().map(event).collect()
    }

    pub async fn history(
        &self,
        session: SessionKey,
        before: Option<Seq>,
        limit: u32,
    ) -> Result<History, StoreError> {
        let rows = query_as(
            "SELECT seq, time, body FROM events WHERE session = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
        );
        let rows = rows.bind(session).bind(before.map_or(i64::MAX, clamped)).bind(i64::from(limit) + 1);
        let rows: Vec<EventRow> = rows.fetch_all(&self.readers).await?;
        let has_more = rows.len() > limit as usize;
        let events = rows.into_iter().take(limit as usize).rev().map(event).collect::<Result<_, _>>()?;
        Ok(History { events, has_more })
    }

    /// The events after `after` that mark out turns, checkpoints and rewinds.
    pub async fn landmarks(&self, session: SessionKey, after: Seq) -> Result<Vec<Event>, StoreError> {
        let rows =
            query_as("SELECT seq, time, body FROM landmarks WHERE session = ? AND seq > ? ORDER BY seq");
        let rows = rows.bind(session).bind(clamped(after)).fetch_all(&self.readers).await?;
        rows.into_iter().map(event).collect()
    }

    /// The newest `compaction/end` in this range that the timeline keeps.
    pub async fn last_compaction(
        &self,
        session: SessionKey,
        within: Range<Seq>,
        timeline: &Timeline,
    ) -> Result<Option<Event>, StoreError> {
        let rows = query_as::<_, EventRow>(
            "SELECT seq, time, body FROM compactions WHERE session = ? AND seq >= ? AND seq < ? ORDER BY seq DESC",
        );
        self.first_kept(rows.bind(session).bind(clamped(within.start)).bind(clamped(within.end)), timeline)
            .await
    }

    /// The newest `todo/change` before this event that the timeline keeps.
    pub async fn last_todos(
        &self,
        session: SessionKey,
        before: Seq,
        timeline: &Timeline,
    ) -> Result<Option<Event>, StoreError> {
        let rows = query_as(
            "SELECT seq, time, body FROM todo_changes WHERE session = ? AND seq < ? ORDER BY seq DESC",
        );
        self.first_kept(rows.bind(session).bind(clamped(before)), timeline).await
    }

    async fn first_kept(
        &self,
        rows: QueryAs<'_, Sqlite, EventRow, SqliteArguments>,
        timeline: &Timeline,
    ) -> Result<Option<Event>, StoreError> {
        let mut kept = rows.fetch(&self.readers).try_filter(|row| ready(timeline.keeps(Seq(row.0))));
        kept.try_next().await?.map(event).transpose()
    }

    /// The hash of the file in the newest `tool/result` that names it and that the timeline keeps.
    pub async fn last_seen(
        &self,
        session: SessionKey,
        file: &Path,
        timeline: &Timeline,
    ) -> Result<Option<BlobId>, StoreError> {
        let rows = query_as::<_, (u64, String)>(
            "SELECT seq, hash FROM seen_files WHERE session = ? AND path = ? ORDER BY seq DESC",
        );
        let rows = rows.bind(session).bind(file.to_str());
        let mut kept = rows.fetch(&self.readers).try_filter(|row| ready(timeline.keeps(Seq(row.0))));
        Ok(kept.try_next().await?.map(|(_, hash)| hash.into()))
    }

    pub async fn summaries(&self, filter: &ListSessions) -> Result<Vec<SessionSummary>, StoreError> {
        let rows = query(
            "SELECT id, title, blank, running, coalesce(attention, 'null'), archived, workspace, updated FROM whole_sessions
             WHERE parent IS NULL AND (? OR NOT blank) ORDER BY updated DESC, key DESC LIMIT ?",
        );
        let rows = rows.bind(filter.include_blank).bind(filter.limit.map_or(-1, i64::from));
        let summary = |row: SqliteRow| {
            Ok(SessionSummary {
                session_id: row.try_get::<&str, _>(0)?.into(),
                title: row.try_get(1)?,
                blank: row.try_get(2)?,
                running: row.try_get(3)?,
                attention: serde_json::from_str(row.try_get(4)?)?,
                archived: row.try_get(5)?,
                workspace: row.try_get::<&str, _>(6)?.into(),
                updated: UnixMillis(row.try_get(7)?),
            })
        };
        rows.fetch_all(&self.readers).await?.into_iter().map(summary).collect()
    }

    /// The most recently used first.
    pub async fn workspaces(&self) -> Result<Vec<PathBuf>, StoreError> {
        let paths = query_scalar(
            "SELECT workspace FROM whole_sessions GROUP BY workspace ORDER BY max(updated) DESC",
        );
        Ok(paths.fetch_all(&self.readers).await?.into_iter().map(|path: String| path.into()).collect())
    }

    /// The sessions whose state has a value at this JSON path, other than `except`, and those whose state is
    /// damaged and so may have one. The newest come first.
    pub async fn sessions_having(&self, path: &str, except: &str) -> Result<Vec<SessionRecord>, StoreError> {
        let rows =
            query_as(
            "SELECT key, id, workspace FROM whole_sessions
             WHERE CASE json_valid(state) WHEN 1 THEN state ->> ? != ? WHEN 0 THEN 1 END ORDER BY updated DESC",
        );
        let rows: Vec<(SessionKey, String, String)> =
            rows.bind(path).bind(except).fetch_all(&self.readers).await?;
        Ok(rows
            .into_iter()
            .map(|(key, id, workspace)| SessionRecord { key, id: id.into(), workspace: workspace.into() })
            .collect())
    }

    pub async fn running_sessions(&self) -> Result<Vec<SessionId>, StoreError> {
        let ids: Vec<String> =
            query_scalar("SELECT id FROM whole_sessions WHERE running").fetch_all(&self.readers).await?;
        Ok(ids.into_iter().map(Into::into).collect())
    }

    pub async fn reusable_session(&self, workspace: &Path) -> Result<Option<SessionId>, StoreError> {
        let id = query_scalar(
            "SELECT id FROM whole_sessions WHERE reusable AND blank AND workspace = ? ORDER BY key DESC LIMIT 1",
        );
        let id: Option<String> = id.bind(workspace.to_str()).fetch_optional(&self.readers).await?;
        Ok(id.map(Into::into))
    }

    pub async fn accepted(
        &self,
        session: SessionKey,
        request: &RequestId,
    ) -> Result<Option<Accepted>, StoreError> {
        let answer = query_scalar("SELECT answer FROM accepted_prompts WHERE session = ? AND id = ?");
        let answer: Option<String> =
            answer.bind(session).bind(request.as_str()).fetch_optional(&self.readers).await?;
        Ok(answer.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub async fn partial_answer(
        &self,
        session: SessionKey,
        request: Seq,
    ) -> Result<PartialAnswer, StoreError> {
        let pieces = query_as(
            "SELECT text, reasoning FROM partial_answers WHERE session = ? AND request = ? ORDER BY rowid",
        );
        let pieces: Vec<(String, String)> =
            pieces.bind(session).bind(clamped(request)).fetch_all(&self.readers).await?;
        let (text, reasoning) = pieces.into_iter().unzip();
        Ok(PartialAnswer { text, reasoning })
    }

    pub async fn blob(&self, id: &BlobId) -> Result<Vec<u8>, StoreError> {
        let data = query_scalar("SELECT data FROM blobs WHERE id = ?").bind(id.as_str());
        data.fetch_optional(&self.readers).await?.ok_or_else(|| StoreError::NoBlob(id.clone()))
    }
}

pub(super) fn event((seq, time, body): EventRow) -> Result<Event, StoreError> {
    Ok(Event { seq: Seq(seq), time: UnixMillis(time), body: serde_json::from_str(&body)? })
}

/// Clients send any number; SQLite's integers are signed.
fn clamped(seq: Seq) -> i64 {
    seq.0.try_into().unwrap_or(i64::MAX)
}
