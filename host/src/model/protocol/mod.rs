//! The wire protocols, and the one loop that drives them all.

mod anthropic;
mod chat;
mod gemini;
mod history;
mod ollama;
mod replay;
mod responses;

use std::{borrow::Cow, time::Duration};

use futures::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shared::units::Tokens;

use super::{
    Answer, Api, Model, Request,
    draft::Draft,
    error::Fault,
    frames::{Frames, Framing},
};

/// A value of the type holds what the protocol must remember while one answer streams in.
trait Protocol: Default {
    const FRAMING: Framing = Framing::ServerSentEvents;

    /// Where requests go, under the base URL.
    fn route(model: &str) -> String;

    fn body<'a>(model: &'a Model, request: &Request<'a>) -> impl Serialize;

    fn read(&mut self, frame: &str, draft: &mut Draft<'_>) -> Result<Flow, Fault>;

    /// What later requests must send back, as JSON.
    fn replay(self) -> Option<String>;
}

#[derive(PartialEq, Eq)]
enum Flow {
    More,
    Done,
}

pub(super) async fn exchange(
    model: &Model,
    request: &Request<'_>,
    draft: Draft<'_>,
) -> Result<Answer, Fault> {
    match model.endpoint.api {
        Api::OpenaiChat => run::<chat::Chat>(model, request, draft).await,
        Api::OpenaiResponses => run::<responses::Responses>(model, request, draft).await,
        Api::Anthropic => run::<anthropic::Anthropic>(model, request, draft).await,
        Api::Gemini => run::<gemini::Gemini>(model, request, draft).await,
        Api::Ollama => run::<ollama::Ollama>(model, request, draft).await,
    }
}

async fn run<P: Protocol>(
    model: &Model,
    request: &Request<'_>,
    mut draft: Draft<'_>,
) -> Result<Answer, Fault> {
    let endpoint = &model.endpoint;
    let body = serde_json::to_vec(&P::body(model, request))?;
    let mut frames = P::FRAMING.frames(endpoint.post(&P::route(&model.name.model), body).await?);
    let mut protocol = P::default();
    loop {
        match endpoint.in_time(advance(&mut protocol, &mut frames, &mut draft)).await.flatten() {
            Ok(Flow::More) => {}
            Ok(Flow::Done) => break,
            // The answer is whole; only what trails it, such as usage, is lost.
            Err(Fault::Idle(_) | Fault::Broken(_)) if draft.stop.is_some() => break,
            Err(fault) => return Err(fault),
        }
    }
    // A connection is used again only if its response was read to the end.
    tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move { frames.next().await }));
    draft.finish(model, protocol.replay().map(|replay| replay::label(endpoint.api, &replay)))
}

/// Reads until the answer grows or ends, so that comments, pings and empty deltas are no progress.
async fn advance(
    protocol: &mut impl Protocol,
    frames: &mut Frames,
    draft: &mut Draft<'_>,
) -> Result<Flow, Fault> {
    let before = draft.size()?;
    while let Some(frame) = frames.next().await {
        let flow = protocol.read(&frame?, draft)?;
        if draft.size()? > before || flow == Flow::Done {
            return Ok(flow);
        }
    }
    Ok(Flow::Done)
}

/// A string in a frame, borrowed unless it holds escapes. `null` and absence both read as empty.
#[derive(Default, Deserialize)]
struct Text<'a>(#[serde(borrow)] Option<Borrowed<'a>>);

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_ref().map_or("", |text| &text.0)
    }
}

/// `None` for a frame that is no JSON object, such as a proxy's `data: ping`.
fn parse<'a, T: Deserialize<'a>>(frame: &'a str) -> Result<Option<T>, Fault> {
    Ok(frame.trim_start().starts_with('{').then(|| serde_json::from_str(frame)).transpose()?)
}

/// A field that is read only once its event's type is known, so that an unknown event may hold anything.
fn field<'a, T: Default + Deserialize<'a>>(json: Option<&'a RawValue>) -> Result<T, Fault> {
    Ok(json.map(|json| serde_json::from_str(json.get())).transpose()?.unwrap_or_default())
}

/// The cached part of the input, as both of OpenAI's protocols report it.
#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<Tokens>,
    cache_write_tokens: Option<Tokens>,
}
