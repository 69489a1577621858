//! Waiting on conditions. No test waits for an amount of time.

use std::time::Duration;

use tokio::time::{Instant, sleep};

/// Long enough for a loaded machine. Only a failing test ever waits it out.
pub(crate) const PATIENCE: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(10);

/// The first `Ok` of `check`. If none comes, it panics with the last `Err`.
pub async fn eventually<T, E: std::fmt::Display>(
    what: &str,
    mut check: impl AsyncFnMut() -> Result<T, E>,
) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match check().await {
            Ok(value) => return value,
            Err(last) if Instant::now() > deadline => panic!("gave up waiting for {what}: {last}"),
            Err(_) => sleep(POLL).await,
        }
    }
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async || if holds().await { Ok(()) } else { Err("it never held") }).await;
}
