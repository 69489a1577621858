//! The one writer. Whatever is waiting when it is free shares a transaction, and so one `fsync`.

use std::{path::PathBuf, slice};

use shared::{
    event::Event,
    ids::{RequestId, Seq, SessionId},
    rpc::session::Accepted,
    state::SessionState,
    units::UnixMillis,
};
use sqlx::{Connection, SqliteConnection, query};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::{Blob, SessionKey, StoreError, search};

const WRITES_PER_COMMIT: usize = 256;

pub enum Write {
    NewSession {
        id: SessionId,
        workspace: PathBuf,
        reusable: bool,
        time: UnixMillis,
    },
    Append {
        session: SessionKey,
        append: Append,
        state: Box<SessionState>,
    },
    Hidden(super::Piece),
    /// The text that has arrived since the last piece.
    Partial {
        session: SessionKey,
        request: Seq,
        piece: PartialAnswer,
    },
}

/// What a session has done since its last commit.
#[derive(Default)]
pub struct Append {
    pub events: Vec<Event>,
    pub blobs: Vec<Blob>,
    pub accepted: Vec<(RequestId, Accepted)>,
    /// The streaming answer has ended, so its saved pieces can go.
    pub ends_request: bool,
}

#[derive(Default)]
pub struct PartialAnswer {
    pub text: String,
    pub reasoning: String,
}

impl PartialAnswer {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.reasoning.is_empty()
    }
}

type Waiting = (Write, oneshot::Sender<Result<(), StoreError>>);

pub(super) struct Writer {
    queue: mpsc::UnboundedSender<Waiting>,
    closing: CancellationToken,
}

impl Writer {
    pub fn spawn(mut connection: SqliteConnection) -> Self {
        let (queue, mut waiting) = mpsc::unbounded_channel::<Waiting>();
        let closing = CancellationToken::new();
        let closed = closing.clone();
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while let Some(1..) =
                closed.run_until_cancelled(waiting.recv_many(&mut batch, WRITES_PER_COMMIT)).await
            {
                let outcome = commit_all(&mut connection, &batch).await;
                // One write that is too large for the disk, or meets damage, must not take the others with it.
                let is_shared_failure = batch.len() > 1 && matches!(outcome, Ok(Err(_)));
                for waiting in batch.drain(..) {
                    let own = match is_shared_failure {
                        true => commit_all(&mut connection, slice::from_ref(&waiting)).await,
                        false => outcome.clone(),
                    };
                    let _ = waiting.1.send(own.flatten());
                }
            }
            if let Err(error) = connection.close().await {
                tracing::warn!("closing the database: {error}");
            }
            drop(waiting);
        });
        Self { queue, closing }
    }

    pub async fn commit(&self, write: Write) -> Result<(), StoreError> {
        let (done, outcome) = oneshot::channel();
        self.queue.send((write, done)).map_err(|_| StoreError::Closed)?;
        outcome.await.unwrap_or(Err(StoreError::Closed))
    }

    pub async fn close(&self) {
        self.closing.cancel();
        self.queue.closed().await;
    }
}

/// Plain statements, not sqlx's transaction: on a full disk SQLite rolls back by itself, which
/// would leave sqlx's count of open transactions wrong for good.
///
/// The outer error is that no transaction could begin, which is no write's fault.
async fn commit_all(
    db: &mut SqliteConnection,
    batch: &[Waiting],
) -> Result<Result<(), StoreError>, StoreError> {
    query("BEGIN IMMEDIATE").execute(&mut *db).await?;
    let outcome = async {
        for (write, _) in batch {
            execute(db, write).await?;
        }
        query("COMMIT").execute(&mut *db).await?;
        Ok(())
    }
    .await;
    if outcome.is_err() {
        let _ = query("ROLLBACK").execute(db).await;
    }
    Ok(outcome)
}

async fn execute(db: &mut SqliteConnection, write: &Write) -> Result<(), StoreError> {
    let statement = match write {
        Write::NewSession { id, workspace, reusable, time } => {
            query("INSERT INTO sessions (id, workspace, reusable, updated) VALUES (?, ?, ?, ?)")
                .bind(id.as_str())
                .bind(workspace.to_str())
                .bind(reusable)
                .bind(time.0.cast_signed())
        }
        Write::Hidden(piece) => return piece.execute(db).await,
        Write::Partial { session, request, piece } => {
            query("INSERT INTO partial_answers VALUES (?, ?, ?, ?)")
                .bind(session)
                .bind(request.0.cast_signed())
                .bind(&piece.text)
                .bind(&piece.reasoning)
        }
        Write::Append { session, append, state } => return append_to(db, *session, append, state).await,
    };
    statement.execute(db).await?;
    Ok(())
}

pub(super) async fn append_to(
    db: &mut SqliteConnection,
    session: SessionKey,
    append: &Append,
    state: &SessionState,
) -> Result<(), StoreError> {
    insert_append(db, session, append).await?;
    if state.parent.is_none() {
        search::index(db, session, &append.events).await?;
    }
    let update = query(
        "UPDATE sessions SET updated = ?, title = ?, blank = ?, running = ?, attention = ?, archived = ?,
         parent = ?, state = ? WHERE key = ?",
    )
    .bind(state.time.0.cast_signed())
    .bind(&state.title)
    .bind(state.is_blank())
    .bind(state.is_running())
    .bind(serde_json::to_string(&state.attention())?)
    .bind(state.archived)
    .bind(state.parent.as_ref().map(SessionId::as_str))
    .bind(serde_json::to_string(state)?)
    .bind(session);
    update.execute(db).await?;
    Ok(())
}

async fn insert_append(
    db: &mut SqliteConnection,
    session: SessionKey,
    append: &Append,
) -> Result<(), StoreError> {
    // First, so that the finished answer takes over the pages of its pieces.
    if append.ends_request {
        query("DELETE FROM partial_answers WHERE session = ?").bind(session).execute(&mut *db).await?;
    }
    for blob in &append.blobs {
        let used =
            query("INSERT OR IGNORE INTO blob_uses VALUES (?, ?)").bind(session).bind(blob.id.as_str());
        if used.execute(&mut *db).await?.rows_affected() > 0 {
            let insert = query("INSERT OR IGNORE INTO blobs VALUES (?, ?)");
            insert.bind(blob.id.as_str()).bind(&*blob.data).execute(&mut *db).await?;
        }
    }
    for event in &append.events {
        let insert = query("INSERT INTO events VALUES (?, ?, ?, ?)").bind(session);
        let insert = insert.bind(event.seq.0.cast_signed()).bind(event.time.0.cast_signed());
        insert.bind(serde_json::to_string(&event.body)?).execute(&mut *db).await?;
    }
    for (request, answer) in &append.accepted {
        let insert =
            query("INSERT INTO accepted_prompts VALUES (?, ?, ?)").bind(session).bind(request.as_str());
        insert.bind(serde_json::to_string(answer)?).execute(&mut *db).await?;
    }
    Ok(())
}
