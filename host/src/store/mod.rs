//! The SQLite store. A write returns only once it is on disk.

mod error;
mod hidden;
mod read;
mod search;
mod snapshots;
pub mod upkeep;
mod write;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use sha2::{Digest, Sha256};
use shared::{
    ids::{BlobId, SessionId},
    rpc::session::SessionSummary,
    state::SessionState,
};
use sqlx::{
    ConnectOptions, SqlitePool,
    migrate::{MigrateError, Migrator},
    query_scalar,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use self::write::Writer;
pub use self::write::{Append, PartialAnswer, Write};
pub use self::{error::StoreError, hidden::Piece, search::searchable_text};
use crate::data_dir::DataDir;

/// A database's format is the number of the last one that was applied to it.
static MIGRATIONS: Migrator = sqlx::migrate!();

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
    id_of(Sha256::new_with_prefix(data))
}

/// For content that may be too large to hold.
pub fn read_content_id(mut content: impl std::io::Read) -> std::io::Result<BlobId> {
    let mut hash = Sha256::new();
    std::io::copy(&mut content, &mut hash)?;
    Ok(id_of(hash))
}

fn id_of(hash: Sha256) -> BlobId {
    format!("{:x}", hash.finalize()).into()
}

impl Store {
    pub async fn open(data: &DataDir) -> anyhow::Result<Self> {
        let opened = async {
            // SQLite does not wait for another process's switch to WAL, and sqlx does not lock migrations.
            let _setup = data.lock_setup()?;
            let options = connect_options(&data.create_database()?);
            let pool = SqlitePoolOptions::new().max_connections(4).test_before_acquire(false);
            let readers = pool.connect_lazy_with(options.clone().read_only(true));
            // A reader asks, as a writer changes the file just by opening and closing it. A new file has no answer.
            let format = query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&readers).await;
            ensure!(
                format.ok().flatten().is_none_or(|format| MIGRATIONS.version_exists(format)),
                "a newer Goalpost wrote it. Upgrade, or choose another --data-dir"
            );
            let durable = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
            let mut writer = durable.pragma("fullfsync", "ON").connect().await.map_err(StoreError::from)?;
            match MIGRATIONS.run(&mut writer).await {
                Err(MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _)) => {
                    bail!(StoreError::from(error))
                }
                migrated => migrated?,
            }
            Ok(Self { writer: Writer::spawn(writer), readers })
        };
        opened.await.with_context(|| format!("cannot open the database in {}", data.path().display()))
    }

    pub async fn write(&self, write: Write) -> Result<(), StoreError> {
        self.writer.commit(write).await
    }

    /// The last connection to close folds the WAL into the database, so the writer goes last.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

fn connect_options(database: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(database)
        .busy_timeout(Duration::from_secs(10))
        .row_buffer_size(read::EVENTS_PER_READ as usize)
        .disable_statement_logging()
}
