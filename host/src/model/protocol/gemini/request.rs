//! The body of a Gemini request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, value::RawValue};
use shared::{
    message::{AssistantMessage, Block, ImageType, ToolCall},
    settings::Effort,
    units::Tokens,
};

use crate::model::{
    Message, Model, Request,
    protocol::{
        history::{self, CallIds, Image},
        replay::{self, Piece},
    },
};

/// Google's stand-in for the signature of a call that this model did not make.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Body<'a> {
    generation_config: Generation,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Entry<'a>>,
    contents: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Generation {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<Thinking>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Thinking {
    include_thoughts: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_level: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_budget: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    /// `parameters` takes only a subset of JSON Schema.
    parameters_json_schema: &'a Value,
}

#[derive(Serialize)]
struct Entry<'a> {
    role: &'static str,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(flatten)]
    data: Payload<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Payload<'a> {
    Text(Cow<'a, str>),
    InlineData { mime_type: ImageType, data: &'a str },
    FunctionCall { id: Cow<'a, str>, name: &'a str, args: &'a RawValue },
    FunctionResponse { id: Cow<'a, str>, name: &'a str, response: Outcome<'a> },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome<'a> {
    Output(Cow<'a, str>),
    Error(Cow<'a, str>),
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, request: &Request<'a>) -> Self {
        let declarations = request.tools.iter().map(|tool| Declaration {
            name: &tool.name,
            description: &tool.description,
            parameters_json_schema: &tool.parameters,
        });
        Self {
            generation_config: Generation {
                max_output_tokens: model.config.max_output_tokens,
                thinking_config: thinking(&model.name.model, request.effort),
            },
            tools: (!request.tools.is_empty())
                .then(|| [Tools { function_declarations: declarations.collect() }]),
            system_instruction: text(request.system).map(|part| Entry { role: "user", parts: vec![part] }),
            contents: entries(model, request.messages),
        }
    }
}

/// Version 2.5 takes a budget and later ones a level. Earlier ones, and Gemma, refuse both.
fn thinking(model: &str, effort: Option<Effort>) -> Option<Thinking> {
    let cannot_think = ["gemini-1.", "gemini-2.0", "gemma"].iter().any(|family| model.contains(family));
    let takes_budget = model.contains("gemini-2.5");
    (!cannot_think).then(|| Thinking {
        include_thoughts: true,
        thinking_level: effort.filter(|_| !takes_budget),
        thinking_budget: effort.filter(|_| takes_budget).map(history::thinking_budget),
    })
}

fn entries<'a>(model: &'a Model, messages: &'a [Message]) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(messages.len());
    let mut push = |role, parts: Vec<_>| entries.extend((!parts.is_empty()).then_some(Entry { role, parts }));
    let mut ids = CallIds::new(model);
    let is_result = |message: &Message| matches!(message, Message::ToolResult { .. });
    // A step's results must share one entry, with nothing else in it.
    for run in messages.chunk_by(|one, next| is_result(one) && is_result(next)) {
        let (mut parts, mut shown) = (Vec::new(), Vec::new());
        for message in run {
            match message {
                Message::User(content) => parts.extend(content.iter().filter_map(user_part)),
                Message::Assistant { message, calls } if history::is_empty_answer(message, calls) => {}
                Message::Assistant { message, calls } => {
                    push("model", answer(model, message, calls, &mut ids))
                }
                Message::ToolResult { call_id, name, content, is_error } => {
                    let outcome = if *is_error { Outcome::Error } else { Outcome::Output };
                    let response = outcome(history::text(content));
                    parts.push(
                        Payload::FunctionResponse { id: ids.of_result(call_id), name, response }.into(),
                    );
                    for image in history::images(content) {
                        shown.extend([
                            Payload::Text(history::image_caption(name).into()).into(),
                            image.into(),
                        ]);
                    }
                }
            }
        }
        push("user", parts);
        push("user", shown);
    }
    entries
}

fn answer<'a>(
    model: &Model,
    message: &'a AssistantMessage,
    calls: &'a [ToolCall],
    ids: &mut CallIds<'a>,
) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    let mut signature = None;
    let alone =
        |signature: Cow<'a, str>| Part { data: Payload::Text("".into()), thought_signature: Some(signature) };
    for piece in replay::pieces(model, message, calls) {
        let data = match piece {
            Piece::Kept(next) => {
                parts.extend(signature.replace(next).map(alone));
                continue;
            }
            Piece::Text(text) => Payload::Text(text.into()),
            Piece::Call(call) => Payload::FunctionCall {
                id: ids.of_call(message, call),
                name: &call.name,
                args: history::arguments(call),
            },
        };
        parts.push(Part { data, thought_signature: signature.take() });
    }
    parts.extend(signature.map(alone));
    if let Some(first_call) = parts.iter_mut().find(|part| matches!(part.data, Payload::FunctionCall { .. }))
    {
        first_call.thought_signature.get_or_insert(NO_SIGNATURE.into());
    }
    parts
}

fn user_part(block: &Block) -> Option<Part<'_>> {
    match block {
        Block::Text { text: words } => text(words),
        Block::Image { media_type, data } => Some(Image { media_type: *media_type, data }.into()),
    }
}

/// An empty text part is refused.
fn text(text: &str) -> Option<Part<'_>> {
    (!text.is_empty()).then(|| Payload::Text(text.into()).into())
}

impl<'a> From<Payload<'a>> for Part<'a> {
    fn from(data: Payload<'a>) -> Self {
        Self { data, thought_signature: None }
    }
}

impl<'a> From<Image<'a>> for Part<'a> {
    fn from(image: Image<'a>) -> Self {
        Payload::InlineData { mime_type: image.media_type, data: image.data }.into()
    }
}
