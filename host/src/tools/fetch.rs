//! `fetch`.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use reqwest::{Response, header};
use schemars::JsonSchema;
use serde::Deserialize;
use shared::{
    approval::{Action, ApprovalRequest, Cause, Rule},
    settings::Permissions,
};
use tokio::time::timeout;
use url::{Position, Url};

use super::{Call, Output, Tool, ToolError};
use crate::{
    host::off_thread,
    http::{self, is_loopback, root_cause},
    permissions::{level, require_approval},
    text::{excerpt, printable},
};

const MAX_REDIRECTS: usize = 10;
const TIME_LIMIT: Duration = Duration::from_secs(30);
const DOWNLOAD_BYTES: usize = 2 << 20;
const TEXT_BYTES: usize = 32_000;
const TEXT_WIDTH: usize = 160;

pub(super) struct Fetch;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    url: String,
    /// Where to continue a long text.
    offset: Option<usize>,
}

impl Tool for Fetch {
    const NAME: &'static str = "fetch";
    const DESCRIPTION: &'static str = "Get a web page as text. The person approves each new host.";
    const READ_ONLY: bool = true;
    type Args = Args;

    async fn run(&self, call: &Call<'_>, args: Args) -> Result<Output, ToolError> {
        let invalid =
            |error| ToolError(format!("{} is not a URL ({error}). Start it with https://.", args.url));
        let (mut url, mut approved) = (Url::parse(&args.url).map_err(invalid)?, Vec::new());
        for _ in 0..=MAX_REDIRECTS {
            permit(call, &url, &mut approved).await?;
            let response = get(&url).await.map_err(|error| failure(&url, &error))?;
            let location =
                response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection());
            if let Some(location) = location {
                url = url.join(&String::from_utf8_lossy(location.as_bytes()))?;
                continue;
            }
            let status = response.status();
            let text = excerpt(&readable(response).await?, args.offset, TEXT_BYTES)?;
            let text = format!("{url} ({status})\n\n{text}");
            return if status.is_success() { Ok(Output::text(text)) } else { Err(ToolError(text)) };
        }
        Err(ToolError(format!("{} redirects more than {MAX_REDIRECTS} times.", args.url)))
    }
}

async fn permit(call: &Call<'_>, url: &Url, approved: &mut Vec<String>) -> Result<(), ToolError> {
    if !http::is_web(url) {
        return Err(ToolError(format!("{url} was not fetched: only http and https are.")));
    }
    let host = url[Position::BeforeHost..Position::AfterPort].to_owned();
    if !approved.contains(&host) && level(call.turn).await? != Permissions::Full {
        let (action, rule) = (Action::Fetch { url: url.to_string() }, Rule::Fetch { host: host.clone() });
        let request =
            ApprovalRequest { call: call.anchor(), action, cause: Cause::NewHost, reason: None, rule };
        require_approval(call.turn, request, true).await?;
        approved.push(host);
    }
    Ok(())
}

async fn get(url: &Url) -> reqwest::Result<Response> {
    http::client(url).timeout(TIME_LIMIT).build()?.get(url.clone()).send().await
}

fn failure(url: &Url, error: &reqwest::Error) -> ToolError {
    let hint = match error.is_connect() && is_loopback(url) {
        true => ". A server that runs in the sandbox has a loopback of its own: reach it with curl in bash.",
        false => "",
    };
    ToolError(format!("Cannot fetch {url}: {}{hint}", root_cause(error)))
}

async fn readable(response: Response) -> Result<String, ToolError> {
    let kind = response.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let (kind, url) = (kind.unwrap_or("no type").to_ascii_lowercase(), response.url().clone());
    let mut body = http::body(response, DOWNLOAD_BYTES + 1).await.map_err(|error| failure(&url, &error))?;
    let ending = if body.len() > DOWNLOAD_BYTES { "\n[Only the first 2 MiB were downloaded.]" } else { "" };
    body.truncate(DOWNLOAD_BYTES);
    let charset = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let encoding = charset.and_then(|name| Encoding::for_label(name.trim_matches('"').as_bytes()));
    let mut text = encoding.unwrap_or(UTF_8).decode(&body).0.into_owned();
    if text.contains('\0') {
        return Err(ToolError(format!("{url} is not text ({kind}). Download it with a command.")));
    }
    if kind.contains("html") {
        // The width is a hard limit, or the indents of endlessly nested lists could fill the memory.
        let plain = html2text::config::plain().raw_mode(true);
        let render = off_thread(move || plain.string_from_read(text.as_bytes(), TEXT_WIDTH));
        let tangled = || ToolError(format!("The HTML of {url} is too tangled to turn into text."));
        text = timeout(TIME_LIMIT, render).await.map_err(|_| tangled())??.map_err(|_| tangled())?;
    }
    Ok(printable(&text) + ending)
}
