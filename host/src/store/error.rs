//! Why the store failed, in words that tell a person what to do.

use shared::{
    ids::{BlobId, SessionId},
    rpc::{ErrorCode, RpcError},
};

// SQLite's primary result codes, which are the low byte of those that it reports.
const READ_ONLY: i32 = 8;
const CORRUPT: i32 = 11;
const FULL: i32 = 13;
const NOT_A_DATABASE: i32 = 26;

#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("There is no session {0}.")]
    NoSession(SessionId),
    #[error("Nothing is stored under {0}.")]
    NoBlob(BlobId),
    #[error("The disk is full, so this was not stored. Free some space, and try again.")]
    Full,
    #[error("The database is read-only, so this was not stored. Make it writable, and start Goalpost again.")]
    ReadOnly,
    #[error("The database is damaged ({0}). `goalpost doctor` checks all of it.")]
    Damaged(String),
    #[error("The database failed: {0}")]
    Database(String),
    #[error("The host is shutting down.")]
    Closed,
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let cause = match error {
            sqlx::Error::Database(cause) => cause,
            sqlx::Error::PoolClosed => return Self::Closed,
            sqlx::Error::ColumnDecode { source, .. } => return Self::Damaged(source.to_string()),
            other => return Self::Database(other.to_string()),
        };
        match cause.code().and_then(|code| code.parse::<i32>().ok()).map(|code| code & 0xff) {
            Some(FULL) => Self::Full,
            Some(READ_ONLY) => Self::ReadOnly,
            Some(CORRUPT | NOT_A_DATABASE) => Self::Damaged(cause.message().into()),
            _ => Self::Database(cause.message().into()),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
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
