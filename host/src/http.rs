//! What the host's HTTP clients share.

use std::error::Error;

use reqwest::{Client, ClientBuilder, Response, redirect};
use url::{Host, Url};

/// For requests to `url`. It follows no redirect, which would take a request and its keys to a host that nobody chose.
pub(crate) fn client(url: &Url) -> ClientBuilder {
    let agent = concat!("goalpost/", env!("CARGO_PKG_VERSION"));
    let client = Client::builder().user_agent(agent).redirect(redirect::Policy::none());
    match (is_loopback(url), url.scheme()) {
        // Loading the system's certificates is slow.
        (true, "http") => client.no_proxy().tls_certs_only([]),
        (true, _) => client.no_proxy(),
        (false, _) => client,
    }
}

/// All of it, or as many of its pieces as reach `limit`.
pub(crate) async fn body(mut response: Response, limit: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(piece) = response.chunk().await?
    {
        body.extend_from_slice(&piece);
    }
    Ok(body)
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Such an address is this machine's, so no proxy can reach it.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        None => false,
    }
}

/// The innermost error is the one that names the cause, and it leaves out the URL.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
