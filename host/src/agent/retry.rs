//! Whether, and when, a failed request is sent again.

use std::time::Duration;

use serde::Deserialize;
use shared::{message::Author, units::Span};

use crate::model::{ModelError, ModelErrorKind};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A provider that asks for more is as good as down.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RetryPolicy {
    /// Retries of one request in a person's turn.
    attempts: u32,
    /// Retries in a turn that nobody is waiting on.
    unattended_attempts: u32,
    /// It doubles with each retry.
    first_wait: Span,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self { attempts: 5, unattended_attempts: 10, first_wait: Span(500) }
    }
}

impl RetryPolicy {
    /// The wait before retry number `attempt`, counted from 1. `None`: give up.
    pub(super) fn wait(&self, error: &ModelError, attempt: u32, source: Author) -> Option<Duration> {
        let allowed = if source == Author::User { self.attempts } else { self.unattended_attempts };
        if attempt > allowed || !matches!(error.kind, ModelErrorKind::RateLimited | ModelErrorKind::Transient)
        {
            return None;
        }
        let backoff = Duration::from(self.first_wait).saturating_mul(2u32.saturating_pow(attempt - 1));
        Some(error.retry_after.unwrap_or(backoff.min(LONGEST_BACKOFF)))
            .filter(|wait| *wait <= LONGEST_RETRY_AFTER)
    }
}
