//! The body of a chat completion request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use shared::{
    ids::CallId,
    message::{AssistantMessage, Block, ToolCall},
    settings::Effort,
    units::Tokens,
};

use super::{ReasoningField, Replay};
use crate::model::{
    Message, Model, Request,
    protocol::history::{self, FunctionTool, Image},
};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<Effort>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Entry<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<&'a RawValue>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a CallId,
        content: Cow<'a, str>,
    },
}

/// Plain text where it can be, because a server with no vision may refuse a list.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: Image<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a CallId,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, request: &Request<'a>) -> Self {
        Self {
            model: &model.name.model,
            stream: true,
            stream_options: StreamOptions { include_usage: true },
            max_tokens: model.config.max_output_tokens,
            reasoning_effort: request.effort,
            tools: history::function_tools(request.tools),
            messages: entries(model, request),
        }
    }
}

fn entries<'a>(model: &Model, request: &Request<'a>) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(request.messages.len() + 1);
    if !request.system.is_empty() {
        entries.push(Entry::System { content: request.system });
    }
    // DeepSeek refuses a call with no reasoning field, even one that another model made.
    let needs_reasoning = model.name.to_string().to_lowercase().contains("deepseek");
    // A tool message holds only text, so its images follow the step's last result as a user message.
    let mut shown = Vec::new();
    for (position, message) in request.messages.iter().enumerate() {
        match message {
            Message::User(content) => entries.push(Entry::User { content: user_content(content) }),
            Message::Assistant { message, calls } if calls.is_empty() && history::is_blank(&message.text) => {
            }
            Message::Assistant { message, calls } => {
                entries.push(assistant(model, message, calls, needs_reasoning))
            }
            Message::ToolResult { call_id, content, .. } => {
                entries.push(Entry::Tool { tool_call_id: call_id, content: history::text(content) });
                for url in history::images(content) {
                    shown.push(Part::Text { text: format!("An image from the tool call {call_id}:").into() });
                    shown.push(Part::ImageUrl { image_url: ImageUrl { url } });
                }
                let is_last = !matches!(request.messages.get(position + 1), Some(Message::ToolResult { .. }));
                if is_last && !shown.is_empty() {
                    entries.push(Entry::User { content: Content::Parts(std::mem::take(&mut shown)) });
                }
            }
        }
    }
    entries
}

fn user_content(content: &[Block]) -> Content<'_> {
    if history::images(content).next().is_none() {
        return Content::Text(history::text(content));
    }
    let parts = content.iter().map(|block| match block {
        Block::Text { text } => Part::Text { text: text.into() },
        &Block::Image { media_type, ref data } => {
            Part::ImageUrl { image_url: ImageUrl { url: Image { media_type, data } } }
        }
    });
    Content::Parts(parts.collect())
}

fn assistant<'a>(
    model: &Model,
    message: &'a AssistantMessage,
    calls: &'a [ToolCall],
    needs_reasoning: bool,
) -> Entry<'a> {
    let Replay { field, details } = history::replay::<Replay<&RawValue>>(model, message).unwrap_or_default();
    let reasoning_in = |wanted| (field == Some(wanted) && details.is_none()).then_some(&*message.reasoning);
    let calls = calls.iter().map(|call| Call {
        id: &call.call_id,
        function: Function { name: &call.name, arguments: history::arguments(call).get() },
    });
    Entry::Assistant {
        content: &message.text,
        reasoning_content: reasoning_in(ReasoningField::ReasoningContent)
            .or((needs_reasoning && field.is_none()).then_some("")),
        reasoning: reasoning_in(ReasoningField::Reasoning),
        reasoning_details: details,
        tool_calls: calls.collect(),
    }
}
