//! HTTP to one provider: its address, its key, and its failures in words.

use std::{
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use reqwest::{
    Client, Method, RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER},
};
use shared::units::Span;
use url::Url;

use super::{
    Api, ModelError,
    error::{Cause, Fault, Refusal},
    presets::Dialect,
};
use crate::http::{self, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const ERROR_BODY_BYTES: usize = 64 << 10;
const LISTING_BYTES: usize = 16 << 20;
const MESSAGE_CHARS: usize = 600;

pub(super) struct Endpoint {
    pub provider: String,
    pub api: Api,
    pub base_url: Url,
    pub key: Option<Key>,
    pub idle_timeout: Span,
    pub dialect: Dialect,
    /// Built on first use, because loading the system's certificates is slow.
    pub client: OnceLock<Client>,
}

pub(super) struct Key {
    variable: String,
    secret: String,
}

impl Key {
    /// `None` for a blank value. A pasted key often ends in a line break.
    pub fn new(variable: &str, value: &str) -> Option<Self> {
        let secret = value.trim();
        (!secret.is_empty()).then(|| Self { variable: variable.into(), secret: secret.into() })
    }
}

impl Endpoint {
    pub async fn post(&self, route: &str, body: Vec<u8>) -> Result<Response, Fault> {
        self.send(self.request(Method::POST, route)?.header(CONTENT_TYPE, "application/json").body(body))
            .await
    }

    pub async fn get(&self, route: &str) -> Result<String, Fault> {
        let response = self.send(self.request(Method::GET, route)?).await?;
        self.text(response, LISTING_BYTES).await
    }

    /// `route` is a path under the base URL, and may end in a query.
    fn request(&self, method: Method, route: &str) -> Result<RequestBuilder, Fault> {
        let (path, query) = route.split_once('?').unwrap_or((route, ""));
        let mut url = self.base_url.clone();
        let mut base = self.base_url.path().trim_end_matches('/');
        if self.api == Api::Ollama {
            // Ollama's own routes have no version, and people write its address in all three ways.
            base = base.trim_end_matches("/v1").trim_end_matches("/api");
        }
        url.set_path(&format!("{base}/{path}"));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(url::form_urlencoded::parse(query.as_bytes()));
        }
        let mut request = self.client()?.request(method, url);
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        let Some(Key { secret, .. }) = &self.key else { return Ok(request) };
        let (name, value) = match self.api {
            Api::Anthropic => ("x-api-key", secret.clone()),
            Api::Gemini => ("x-goog-api-key", secret.clone()),
            Api::OpenaiChat | Api::OpenaiResponses | Api::Ollama => {
                ("authorization", format!("Bearer {secret}"))
            }
        };
        let mut value = HeaderValue::try_from(value).map_err(|_| Fault::UnsendableKey)?;
        value.set_sensitive(true);
        Ok(request.header(name, value))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        let response =
            self.in_time(request.send()).await?.map_err(|error| Fault::Unreachable(root_cause(&error)))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if let Some(location) = response.headers().get(LOCATION).filter(|_| status.is_redirection()) {
            return Err(Fault::Redirected(String::from_utf8_lossy(location.as_bytes()).into()));
        }
        let retry_after = retry_after(response.headers());
        // The status is worth reporting even if the body never comes.
        let body = self.text(response, ERROR_BODY_BYTES).await.unwrap_or_default();
        Err(Fault::Refused(Refusal::new(Some(status.as_u16()), &body, retry_after)))
    }

    /// The body, or as much of it as reaches `limit`.
    async fn text(&self, response: Response, limit: usize) -> Result<String, Fault> {
        let body = self.in_time(http::body(response, limit)).await?;
        Ok(String::from_utf8_lossy(&body.map_err(|error| Fault::Broken(root_cause(&error)))?).into())
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Fault> {
        tokio::time::timeout(self.idle_timeout.into(), work).await.map_err(|_| Fault::Idle(self.idle_timeout))
    }

    fn client(&self) -> Result<&Client, Fault> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = http::client(&self.base_url).connect_timeout(CONNECT_TIMEOUT).build();
        let client = client.map_err(|error| Fault::Unreachable(root_cause(&error)))?;
        Ok(self.client.get_or_init(|| client))
    }

    pub fn explain(&self, fault: Fault) -> ModelError {
        let mut what = fault.to_string();
        if let Some(key) = &self.key {
            what = what.replace(&key.secret, "[key]");
        }
        let words = what.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let what: String = words.collect::<Vec<_>>().join(" ").chars().take(MESSAGE_CHARS).collect();
        let cause = fault.cause();
        let message = format!("`{}` {}. {}", self.provider, what.trim_end_matches('.'), self.advice(cause));
        let retry_after = if let Fault::Refused(refusal) = fault { refusal.retry_after } else { None };
        ModelError { kind: cause.kind(), message: message.trim_end().into(), retry_after }
    }

    fn advice(&self, cause: Cause) -> String {
        let table = format!("[providers.{}]", self.provider);
        // Without any password or query, which may be secret.
        let address = format!("{}{}", self.base_url.origin().ascii_serialization(), self.base_url.path());
        match (cause, &self.key) {
            (Cause::Key, Some(key)) => format!("Check the key in {}.", key.variable),
            (Cause::Key, None) => {
                format!("Name the variable that holds its key as `api_key_env` in {table}.")
            }
            (Cause::Quota, _) => "Add credit to the account, or choose another model.".into(),
            (Cause::NotFound, _) => {
                format!(
                    "Check the model's name, and that `base_url` ({address}) ends in the version segment."
                )
            }
            (Cause::Address, _) => format!("Check `api` and `base_url` ({address}) in {table}."),
            (Cause::Network, _) => format!("Check that {address} is running and can be reached."),
            (Cause::Silence, _) => format!("If the model is just slow, raise `idle_timeout` in {table}."),
            (Cause::Overflow | Cause::RateLimit | Cause::Server | Cause::Request, _) => String::new(),
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
