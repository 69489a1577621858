//! Who may talk to the host. Whoever can, can run commands as the user.

use std::{fmt, net::IpAddr, str::FromStr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, header, uri::Authority},
    middleware::Next,
    response::Response,
};
use shared::rpc::{ErrorCode, RpcError};
use subtle::ConstantTimeEq;

use super::Refusal;

/// The secret that every client presents.
#[derive(Clone)]
pub struct Token(String);

#[derive(Debug, thiserror::Error)]
#[error("a token is one or more letters, digits and -._~+/= signs")]
pub struct BadToken;

impl FromStr for Token {
    type Err = BadToken;

    /// These characters travel unchanged in a header and in an address.
    fn from_str(text: &str) -> Result<Self, BadToken> {
        let text = text.trim();
        let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~+/=".contains(c));
        if plain && !text.is_empty() { Ok(Self(text.into())) } else { Err(BadToken) }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub struct Access {
    pub token: Token,
    pub allowed_hosts: Vec<String>,
}

impl Access {
    pub(super) fn check_token(&self, offered: &str) -> Result<(), RpcError> {
        if bool::from(offered.as_bytes().ct_eq(self.token.0.as_bytes())) {
            return Ok(());
        }
        Err(ErrorCode::Unauthorized
            .with("The token is missing or wrong. It is in the address that Goalpost prints."))
    }

    pub(super) fn check_bearer(&self, headers: &HeaderMap) -> Result<(), RpcError> {
        let credentials =
            headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        self.check_token(bearer.map_or("", |(_, token)| token.trim()))
    }

    /// A site can point its own name at this machine, but it cannot be `localhost` or an IP address.
    fn allows(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        let is_address = name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>().is_ok();
        let names = self.allowed_hosts.iter().map(String::as_str).chain(["localhost"]);
        !host.contains('@')
            && (is_address || names.into_iter().any(|allowed| allowed.eq_ignore_ascii_case(name)))
    }
}

pub(super) async fn check_address(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let headers = request.headers();
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default().to_owned());
    let host = text(header::HOST).unwrap_or_default();
    if !access.allows(&host) {
        let message =
            format!("This host does not answer to `{host}`. To allow a name, start it with --allow-host.");
        return Err(ErrorCode::Forbidden.with(message).into());
    }
    let is_own = |origin: &str| {
        let authority = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        authority.is_some_and(|authority| authority.eq_ignore_ascii_case(&host))
    };
    if text(header::ORIGIN).is_some_and(|origin| !is_own(&origin)) {
        return Err(ErrorCode::Forbidden.with("Requests from other sites are refused.").into());
    }
    Ok(next.run(request).await)
}
