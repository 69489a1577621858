//! The body of a Messages request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, value::RawValue};
use shared::{
    message::{Block, ImageType},
    settings::Effort,
};

use crate::model::{
    Message, Model, Request,
    protocol::{
        history::{self, CacheControl, CallIds},
        replay::{self, Piece},
    },
};

/// The protocol requires a limit. Every current model allows this one.
const MAX_TOKENS: u64 = 32_000;
const SMALLEST_BUDGET: u64 = 1024;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Thinking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Content<'a>>,
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Thinking {
    Adaptive { display: &'static str },
    Enabled { budget_tokens: u64 },
}

#[derive(Serialize)]
struct OutputConfig {
    effort: Effort,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
struct Entry<'a> {
    role: Role,
    content: Vec<Content<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    User,
    Assistant,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(Part<'a>),
    Cached {
        #[serde(flatten)]
        part: Part<'a>,
        cache_control: CacheControl,
    },
    Thought(&'a RawValue),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        content: Vec<Part<'a>>,
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: ImageType,
    data: &'a str,
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, request: &Request<'a>) -> Self {
        let default_limit =
            model.context_tokens().map_or(MAX_TOKENS, |context| (context.0 / 4).clamp(1, MAX_TOKENS));
        let max_tokens = model.config.max_output_tokens.map_or(default_limit, |limit| limit.0);
        let (thinking, output_config) = match request.effort {
            None => (None, None),
            Some(effort) if thinks_on_a_budget(&model.name.model) => {
                let budget_tokens = history::thinking_budget(effort).min(max_tokens / 4 * 3);
                ((budget_tokens >= SMALLEST_BUDGET).then_some(Thinking::Enabled { budget_tokens }), None)
            }
            Some(effort) => {
                (Some(Thinking::Adaptive { display: "summarized" }), Some(OutputConfig { effort }))
            }
        };
        let tools = request.tools.iter().map(|tool| Tool {
            name: &tool.name,
            description: &tool.description,
            input_schema: &tool.parameters,
        });
        let mut system = Vec::from_iter(text(request.system).map(Content::Plain));
        let mut messages = entries(model, request.messages);
        cache_through(&mut system);
        // The end of this request, to be written, and the end of the one before, to be read: the
        // server looks back only 20 blocks, which a step with many calls exceeds.
        for entry in messages.iter_mut().rev().filter(|entry| entry.role == Role::User).take(2) {
            cache_through(&mut entry.content);
        }
        let model = &model.name.model;
        Self {
            model,
            stream: true,
            max_tokens,
            thinking,
            output_config,
            tools: tools.collect(),
            system,
            messages,
        }
    }
}

/// Up to version 4.5, a model takes a budget of tokens. Later ones take an effort.
fn thinks_on_a_budget(model: &str) -> bool {
    let Some((_, name)) = model.split_once("claude-") else { return false };
    let mut version = name.split(['-', '.', '@']).filter_map(|part| part.parse::<u8>().ok());
    version.next().is_some_and(|major| (major, version.next().unwrap_or(0)) <= (4, 5))
}

fn cache_through(content: &mut Vec<Content<'_>>) {
    let last = content.pop().map(|last| match last {
        Content::Plain(part) => Content::Cached { part, cache_control: CacheControl::Ephemeral },
        other => other,
    });
    content.extend(last);
}

/// Neighbours with one role are joined, because all of a step's results must share one message.
fn entries<'a>(model: &'a Model, messages: &'a [Message]) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::with_capacity(messages.len());
    let mut push = |role, content| match entries.last_mut() {
        Some(last) if last.role == role => last.content.push(content),
        _ => entries.push(Entry { role, content: vec![content] }),
    };
    let mut ids = CallIds::new(model);
    for message in messages {
        match message {
            Message::User(content) => parts(content).for_each(|part| push(Role::User, Content::Plain(part))),
            Message::Assistant { message, calls } if history::is_empty_answer(message, calls) => {}
            Message::Assistant { message, calls } => {
                let mut pieces = replay::pieces(model, message, calls);
                // An answer cannot end in thinking.
                while pieces.pop_if(|piece| matches!(piece, Piece::Kept(_))).is_some() {}
                for piece in pieces {
                    let content = match piece {
                        Piece::Text(text) => Content::Plain(Part::Text { text }),
                        Piece::Call(call) => Content::Plain(Part::ToolUse {
                            id: ids.of_call(message, call),
                            name: &call.name,
                            input: history::arguments(call),
                        }),
                        Piece::Kept(thought) => Content::Thought(thought),
                    };
                    push(Role::Assistant, content);
                }
            }
            Message::ToolResult { call_id, content, is_error, .. } => {
                let content: Vec<_> = parts(content).collect();
                // An error with no content is refused.
                let is_error = *is_error && !content.is_empty();
                let result = Part::ToolResult { tool_use_id: ids.of_result(call_id), content, is_error };
                push(Role::User, Content::Plain(result));
            }
        }
    }
    entries
}

fn parts(content: &[Block]) -> impl Iterator<Item = Part<'_>> {
    content.iter().filter_map(|block| match block {
        Block::Text { text: words } => text(words),
        Block::Image { media_type, data } => {
            Some(Part::Image { source: Source { media_type: *media_type, data } })
        }
    })
}

/// A blank text block is refused.
fn text(text: &str) -> Option<Part<'_>> {
    (!history::is_blank(text)).then_some(Part::Text { text })
}
