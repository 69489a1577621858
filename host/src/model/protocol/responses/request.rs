//! The body of a Responses request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, value::RawValue};
use shared::{
    message::{AssistantMessage, Block, ToolCall},
    settings::Effort,
    units::Tokens,
};

use super::Keep;
use crate::model::{
    Message, Model, Request,
    protocol::{
        history::{self, CallIds, Content, Image},
        replay::{self, Piece},
    },
};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Reasoning {
    effort: Effort,
    summary: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
    /// On by default, where it makes every optional parameter required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Content<'a, Part<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a RawValue>,
    },
    FunctionCall {
        call_id: Cow<'a, str>,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: Content<'a, Part<'a>>,
    },
    #[serde(untagged)]
    Reasoning(&'a RawValue),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText { text: &'a str },
    InputImage { image_url: Image<'a>, detail: &'static str },
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, request: &Request<'a>) -> Self {
        let name = &model.name.model;
        // The models from before reasoning refuse to be asked for it.
        let may_reason = !name.starts_with("gpt-3") && !name.starts_with("gpt-4");
        let tools = request.tools.iter().map(|tool| Tool {
            name: &tool.name,
            description: &tool.description,
            parameters: &tool.parameters,
            strict: false,
        });
        Self {
            model: name,
            stream: true,
            store: false,
            include: may_reason.then_some(["reasoning.encrypted_content"]),
            max_output_tokens: model.config.max_output_tokens,
            reasoning: request
                .effort
                .filter(|_| may_reason)
                .map(|effort| Reasoning { effort, summary: "auto" }),
            tools: tools.collect(),
            instructions: request.system,
            input: items(model, request.messages),
        }
    }
}

fn items<'a>(model: &'a Model, messages: &'a [Message]) -> Vec<Item<'a>> {
    let mut items = Vec::with_capacity(messages.len());
    let mut ids = CallIds::new(model);
    for message in messages {
        match message {
            Message::User(blocks) => {
                items.push(Item::Message { role: "user", content: content(blocks), phase: None })
            }
            Message::Assistant { message, calls } if history::is_empty_answer(message, calls) => {}
            Message::Assistant { message, calls } => push_answer(&mut items, model, message, calls, &mut ids),
            Message::ToolResult { call_id, content: blocks, .. } => {
                items.push(Item::FunctionCallOutput {
                    call_id: ids.of_result(call_id),
                    output: content(blocks),
                });
            }
        }
    }
    items
}

fn push_answer<'a>(
    items: &mut Vec<Item<'a>>,
    model: &Model,
    message: &'a AssistantMessage,
    calls: &'a [ToolCall],
    ids: &mut CallIds<'a>,
) {
    for piece in replay::pieces(model, message, calls) {
        match piece {
            Piece::Text(text) => {
                items.push(Item::Message {
                    role: "assistant",
                    content: Content::Text(text.into()),
                    phase: None,
                });
            }
            Piece::Call(call) => items.push(Item::FunctionCall {
                call_id: ids.of_call(message, call),
                name: &call.name,
                arguments: history::arguments(call).get(),
            }),
            Piece::Kept(Keep::Reasoning(item)) => items.push(Item::Reasoning(item)),
            Piece::Kept(Keep::Phase(kept)) => {
                if let Some(Item::Message { role: "assistant", phase, .. }) = items.last_mut() {
                    *phase = Some(kept);
                }
            }
        }
    }
    // Reasoning is refused without the item that it led to.
    while items.pop_if(|item| matches!(item, Item::Reasoning(_))).is_some() {}
}

fn content(blocks: &[Block]) -> Content<'_, Part<'_>> {
    Content::of(
        blocks,
        |text| Part::InputText { text },
        |image_url| Part::InputImage { image_url, detail: "auto" },
    )
}
