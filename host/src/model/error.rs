//! Why a request failed, and whether trying again can help.

use std::time::Duration;

use serde_json::Value;
use shared::units::Span;

/// `message` says what to fix, and never holds the key.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ModelErrorKind,
    pub message: String,
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelErrorKind {
    RateLimited,
    Transient,
    /// The request does not fit the model's context.
    Overflow,
    /// A bad key, a bad model, an exhausted quota or a bad request.
    Lasting,
}

impl ModelError {
    pub(super) fn lasting(message: String) -> Self {
        Self { kind: ModelErrorKind::Lasting, message, retry_after: None }
    }
}

/// A failure as it was met. Only `Endpoint::explain` turns one into a `ModelError`, so none skips redaction.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0}")]
    Refused(Refusal),
    #[error("could not be reached: {0}")]
    Unreachable(String),
    #[error("broke off its answer: {0}")]
    Broken(String),
    #[error("ended its answer before it was complete")]
    EndedEarly,
    #[error("made no progress for {0}")]
    Idle(Span),
    #[error("sent something that its protocol does not allow: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("did not answer with a stream: {0}")]
    NoStream(String),
    #[error("redirects to {0}")]
    Redirected(String),
    #[error("sent an answer that is too large to keep")]
    Runaway,
    #[error("has a key with a character that cannot be sent")]
    UnsendableKey,
}

/// What went wrong, in as much detail as it takes to say what to fix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Key,
    Quota,
    NotFound,
    Address,
    Network,
    Silence,
    Overflow,
    RateLimit,
    Server,
    Request,
}

impl Cause {
    pub fn kind(self) -> ModelErrorKind {
        match self {
            Self::Key | Self::Quota | Self::NotFound | Self::Address | Self::Request => {
                ModelErrorKind::Lasting
            }
            Self::Network | Self::Silence | Self::Server => ModelErrorKind::Transient,
            Self::Overflow => ModelErrorKind::Overflow,
            Self::RateLimit => ModelErrorKind::RateLimited,
        }
    }
}

impl Fault {
    pub fn cause(&self) -> Cause {
        match self {
            Self::Refused(refusal) => refusal.cause(),
            Self::Unreachable(_) => Cause::Network,
            Self::Broken(_) | Self::EndedEarly | Self::Unreadable(_) => Cause::Server,
            Self::Idle(_) => Cause::Silence,
            Self::NoStream(_) | Self::Redirected(_) => Cause::Address,
            Self::Runaway => Cause::Request,
            Self::UnsendableKey => Cause::Key,
        }
    }

    /// Whether an image may be why the request was turned down, before any of an answer.
    pub fn may_refuse_image(&self) -> bool {
        let Self::Refused(refusal) = self else { return false };
        match refusal.cause() {
            _ if refusal.is_in_stream => false,
            // Not every server says which part of a request it cannot read.
            Cause::Request => true,
            Cause::NotFound | Cause::Server => refusal.words.contains("image"),
            _ => false,
        }
    }

    /// An error that arrived inside a stream, under HTTP 200.
    pub fn in_stream(body: &str) -> Self {
        Self::Refused(Refusal::new(None, body, None))
    }
}

/// An error that the server wrote.
#[derive(Debug)]
pub(super) struct Refusal {
    status: Option<u16>,
    is_in_stream: bool,
    message: String,
    /// The error's message, types and codes in lower case, where every server's wording is looked for.
    words: String,
    pub retry_after: Option<Duration>,
}

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum prompt length",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
    "reduce the length of the messages",
    "request_too_large",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "insufficient balance",
    "insufficient credits",
    "credit balance",
    "billing_error",
];
const KEY: &[&str] =
    &["api key not valid", "api key expired", "invalid_api_key", "authentication_error", "permission_error"];
const RATE_LIMIT: &[&str] = &["rate_limit", "rate limit", "resource_exhausted"];
const NOT_FOUND: &[&str] = &["not_found", "model not exist", "not a valid model"];

impl Refusal {
    pub fn new(status: Option<u16>, body: &str, retry_after: Option<Duration>) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let places = ["/error", "/0/error", "/response/error"];
        let error = places.iter().find_map(|place| json.pointer(place)).unwrap_or(&json);
        let message = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        // OpenRouter keeps the words of the provider behind it apart.
        let upstream = error["metadata"]["raw"].as_str();
        let message =
            [message.unwrap_or(body.trim())].into_iter().chain(upstream).collect::<Vec<_>>().join(": ");
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        Self {
            is_in_stream: status.is_none(),
            status: status.or(code.filter(|code| (400..600).contains(code))),
            words: format!("{message} {} {} {}", error["type"], error["code"], error["status"])
                .to_lowercase(),
            message,
            retry_after: retry_after.or_else(|| google_retry_delay(error)),
        }
    }

    fn cause(&self) -> Cause {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| self.words.contains(phrase));
        match self.status {
            Some(402) => Cause::Quota,
            _ if says(QUOTA) => Cause::Quota,
            Some(429) => Cause::RateLimit,
            Some(413) => Cause::Overflow,
            _ if says(OVERFLOW) => Cause::Overflow,
            Some(401 | 403) => Cause::Key,
            Some(404 | 405) => Cause::NotFound,
            Some(408 | 409 | 500 | 502..) => Cause::Server,
            _ if says(KEY) => Cause::Key,
            _ if says(RATE_LIMIT) => Cause::RateLimit,
            _ if says(NOT_FOUND) => Cause::NotFound,
            None if !says(&["invalid_"]) => Cause::Server,
            _ => Cause::Request,
        }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.status {
            Some(status) => write!(f, "answered {status}")?,
            None => f.write_str("reported an error")?,
        }
        if self.message.is_empty() { Ok(()) } else { write!(f, ": {}", self.message) }
    }
}

/// Gemini gives its delay in the body, as `"retryDelay": "34s"`.
fn google_retry_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    delay.parse::<Span>().ok().map(Duration::from)
}
