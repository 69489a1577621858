//! Anthropic's Messages API.

mod request;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shared::{
    message::{StopReason, Usage},
    units::Tokens,
};

use super::{Flow, Protocol, Text, field, replay::Kept};
use crate::model::{
    Model, Request,
    draft::{Draft, DraftCall},
    error::Fault,
};

#[derive(Default)]
pub struct Anthropic {
    thoughts: Kept<Thought>,
    counts: Counts,
}

/// A block in the form that it goes back in.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Thought {
    Thinking { thinking: String, signature: String },
    RedactedThinking { data: String },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    index: Option<u64>,
    message: Option<&'a RawValue>,
    content_block: Option<&'a RawValue>,
    delta: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
}

/// The start of a block, or a piece of one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fragment<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    text: Text<'a>,
    thinking: Text<'a>,
    signature: Text<'a>,
    data: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    input: Option<&'a RawValue>,
    partial_json: Text<'a>,
    stop_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Start {
    usage: Counts,
}

/// `input_tokens` leaves out what was read from or written to the cache.
#[derive(Default, Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Protocol for Anthropic {
    fn route(_: &str) -> String {
        "messages".into()
    }

    fn body<'a>(model: &'a Model, request: &Request<'a>) -> impl Serialize {
        request::Body::new(model, request)
    }

    fn read(&mut self, frame: &str, draft: &mut Draft<'_>) -> Result<Flow, Fault> {
        let event: Event = super::parse(frame)?.unwrap_or_default();
        match &*event.r#type {
            "message_start" => self.counts.update(field::<Start>(event.message)?.usage, draft),
            "content_block_start" => {
                self.start_block(event.index, &field(event.content_block)?, frame.len(), draft)
            }
            "content_block_delta" => self.extend_block(event.index, &field(event.delta)?, draft),
            "message_delta" => {
                self.counts.update(field(event.usage)?, draft);
                draft.stop = match &*field::<Fragment>(event.delta)?.stop_reason {
                    "" => draft.stop,
                    "max_tokens" | "model_context_window_exceeded" => Some(StopReason::Length),
                    "refusal" => Some(StopReason::Filtered),
                    _ => Some(StopReason::Finished),
                };
            }
            "message_stop" => {
                draft.stop.get_or_insert(StopReason::Finished);
                return Ok(Flow::Done);
            }
            "error" => return Err(Fault::in_stream(frame)),
            // llama.cpp sends its errors with no type.
            "" if frame.contains("\"error\"") => return Err(Fault::in_stream(frame)),
            _ => {}
        }
        Ok(Flow::More)
    }

    fn replay(self) -> Option<String> {
        // Thinking that the output limit cut off was never signed, and would be refused.
        self.thoughts.into_replay(
            |thought| !matches!(thought, Thought::Thinking { signature, .. } if signature.is_empty()),
        )
    }
}

impl Anthropic {
    fn start_block(&mut self, index: Option<u64>, block: &Fragment<'_>, bytes: usize, draft: &mut Draft<'_>) {
        match &*block.r#type {
            "thinking" => {
                let thought = Thought::Thinking { thinking: String::new(), signature: String::new() };
                self.thoughts.push(thought, bytes, draft);
            }
            "redacted_thinking" => {
                self.thoughts.push(Thought::RedactedThinking { data: block.data.to_owned() }, bytes, draft);
            }
            "tool_use" => {
                // Anthropic starts with `{}` and streams the arguments. Some gateways send them whole.
                let whole = block.input.map(RawValue::get).filter(|input| input.contains('"'));
                let (id, name) = (block.id.to_owned(), block.name.to_owned());
                draft.push_call(DraftCall { index, id, name, arguments: whole.unwrap_or_default().into() });
            }
            _ => {}
        }
        self.extend_block(index, block, draft);
    }

    fn extend_block(&mut self, index: Option<u64>, piece: &Fragment<'_>, draft: &mut Draft<'_>) {
        draft.push_text(&piece.text);
        draft.push_reasoning(&piece.thinking);
        if let Some(Thought::Thinking { thinking, signature }) = self.thoughts.last_mut() {
            thinking.push_str(&piece.thinking);
            signature.push_str(&piece.signature);
            draft.count(piece.signature.len());
        }
        if let Some(position) = draft.calls().iter().rposition(|call| call.index == index) {
            draft.extend_call(position, "", "", &piece.partial_json);
        }
    }
}

impl Counts {
    /// Counts are cumulative, and a later event may leave some out.
    fn update(&mut self, later: Self, draft: &mut Draft<'_>) {
        let [fresh, read, written, output] = [
            (&mut self.input_tokens, later.input_tokens),
            (&mut self.cache_read_input_tokens, later.cache_read_input_tokens),
            (&mut self.cache_creation_input_tokens, later.cache_creation_input_tokens),
            (&mut self.output_tokens, later.output_tokens),
        ]
        .map(|(count, later)| {
            *count = later.max(*count);
            count.unwrap_or_default()
        });
        let input = Tokens(fresh.saturating_add(read).saturating_add(written));
        draft.cache_written = Tokens(written);
        draft.usage = Some(Usage {
            input,
            cached_input: Tokens(read),
            output: Tokens(output),
            cost: None,
            estimated: false,
        });
    }
}
