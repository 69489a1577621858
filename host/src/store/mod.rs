//! The SQLite store. A write returns only once it is on disk.

mod fork;
mod read;
mod search;
mod write;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context;
use sha2::{Digest, Sha256};
use shared::{
    ids::{BlobId, SessionId},
    rpc::{ErrorCode, RpcError, session::SessionSummary},
    state::SessionState,
};
use sqlx::{
    ConnectOptions, SqlitePool,
    migrate::MigrateError,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use self::write::Writer;
pub use self::write::{Append, PartialAnswer, Write};
pub use self::{fork::Fork, search::searchable_text};
use crate::data_dir::DataDir;

pub struct Store {
    writer: Writer,
    readers: SqlitePool,
}

/// A session's row number, which keeps the id out of every event.
#[derive(Debug, Clone, Copy, sqlx::Type)]
#[sqlx(transparent)]
pub struct SessionKey(i64);

/// What never changes about a session.
#[derive(Debug, Clone)]
pub struct SessionRecord {
    pub key: SessionKey,
    pub id: SessionId,
    pub workspace: PathBuf,
}

impl SessionRecord {
    pub fn summary(&self, state: &SessionState) -> SessionSummary {
        SessionSummary {
            session_id: self.id.clone(),
            title: state.title.clone(),
            blank: state.is_blank(),
            running: state.is_running(),
            attention: state.attention(),
            archived: state.archived,
            workspace: self.workspace.clone(),
            updated: state.time,
        }
    }
}

/// Content that is stored once, under its hash.
#[derive(Clone)]
pub struct Blob {
    pub id: BlobId,
    data: Arc<[u8]>,
}

impl Blob {
    pub fn new(data: &[u8]) -> Self {
        Self { id: content_id(data), data: data.into() }
    }

    pub fn size(&self) -> usize {
        self.data.len()
    }
}

pub fn content_id(data: &[u8]) -> BlobId {
    format!("{:x}", Sha256::digest(data)).into()
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("There is no session {0}.")]
    NoSession(SessionId),
    #[error("Nothing is stored under {0}.")]
    NoBlob(BlobId),
    #[error("The database failed: {0}")]
    Database(Arc<sqlx::Error>),
    #[error("The database holds a damaged record: {0}")]
    Damaged(Arc<serde_json::Error>),
    #[error("The host is shutting down.")]
    Closed,
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error.into())
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.into())
    }
}

impl From<StoreError> for RpcError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NoSession(_) => ErrorCode::UnknownSession.with(error),
            StoreError::NoBlob(_) => ErrorCode::NotFound.with(error),
            _ => ErrorCode::Storage.with(error),
        }
    }
}

impl Store {
    pub async fn open(data: &DataDir) -> anyhow::Result<Self> {
        let opened = async {
            // SQLite does not wait for another process's switch to WAL, and sqlx does not lock migrations.
            let _setup = data.lock_setup()?;
            let options = SqliteConnectOptions::new()
                .filename(data.database()?)
                .busy_timeout(Duration::from_secs(10))
                .disable_statement_logging();
            let durable =
                options.clone().journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
            let mut connection = durable.pragma("fullfsync", "ON").connect().await?;
            match sqlx::migrate!().run(&mut connection).await {
                Err(MigrateError::VersionMissing(_)) => {
                    anyhow::bail!("a newer Goalpost wrote it. Upgrade, or choose another --data-dir")
                }
                migrated => migrated?,
            }
            let pool = SqlitePoolOptions::new().max_connections(4).test_before_acquire(false);
            Ok(Self {
                writer: Writer::spawn(connection),
                readers: pool.connect_lazy_with(options.read_only(true)),
            })
        };
        opened.await.with_context(|| format!("cannot open the database in {}", data.path().display()))
    }

    pub async fn write(&self, write: Write) -> Result<(), StoreError> {
        self.writer.commit(write).await
    }

    /// What SQLite's own integrity check finds wrong.
    pub async fn faults(&self) -> Result<Vec<String>, StoreError> {
        let findings: Vec<String> =
            sqlx::query_scalar("PRAGMA integrity_check").fetch_all(&self.readers).await?;
        Ok(findings.into_iter().filter(|finding| finding != "ok").collect())
    }

    /// `file` must be empty or missing.
    pub async fn copy_into(&self, file: &str) -> Result<(), StoreError> {
        sqlx::query("VACUUM INTO ?").bind(file).execute(&self.readers).await?;
        Ok(())
    }

    /// The last connection to close folds the WAL into the database, so the writer goes last.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
