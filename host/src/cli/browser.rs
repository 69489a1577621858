//! Opening the page in the person's browser.

use std::{net::SocketAddr, process::Stdio, time::Duration};

use tokio::{process::Command, time::timeout};

use crate::{data_dir::DataDir, model::Models, secrets::secret_variables, server::ticket};

/// An opener that has not failed by now may be the browser itself.
const FAILURE_WAIT: Duration = Duration::from_millis(500);

/// Tries each of the system's openers. If none works, the printed address is enough.
pub(super) async fn open(data: &DataDir, address: SocketAddr, path: &str, models: &Models) {
    let Ok(link) = ticket::issue(data, address, path) else { return };
    for opener in open::commands(link) {
        let mut opener = Command::from(opener);
        for secret in secret_variables(models) {
            opener.env_remove(secret);
        }
        // In a group of its own, the browser outlives a Ctrl+C for the host.
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        match timeout(FAILURE_WAIT, opener.status()).await {
            Ok(ended) if !ended.as_ref().is_ok_and(|status| status.success()) => {}
            _ => return,
        }
    }
}
