//! OpenAI's Responses API, with nothing stored at the provider.

mod request;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shared::{
    message::{StopReason, Usage},
    units::{Tokens, Usd},
};

use super::{Flow, Protocol, Text, field, replay::Kept};
use crate::model::{Model, Request, draft::Draft, error::Fault};

#[derive(Default)]
pub struct Responses {
    kept: Kept<Keep<Box<RawValue>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Keep<Json> {
    /// The whole item, with its encrypted content.
    Reasoning(Json),
    /// Whether the text before it was commentary or the final answer.
    Phase(Json),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    delta: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    call_id: Text<'a>,
    name: Text<'a>,
    arguments: Text<'a>,
    phase: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Outcome {
    usage: Option<Counts>,
    incomplete_details: Option<Incomplete>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: Tokens,
    output_tokens: Tokens,
    input_tokens_details: Option<super::CacheCounts>,
    cost: Option<Usd>,
}

impl Protocol for Responses {
    fn route(_: &str) -> String {
        "responses".into()
    }

    fn body<'a>(model: &'a Model, request: &Request<'a>) -> impl Serialize {
        request::Body::new(model, request)
    }

    fn read(&mut self, frame: &str, draft: &mut Draft<'_>) -> Result<Flow, Fault> {
        let event: Event = super::parse(frame)?.unwrap_or_default();
        match event.r#type.trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => draft.push_text(&field::<Text>(event.delta)?),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                draft.push_reasoning(&field::<Text>(event.delta)?);
            }
            "reasoning_summary_part.added" if draft.has_reasoning() => draft.push_reasoning("\n\n"),
            // The finished item repeats the arguments, so their pieces only show progress.
            "function_call_arguments.delta" => draft.count(field::<Text>(event.delta)?.len()),
            "output_item.done" => self.read_item(event.item, frame.len(), draft)?,
            ending @ ("completed" | "incomplete") => {
                field::<Outcome>(event.response)?.record(ending == "completed", draft);
                return Ok(Flow::Done);
            }
            "failed" | "error" => return Err(Fault::in_stream(frame)),
            "" if event.error.is_some() => return Err(Fault::in_stream(frame)),
            _ => {}
        }
        Ok(Flow::More)
    }

    fn replay(self) -> Option<String> {
        self.kept.into_replay(|_| true)
    }
}

impl Responses {
    fn read_item(
        &mut self,
        json: Option<&RawValue>,
        bytes: usize,
        draft: &mut Draft<'_>,
    ) -> Result<(), Fault> {
        let item: Item = field(json)?;
        let keep = match &*item.r#type {
            "function_call" => {
                draft.push_whole_call(&item.call_id, &item.name, &item.arguments);
                None
            }
            "reasoning" => json.map(|json| Keep::Reasoning(json.to_owned())),
            "message" => item.phase.map(|phase| Keep::Phase(phase.to_owned())),
            _ => None,
        };
        if let Some(keep) = keep {
            self.kept.push(keep, bytes, draft);
        }
        Ok(())
    }
}

impl Outcome {
    fn record(self, is_complete: bool, draft: &mut Draft<'_>) {
        draft.stop = Some(match self.incomplete_details.and_then(|details| details.reason).as_deref() {
            _ if is_complete => StopReason::Finished,
            Some("content_filter") => StopReason::Filtered,
            _ => StopReason::Length,
        });
        let Some(counts) = self.usage else { return };
        let cache = counts.input_tokens_details.unwrap_or_default();
        draft.cache_written = cache.cache_write_tokens.unwrap_or_default();
        draft.usage = Some(Usage {
            input: counts.input_tokens,
            cached_input: cache.cached_tokens.unwrap_or_default(),
            output: counts.output_tokens,
            cost: counts.cost,
            estimated: false,
        });
    }
}
