//! The address that a browser is started with. Every user of the machine can read a command line, so it holds a
//! ticket that works once, and not the token.

use std::{
    io,
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use axum::{
    extract::{Path, State},
    http::header,
    response::{IntoResponse, Redirect, Response},
};
use serde::{Deserialize, Serialize};
use shared::{ids::BlobId, rpc::ErrorCode};

use super::{Refusal, Server};
use crate::{data_dir::DataDir, store::content_id};

const FILE: &str = "tickets.json";
/// Enough for a browser to start.
const LIFETIME: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
struct Ticket {
    hash: BlobId,
    /// The page that it opens.
    path: String,
    expires: SystemTime,
}

impl Ticket {
    fn is_fresh(&self) -> bool {
        self.expires > SystemTime::now()
    }
}

/// Any process can, for the `serve` of its data folder.
pub fn issue(data: &DataDir, address: SocketAddr, path: &str) -> io::Result<String> {
    let secret = crate::random_id();
    let ticket = Ticket {
        hash: content_id(secret.as_bytes()),
        path: path.into(),
        expires: SystemTime::now() + LIFETIME,
    };
    data.change_json(FILE.as_ref(), |tickets: &mut Vec<Ticket>| {
        tickets.retain(Ticket::is_fresh);
        tickets.push(ticket);
    })?;
    Ok(format!("http://{address}/open/{secret}"))
}

pub(super) async fn redeem(
    State(server): State<Server>,
    Path(secret): Path<String>,
) -> Result<Response, Refusal> {
    let spent = "This link has been used, or is too old. Open the address that Goalpost printed.";
    let path = take(&server.host.data, &secret).map_err(|error| ErrorCode::Storage.with(error))?;
    let page = format!("{}#token={}", path.ok_or(ErrorCode::Unauthorized.with(spent))?, server.access.token);
    Ok(([(header::CACHE_CONTROL, "no-store")], Redirect::to(&page)).into_response())
}

fn take(data: &DataDir, secret: &str) -> io::Result<Option<String>> {
    let hash = content_id(secret.as_bytes());
    let place =
        |tickets: &[Ticket]| tickets.iter().position(|ticket| ticket.hash == hash && ticket.is_fresh());
    // A guess causes no write.
    if place(&data.read_json::<Vec<_>>(FILE.as_ref())?).is_none() {
        return Ok(None);
    }
    data.change_json(FILE.as_ref(), |tickets: &mut Vec<Ticket>| {
        place(tickets).map(|place| tickets.remove(place).path)
    })
}
