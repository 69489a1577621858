//! Serves the page, which the build script compiled and compressed. It holds no secret, so needs no token.

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};

const POLICY: &str = "default-src 'none'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

struct Asset {
    media_type: &'static str,
    plain: &'static [u8],
    /// By content encoding, the smallest first.
    encoded: &'static [(&'static str, &'static [u8])],
}

include!(concat!(env!("OUT_DIR"), "/page.rs"));

pub fn routes() -> Router {
    Router::new()
        .route("/", get(index))
        .route("/s/{id}", get(index))
        .route("/goals", get(index))
        .route("/assets/{name}", get(asset))
}

pub fn page_build() -> &'static str {
    WASM_NAME
}

async fn index(request: HeaderMap) -> Response {
    INDEX.respond(&request, "no-cache")
}

async fn asset(Path(name): Path<String>, request: HeaderMap) -> Response {
    if name != WASM_NAME {
        return StatusCode::NOT_FOUND.into_response();
    }
    WASM.respond(&request, "public, max-age=31536000, immutable")
}

impl Asset {
    fn respond(&self, request: &HeaderMap, caching: &'static str) -> Response {
        let policy = format!("{POLICY}; {OWN_SOURCES}");
        let headers = [
            (header::CONTENT_TYPE, self.media_type),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
            (header::CONTENT_SECURITY_POLICY, &policy),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        match self.encoded.iter().find(|(encoding, _)| accepts(request, encoding)) {
            Some(&(encoding, body)) => {
                (headers, [(header::CONTENT_ENCODING, encoding)], body).into_response()
            }
            None => (headers, self.plain).into_response(),
        }
    }
}

fn accepts(request: &HeaderMap, encoding: &str) -> bool {
    let offers = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    offers.unwrap_or_default().split(',').any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        name.trim() == encoding && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}
