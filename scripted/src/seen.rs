//! A request as the server understood it, in no protocol's form.

use axum::http::HeaderMap;
use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub struct Seen {
    /// Counts requests from 0.
    pub index: usize,
    /// The JSON exactly as it was sent.
    pub body: String,
    pub headers: HeaderMap,
    pub model: String,
    pub system: String,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// Without the system prompt. Each tool result is a message of its own.
    pub messages: Vec<SeenMessage>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SeenMessage {
    pub role: Role,
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<SeenCall>,
    /// The call that a tool result answers.
    pub call_id: Option<String>,
    /// In base64.
    pub images: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeenCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

impl Seen {
    /// The text of the last message, which may be a tool result.
    pub fn last_text(&self) -> &str {
        self.messages.last().map_or("", |message| &message.text)
    }

    /// Whether the system prompt, or any message's text, reasoning or call arguments, holds `text`.
    pub fn mentions(&self, text: &str) -> bool {
        self.system.contains(text)
            || self.messages.iter().any(|message| {
                message.text.contains(text)
                    || message.reasoning.contains(text)
                    || message.calls.iter().any(|call| call.arguments.to_string().contains(text))
            })
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// The last message if it has this role, else a new one.
    pub(crate) fn continuing(&mut self, role: Role) -> &mut SeenMessage {
        if self.messages.last().is_none_or(|message| message.role != role) {
            self.messages.push(SeenMessage::new(role));
        }
        self.messages.last_mut().expect("there is a message")
    }
}

impl SeenMessage {
    pub(crate) fn new(role: Role) -> Self {
        Self { role, ..Self::default() }
    }

    pub(crate) fn result(call_id: String) -> Self {
        Self { call_id: Some(call_id), ..Self::new(Role::Tool) }
    }

    pub(crate) fn push_text(&mut self, text: String) {
        if self.text.is_empty() {
            self.text = text;
        } else {
            self.text.extend(["\n\n", &text]);
        }
    }
}
