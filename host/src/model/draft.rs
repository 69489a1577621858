//! An answer while it streams in, in a form that every protocol shares.

use std::collections::HashSet;

use shared::{
    live::Channel,
    message::{AssistantMessage, StopReason, ToolCall, Usage},
    units::Tokens,
};

use super::{Answer, Model, error::Fault};

/// Several times the longest answer that any model can write.
const ANSWER_BYTES: usize = 8 << 20;

pub(super) struct Draft<'a> {
    on_delta: &'a mut (dyn FnMut(Channel, &str) + Send),
    text: String,
    reasoning: String,
    calls: Vec<DraftCall>,
    bytes: usize,
    /// Set once the server has said why the answer ended. A stream that ends without it was cut off.
    pub stop: Option<StopReason>,
    pub usage: Option<Usage>,
    /// The part of the input that went into the provider's cache.
    pub cache_written: Tokens,
}

pub(super) struct DraftCall {
    /// The protocol's number for the call, by which later pieces find it.
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl<'a> Draft<'a> {
    pub fn new(on_delta: &'a mut (dyn FnMut(Channel, &str) + Send)) -> Self {
        let (text, reasoning, calls) = Default::default();
        Self { on_delta, text, reasoning, calls, bytes: 0, stop: None, usage: None, cache_written: Tokens(0) }
    }

    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
        self.show(Channel::Text, text);
    }

    pub fn push_reasoning(&mut self, text: &str) {
        self.reasoning.push_str(text);
        self.show(Channel::Reasoning, text);
    }

    fn show(&mut self, channel: Channel, text: &str) {
        if !text.is_empty() {
            self.count(text.len());
            (self.on_delta)(channel, text);
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_reasoning(&self) -> bool {
        !self.reasoning.is_empty()
    }

    pub fn calls(&self) -> &[DraftCall] {
        &self.calls
    }

    pub fn push_call(&mut self, call: DraftCall) {
        // Each call weighs enough to keep their number in the thousands.
        self.count(2048 + call.id.len() + call.name.len() + call.arguments.len());
        self.calls.push(call);
    }

    /// For a protocol that sends each call in one piece.
    pub fn push_whole_call(&mut self, id: &str, name: &str, arguments: &str) {
        self.push_call(DraftCall {
            index: None,
            id: id.into(),
            name: name.into(),
            arguments: arguments.into(),
        });
    }

    /// Adds to the call at `position` in `calls`. An id or a name counts only if there is none yet.
    pub fn extend_call(&mut self, position: usize, id: &str, name: &str, arguments: &str) {
        let call = &mut self.calls[position];
        let mut added = arguments.len();
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
                added += value.len();
            }
        }
        call.arguments.push_str(arguments);
        self.count(added);
    }

    /// Counts towards the size limit, and as progress. A protocol counts what it keeps for replay.
    pub fn count(&mut self, bytes: usize) {
        self.bytes += bytes;
    }

    /// Grows whenever the model writes anything.
    pub fn size(&self) -> Result<usize, Fault> {
        if self.bytes > ANSWER_BYTES { Err(Fault::Runaway) } else { Ok(self.bytes) }
    }

    pub fn finish(self, model: &Model, replay: Option<String>) -> Result<Answer, Fault> {
        let stop = self.stop.ok_or(Fault::EndedEarly)?;
        let mut ids = HashSet::new();
        let calls = self.calls.into_iter().map(|DraftCall { mut id, name, mut arguments, .. }| {
            if id.is_empty() || !ids.insert(id.clone()) {
                id = format!("call_{}", uuid::Uuid::new_v4().simple());
            }
            // At the output limit, no arguments means that they were cut off before they began.
            if matches!(arguments.trim(), "" | "null") && stop == StopReason::Finished {
                arguments = "{}".into();
            }
            ToolCall { call_id: id.into(), name, arguments }
        });
        let usage = self.usage.filter(|usage| usage.total() > Tokens(0));
        let message = AssistantMessage {
            text: self.text,
            reasoning: self.reasoning,
            model: model.name.clone(),
            stop,
            usage: usage.map(|usage| model.price_with_cache_writes(usage, self.cache_written)),
            replay,
        };
        Ok(Answer { message, calls: calls.collect(), without_images: false })
    }
}
