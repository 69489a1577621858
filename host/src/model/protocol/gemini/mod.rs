//! Google's Gemini API.

mod request;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use shared::{
    message::{StopReason, Usage},
    units::Tokens,
};

use super::{Flow, Protocol, Text, replay::Kept};
use crate::model::{Model, Request, draft::Draft, error::Fault};

#[derive(Default)]
pub struct Gemini {
    /// Each belongs to the text or call that follows it.
    signatures: Kept<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk<'a> {
    #[serde(borrow)]
    candidates: Vec<Candidate<'a>>,
    usage_metadata: Option<Counts>,
    prompt_feedback: Feedback,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Content<'a>,
    finish_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Vec<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Text<'a>,
    thought: bool,
    thought_signature: Option<String>,
    function_call: Option<Call<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    name: Text<'a>,
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: Tokens,
    cached_content_token_count: Tokens,
    candidates_token_count: u64,
    /// Billed as output, but not counted in the candidates.
    thoughts_token_count: u64,
}

impl Protocol for Gemini {
    fn route(model: &str) -> String {
        format!("models/{}:streamGenerateContent?alt=sse", model.trim_start_matches("models/"))
    }

    fn body<'a>(model: &'a Model, request: &Request<'a>) -> impl Serialize {
        request::Body::new(model, request)
    }

    fn read(&mut self, frame: &str, draft: &mut Draft<'_>) -> Result<Flow, Fault> {
        let chunk: Chunk = super::parse(frame)?.unwrap_or_default();
        if chunk.error.is_some() {
            return Err(Fault::in_stream(frame));
        }
        if let Some(counts) = chunk.usage_metadata {
            draft.usage = Some(Usage {
                input: counts.prompt_token_count,
                cached_input: counts.cached_content_token_count,
                output: Tokens(counts.candidates_token_count.saturating_add(counts.thoughts_token_count)),
                cost: None,
                estimated: false,
            });
        }
        let candidate = chunk.candidates.into_iter().next().unwrap_or_default();
        for part in candidate.content.parts {
            self.read_part(part, draft);
        }
        draft.stop = match &*candidate.finish_reason {
            _ if chunk.prompt_feedback.block_reason.is_some() => Some(StopReason::Filtered),
            "" | "FINISH_REASON_UNSPECIFIED" => draft.stop,
            "STOP" => Some(StopReason::Finished),
            "MAX_TOKENS" => Some(StopReason::Length),
            "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" => {
                Some(StopReason::Filtered)
            }
            // Such as MALFORMED_FUNCTION_CALL, which another try usually clears.
            reason => return Err(Fault::Broken(reason.into())),
        };
        Ok(Flow::More)
    }

    fn replay(self) -> Option<String> {
        self.signatures.into_replay(|signature| !signature.is_empty())
    }
}

impl Gemini {
    fn read_part(&mut self, part: Part<'_>, draft: &mut Draft<'_>) {
        if let Some(signature) = part.thought_signature {
            let bytes = size_of::<String>() + signature.len();
            self.signatures.push(signature, bytes, draft);
        }
        match part.function_call {
            Some(call) => draft.push_whole_call(&call.id, &call.name, call.args.map_or("{}", RawValue::get)),
            None if part.thought => draft.push_reasoning(&part.text),
            None => draft.push_text(&part.text),
        }
    }
}
