//! The RPC. A method is its body type: the host's route and every client's call follow from it.

pub mod approval;
pub mod assist;
pub mod changes;
pub mod goal;
pub mod library;
pub mod mcp;
pub mod providers;
pub mod session;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The body of `POST /api/<NAME>`.
pub trait Method: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;
    type Value: Serialize + DeserializeOwned + Send + 'static;
}

macro_rules! methods {
    ($($name:literal: $body:ty => $value:ty,)*) => {$(
        impl $crate::rpc::Method for $body {
            const NAME: &'static str = $name;
            type Value = $value;
        }
    )*};
}
pub(crate) use methods;

/// The value of a method that has nothing to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Done {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct RpcError {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    BadRequest,
    Unauthorized,
    Forbidden,
    UnknownMethod,
    UnknownSession,
    NotFound,
    TooLarge,
    UnknownCommand,
    CommandError,
    NoModel,
    StaleGoal,
    /// The goal is in no state for that.
    GoalError,
    /// Another process owns the session.
    SessionBusy,
    Storage,
    /// Only clients make this one: the host did not answer.
    Unreachable,
    /// A defect in the host.
    Internal,
}

impl ErrorCode {
    pub fn with(self, message: impl ToString) -> RpcError {
        RpcError { code: self, message: message.to_string() }
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::BadRequest | Self::UnknownCommand | Self::CommandError => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::UnknownMethod | Self::UnknownSession | Self::NotFound => 404,
            Self::NoModel | Self::StaleGoal | Self::GoalError | Self::SessionBusy => 409,
            Self::TooLarge => 413,
            Self::Internal => 500,
            Self::Storage | Self::Unreachable => 503,
        }
    }
}
