//! Talking to models. Everything outside this module is protocol-neutral: a provider's own form
//! exists only for the length of one call, and in an answer's opaque `replay`.

mod catalog;
mod config;
mod discovery;
mod draft;
mod endpoint;
mod error;
mod frames;
mod images;
mod presets;
mod protocol;

use std::sync::Arc;

use serde::Serialize;
use shared::{
    ids::CallId,
    live::Channel,
    message::{AssistantMessage, Block, StopReason, ToolCall, Usage},
    settings::{Effort, ModelName},
    units::Tokens,
};

pub use self::{
    catalog::{Credentials, Models},
    config::{Api, BadProvider, ModelConfig, Price, ProviderConfig},
    error::{ModelError, ModelErrorKind},
};
use self::{draft::Draft, endpoint::Endpoint, error::Fault, presets::Dialect};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// `None` leaves it to the model's configuration, then to the provider.
    pub effort: Option<Effort>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: serde_json::Value,
}

#[derive(Debug, Clone)]
pub enum Message {
    User(Vec<Block>),
    /// May be interrupted or empty, or come from another model.
    Assistant {
        message: AssistantMessage,
        calls: Vec<ToolCall>,
    },
    /// One for each call, in the calls' order.
    ToolResult {
        call_id: CallId,
        name: String,
        content: Vec<Block>,
        is_error: bool,
    },
}

/// Call ids are unique. Empty arguments are `{}`; cut-off ones are as the model wrote them.
#[derive(Debug, Clone)]
pub struct Answer {
    pub message: AssistantMessage,
    pub calls: Vec<ToolCall>,
    /// The request's images were refused, and this answers it with a note in place of each.
    pub without_images: bool,
}

/// A model that is ready to be called: its provider is known and its key was found.
#[derive(Clone)]
pub struct Model {
    name: ModelName,
    config: ModelConfig,
    endpoint: Arc<Endpoint>,
}

impl Model {
    pub fn name(&self) -> &ModelName {
        &self.name
    }

    pub fn context_tokens(&self) -> Option<Tokens> {
        self.config.context_tokens
    }

    /// Whether answers carry a cost, from the configuration or from the provider.
    pub fn is_priced(&self) -> bool {
        self.config.usd_per_million.is_some() || self.endpoint.dialect == Dialect::OpenRouter
    }

    /// Fills in `cost` if the price is known.
    pub fn price(&self, usage: Usage) -> Usage {
        self.price_with_cache_writes(usage, Tokens(0))
    }

    fn price_with_cache_writes(&self, usage: Usage, written: Tokens) -> Usage {
        let configured = self.config.usd_per_million.map(|price| price.of(&usage, written));
        Usage { cost: configured.or(usage.cost), ..usage }
    }

    /// One attempt, with no retries, except without images if they are refused. Dropping the future cancels it.
    pub async fn stream(
        &self,
        request: &Request<'_>,
        on_delta: &mut (dyn FnMut(Channel, &str) + Send),
    ) -> Result<Answer, ModelError> {
        let mut messages = request.messages;
        // A request that ends in a broken answer asks for its continuation, which many servers refuse.
        while let [earlier @ .., Message::Assistant { message, .. }] = messages
            && message.stop == StopReason::Interrupted
        {
            messages = earlier;
        }
        let request = Request { effort: request.effort.or(self.config.effort), messages, ..*request };
        let mut answer = protocol::exchange(self, &request, Draft::new(on_delta)).await;
        // An image stays in the history, so one that the model refuses would fail every later request.
        if answer.as_ref().is_err_and(Fault::may_refuse_image)
            && let Some(messages) = &images::left_out(messages)
        {
            answer = protocol::exchange(self, &Request { messages, ..request }, Draft::new(on_delta))
                .await
                .map(|answer| Answer { without_images: true, ..answer });
        }
        answer.map_err(|fault| self.endpoint.explain(fault))
    }
}
