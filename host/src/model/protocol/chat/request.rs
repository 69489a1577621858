//! The body of a chat completion request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use shared::{
    message::{AssistantMessage, Block, ToolCall},
    settings::Effort,
    units::Tokens,
};

use super::{ReasoningField, Replay};
use crate::model::{
    Message, Model, Request,
    presets::Dialect,
    protocol::{
        history::{self, CallIds, Content, FunctionTool, Image},
        replay,
    },
};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<history::CacheControl>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Reasoning {
    effort: Effort,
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
        content: Content<'a, Part<'a>>,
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
        tool_call_id: Cow<'a, str>,
        content: Cow<'a, str>,
    },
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
    id: Cow<'a, str>,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, request: &Request<'a>) -> Self {
        let (is_openai, is_router) =
            (model.endpoint.dialect == Dialect::OpenAi, model.endpoint.dialect == Dialect::OpenRouter);
        Self {
            model: &model.name.model,
            stream: true,
            stream_options: StreamOptions { include_usage: true },
            max_tokens: model.config.max_output_tokens.filter(|_| !is_openai),
            max_completion_tokens: model.config.max_output_tokens.filter(|_| is_openai),
            reasoning_effort: request.effort.filter(|_| !is_router),
            reasoning: request.effort.filter(|_| is_router).map(|effort| Reasoning { effort }),
            // Anthropic's models cache only when asked.
            cache_control: (is_router && model.name.model.contains("anthropic/"))
                .then_some(history::CacheControl::Ephemeral),
            tools: history::function_tools(request.tools),
            messages: entries(model, request),
        }
    }
}

fn entries<'a>(model: &'a Model, request: &Request<'a>) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(request.messages.len() + 1);
    if !request.system.is_empty() {
        entries.push(Entry::System { content: request.system });
    }
    // DeepSeek refuses a call with no reasoning field, even one that another model made.
    let needs_reasoning = model.name.to_string().to_lowercase().contains("deepseek");
    // A tool message holds only text, so its images follow the step's last result as a user message.
    let mut shown = Vec::new();
    let mut ids = CallIds::new(model);
    for (position, message) in request.messages.iter().enumerate() {
        match message {
            Message::User(content) => entries.push(Entry::User { content: user_content(content) }),
            Message::Assistant { message, calls } if history::is_empty_answer(message, calls) => {}
            Message::Assistant { message, calls } => {
                entries.push(assistant(model, message, calls, &mut ids, needs_reasoning))
            }
            Message::ToolResult { call_id, name, content, .. } => {
                entries.push(Entry::Tool {
                    tool_call_id: ids.of_result(call_id),
                    content: history::text(content),
                });
                for url in history::images(content) {
                    shown.push(Part::Text { text: history::image_caption(name).into() });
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

fn user_content(content: &[Block]) -> Content<'_, Part<'_>> {
    Content::of(
        content,
        |text| Part::Text { text: text.into() },
        |url| Part::ImageUrl { image_url: ImageUrl { url } },
    )
}

fn assistant<'a>(
    model: &Model,
    message: &'a AssistantMessage,
    calls: &'a [ToolCall],
    ids: &mut CallIds<'a>,
    needs_reasoning: bool,
) -> Entry<'a> {
    let Replay { field, details } = replay::read::<Replay<&RawValue>>(model, message).unwrap_or_default();
    let reasoning_in = |wanted| (field == Some(wanted) && details.is_none()).then_some(&*message.reasoning);
    let calls = calls.iter().map(|call| Call {
        id: ids.of_call(message, call),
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
