//! HTTP: every route, and what stands in front of it.

mod events;
mod guard;
mod page;
#[cfg(test)]
mod tests;
pub mod ticket;

use std::sync::Arc;

use axum::{
    Json, Router,
    body::to_bytes,
    extract::{Path, Request, State},
    http::{StatusCode, header},
    middleware,
    response::{IntoResponse, Response},
    routing::{any, get},
};
use shared::{
    live::EVENTS_PATH,
    rpc::{ErrorCode, RpcError},
};

pub use self::{
    guard::{Access, Token},
    page::page_build,
};
use crate::Host;

const MAX_BODY_MIB: usize = 64;

#[derive(Clone)]
struct Server {
    host: Arc<Host>,
    access: Arc<Access>,
}

pub fn router(host: Arc<Host>, access: Access) -> Router {
    let access = Arc::new(access);
    Router::new()
        .route("/healthz", get(async || "ok"))
        .route(EVENTS_PATH, get(events::upgrade))
        .route("/open/{ticket}", any(ticket::redeem))
        .route("/api/{*method}", any(call))
        .with_state(Server { host, access: access.clone() })
        .merge(page::routes())
        .layer(middleware::from_fn_with_state(access, guard::check_address))
}

/// The token is checked before the body is read.
async fn call(
    State(server): State<Server>,
    Path(method): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    server.access.check_bearer(request.headers())?;
    if request.method() != axum::http::Method::POST {
        return Err(ErrorCode::BadRequest.with("Methods are called with POST.").into());
    }
    let body = to_bytes(request.into_body(), MAX_BODY_MIB << 20).await;
    let body =
        body.map_err(|_| ErrorCode::TooLarge.with(format!("The request is over {MAX_BODY_MIB} MiB.")))?;
    let value = server.host.dispatch(&method, body).await?;
    Ok(([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], value)
        .into_response())
}

struct Refusal(RpcError);

impl From<RpcError> for Refusal {
    fn from(error: RpcError) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status =
            StatusCode::from_u16(self.0.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, Json(self.0)).into_response()
    }
}
