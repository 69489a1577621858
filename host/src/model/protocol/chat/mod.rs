//! OpenAI's chat completions, as DeepSeek, OpenRouter and most local servers also speak them.

mod request;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Map, Value, value::RawValue};
use shared::{
    message::{StopReason, Usage},
    units::{Tokens, Usd},
};

use super::{Flow, Protocol, Text};
use crate::model::{
    Model, Request,
    draft::{Draft, DraftCall},
    error::Fault,
};

#[derive(Default)]
pub struct Chat {
    field: Option<ReasoningField>,
    details: Vec<Map<String, Value>>,
}

/// Reasoning goes back in the field that it came in. Its text is the message's own.
#[derive(Serialize, Deserialize)]
struct Replay<Details> {
    field: Option<ReasoningField>,
    /// OpenRouter's signed or encrypted blocks.
    details: Option<Details>,
}

impl<Details> Default for Replay<Details> {
    fn default() -> Self {
        Self { field: None, details: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReasoningField {
    ReasoningContent,
    Reasoning,
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    finish_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Text<'a>,
    refusal: Text<'a>,
    reasoning_content: Text<'a>,
    reasoning: Text<'a>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
    tool_calls: Option<Vec<CallDelta<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CallDelta<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    id: Text<'a>,
    function: Option<FunctionDelta<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionDelta<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    /// A string of JSON, or from some servers the object itself.
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<Tokens>,
    completion_tokens: Option<Tokens>,
    prompt_tokens_details: Option<super::CacheCounts>,
    /// DeepSeek's cache counter.
    prompt_cache_hit_tokens: Option<Tokens>,
    cost: Option<Value>,
}

impl Protocol for Chat {
    fn route(_: &str) -> String {
        "chat/completions".into()
    }

    fn body<'a>(model: &'a Model, request: &Request<'a>) -> impl Serialize {
        request::Body::new(model, request)
    }

    fn read(&mut self, frame: &str, draft: &mut Draft<'_>) -> Result<Flow, Fault> {
        if frame.trim() == "[DONE]" {
            draft.stop.get_or_insert(StopReason::Finished);
            return Ok(Flow::Done);
        }
        let Some(chunk) = super::parse::<Chunk>(frame)? else { return Ok(Flow::More) };
        if chunk.error.is_some() {
            return Err(Fault::in_stream(frame));
        }
        if let Some(counts) = chunk.usage {
            counts.record(draft);
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(Flow::More) };
        self.read_delta(choice.delta.unwrap_or_default(), draft)?;
        draft.stop = match &*choice.finish_reason {
            "" => draft.stop,
            "length" => Some(StopReason::Length),
            "content_filter" => Some(StopReason::Filtered),
            reason @ ("error" | "insufficient_system_resource") => return Err(Fault::Broken(reason.into())),
            _ => Some(StopReason::Finished),
        };
        Ok(Flow::More)
    }

    fn replay(self) -> Option<String> {
        let details = Some(self.details).filter(|details| !details.is_empty());
        (self.field.is_some() || details.is_some())
            .then(|| serde_json::to_string(&Replay { field: self.field, details }).ok())?
    }
}

impl Chat {
    fn read_delta(&mut self, delta: Delta<'_>, draft: &mut Draft<'_>) -> Result<(), Fault> {
        // Some servers fill both fields with the same text.
        let fields = [
            (ReasoningField::ReasoningContent, delta.reasoning_content),
            (ReasoningField::Reasoning, delta.reasoning),
        ];
        if let Some((field, text)) = fields.iter().find(|(_, text)| !text.is_empty()) {
            self.field = Some(*field);
            draft.push_reasoning(text);
        }
        for detail in delta.reasoning_details.into_iter().flatten() {
            draft.count(serde_json::to_string(&detail)?.len().saturating_sub(DETAIL_ENVELOPE).max(1));
            self.push_detail(detail);
        }
        draft.push_text(&delta.content);
        draft.push_text(&delta.refusal);
        delta.tool_calls.into_iter().flatten().try_for_each(|call| read_call(call, draft))
    }

    /// A block of reasoning text arrives in pieces, with its signature on the last.
    fn push_detail(&mut self, detail: Map<String, Value>) {
        let continued = self.details.last_mut().filter(|last| {
            ["type", "index"].iter().all(|&key| last.get(key) == detail.get(key))
                && !last.contains_key("data")
        });
        let Some(last) = continued else { return self.details.push(detail) };
        for (key, value) in detail {
            match (last.get_mut(&key), value) {
                (Some(Value::String(text)), Value::String(more)) if key == "text" || key == "summary" => {
                    text.push_str(&more);
                }
                (_, value) if value.is_null() || value == "" => {}
                (_, value) => _ = last.insert(key, value),
            }
        }
    }
}

/// About what a piece of `reasoning_details` repeats each time, and is kept only once.
const DETAIL_ENVELOPE: usize = 64;

/// Servers omit `index`, give every call index 0, or repeat or blank the id and name on later pieces.
fn read_call(delta: CallDelta<'_>, draft: &mut Draft<'_>) -> Result<(), Fault> {
    let FunctionDelta { name, arguments } = delta.function.unwrap_or_default();
    let (index, id) = (delta.index, &*delta.id);
    let text: Text;
    let arguments = match arguments.map(RawValue::get) {
        Some(json) if json.starts_with('"') => {
            text = serde_json::from_str(json)?;
            &text
        }
        json => json.unwrap_or_default(),
    };
    let calls = draft.calls();
    let latest = |is_it: &dyn Fn(&DraftCall) -> bool| calls.iter().rposition(is_it);
    let at_index = latest(&|call| index.is_none() || call.index == index);
    let position = if name.is_empty() {
        let by_id = latest(&|call| !id.is_empty() && call.id == id && call.index == index)
            .or_else(|| latest(&|call| !id.is_empty() && call.id == id));
        by_id.or(at_index).or_else(|| latest(&|_| id.is_empty()))
    } else {
        at_index.filter(|&position| {
            let call = &calls[position];
            let starts_over =
                || arguments.starts_with('{') && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
            call.name.is_empty() || (call.name == *name && (id.is_empty() || call.id == id) && !starts_over())
        })
    };
    match position {
        Some(position) => draft.extend_call(position, id, &name, arguments),
        None if id.is_empty() && name.is_empty() && arguments.is_empty() => {}
        None => draft.push_call(DraftCall {
            index,
            id: id.into(),
            name: name.to_owned(),
            arguments: arguments.into(),
        }),
    }
    Ok(())
}

impl Counts {
    fn record(self, draft: &mut Draft<'_>) {
        let details = self.prompt_tokens_details.unwrap_or_default();
        draft.cache_written = details.cache_write_tokens.unwrap_or_default();
        draft.usage = Some(Usage {
            input: self.prompt_tokens.unwrap_or_default(),
            cached_input: self.prompt_cache_hit_tokens.or(details.cached_tokens).unwrap_or_default(),
            output: self.completion_tokens.unwrap_or_default(),
            cost: self.cost.and_then(|cost| cost.as_f64()).filter(|&cost| cost >= 0.0).map(Usd),
            estimated: false,
        });
    }
}
