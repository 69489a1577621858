//! What every protocol needs in order to send the conversation so far.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use shared::message::{AssistantMessage, Block, ImageType, ToolCall};

use crate::model::{Api, Model, ToolSpec};

/// Marks a replay with its protocol, because a provider's `api` can be changed under a session.
pub fn label_replay(api: Api, replay: &str) -> String {
    format!("{}:{replay}", api.name())
}

/// What `message` asks to have sent back, if this very model wrote it.
pub fn replay<'a, T: Deserialize<'a>>(model: &Model, message: &'a AssistantMessage) -> Option<T> {
    let (api, replay) = message.replay.as_ref()?.split_once(':')?;
    (message.model == model.name && api == model.endpoint.api.name())
        .then(|| serde_json::from_str(replay).ok())?
}

/// A call's arguments if they are a JSON object, else an empty one: servers refuse anything else.
pub fn arguments(call: &ToolCall) -> &RawValue {
    let object =
        serde_json::from_str::<&RawValue>(&call.arguments).ok().filter(|json| json.get().starts_with('{'));
    object.unwrap_or_else(|| serde_json::from_str("{}").expect("an empty object is JSON"))
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// The text blocks, a blank line between them.
pub fn text(content: &[Block]) -> Cow<'_, str> {
    let texts = content.iter().filter_map(|block| match block {
        Block::Text { text } => Some(Cow::from(text)),
        Block::Image { .. } => None,
    });
    texts.reduce(|all, next| format!("{all}\n\n{next}").into()).unwrap_or_default()
}

pub fn images(content: &[Block]) -> impl Iterator<Item = Image<'_>> {
    content.iter().filter_map(|block| match block {
        Block::Image { media_type, data } => Some(Image { media_type: *media_type, data }),
        Block::Text { .. } => None,
    })
}

/// Serializes as a `data:` URL.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub media_type: ImageType,
    pub data: &'a str,
}

impl Serialize for Image<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("data:{};base64,{}", self.media_type.mime(), self.data))
    }
}

/// A tool as the chat protocol and Ollama declare it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct FunctionTool<'a> {
    function: &'a ToolSpec,
}

pub fn function_tools(tools: &[ToolSpec]) -> Vec<FunctionTool<'_>> {
    tools.iter().map(|function| FunctionTool { function }).collect()
}
