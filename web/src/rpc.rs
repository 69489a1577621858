//! Calls to the host.

use leptos::prelude::*;
use shared::{
    json,
    rpc::{ErrorCode, Method, RpcError},
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Headers, RequestCache, RequestInit, Response};

use crate::{app::App, text};

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    /// `None`: no answer came, so the host may or may not have acted.
    pub code: Option<ErrorCode>,
    pub message: String,
}

impl Failure {
    fn unanswered(message: String) -> Self {
        Self { code: None, message }
    }
}

impl App {
    /// The request leaves at once, so several calls made before the first `await` run side by side.
    pub fn call<M: Method>(self, body: M) -> impl Future<Output = Result<M::Value, Failure>> {
        let request = self.post(M::NAME, &serde_json::to_string(&body).unwrap_or_default());
        async move {
            let answer = self.answer(request).await?;
            json::from_str(&answer).map_err(|_| Failure::unanswered(text::unreadable(200)))
        }
    }

    fn post(self, method: &str, body: &str) -> Result<JsFuture, JsValue> {
        let headers = Headers::new()?;
        headers.set("content-type", "application/json")?;
        // Text that no header can hold is no token.
        let bearer = format!("Bearer {}", self.token.get_value());
        headers.set("authorization", &bearer).inspect_err(|_| self.refused.set(true))?;
        let request = RequestInit::new();
        request.set_method("POST");
        request.set_cache(RequestCache::NoStore);
        request.set_headers(&headers);
        request.set_body(&body.into());
        Ok(window().fetch_with_str_and_init(&format!("/api/{method}"), &request).into())
    }

    async fn answer(self, request: Result<JsFuture, JsValue>) -> Result<String, Failure> {
        let (status, body) = read(request).await.map_err(|_| Failure::unanswered(text::unreachable()))?;
        if status == 200 {
            return Ok(body);
        }
        let RpcError { code, message } =
            json::from_str(&body).map_err(|_| Failure::unanswered(text::unreadable(status)))?;
        if code == ErrorCode::Unauthorized {
            self.refused.set(true);
        }
        Err(Failure { code: Some(code), message: text::from_host(&message) })
    }
}

async fn read(request: Result<JsFuture, JsValue>) -> Result<(u16, String), JsValue> {
    let response: Response = request?.await?.unchecked_into();
    let body = JsFuture::from(response.text()?).await?;
    Ok((response.status(), body.as_string().unwrap_or_default()))
}
