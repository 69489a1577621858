//! Ollama's own chat protocol, which unlike its OpenAI one can set the size of the context.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};
use shared::{
    message::{Block, StopReason, Usage},
    units::Tokens,
};

use super::{
    Flow, Protocol, Text,
    history::{self, CallIds, FunctionTool},
};
use crate::model::{Message, Model, Request, draft::Draft, error::Fault, frames::Framing};

#[derive(Default)]
pub struct Ollama;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    /// With either on, a long conversation silently loses its start instead of overflowing.
    truncate: bool,
    shift: bool,
    /// A level, or `true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Value>,
    options: Options,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Options {
    #[serde(skip_serializing_if = "Option::is_none")]
    num_ctx: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_predict: Option<Tokens>,
}

#[derive(Default, Serialize)]
struct Entry<'a> {
    role: &'static str,
    content: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    thinking: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<Cow<'a, str>>,
}

#[derive(Serialize, Deserialize)]
struct Call<'a> {
    #[serde(default)]
    id: Cow<'a, str>,
    #[serde(borrow)]
    function: Function<'a>,
}

#[derive(Serialize, Deserialize)]
struct Function<'a> {
    name: Cow<'a, str>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    #[serde(borrow)]
    message: Delta<'a>,
    done: bool,
    done_reason: Text<'a>,
    prompt_eval_count: Tokens,
    eval_count: Tokens,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Text<'a>,
    thinking: Text<'a>,
    tool_calls: Option<Vec<Call<'a>>>,
}

impl Protocol for Ollama {
    const FRAMING: Framing = Framing::JsonLines;

    fn route(_: &str) -> String {
        "api/chat".into()
    }

    fn body<'a>(model: &'a Model, request: &Request<'a>) -> impl Serialize {
        let takes_levels = model.name.model.contains("gpt-oss");
        Body {
            model: &model.name.model,
            stream: true,
            truncate: false,
            shift: false,
            think: request.effort.map(|effort| if takes_levels { effort.name().into() } else { true.into() }),
            options: Options { num_ctx: model.context_tokens(), num_predict: model.config.max_output_tokens },
            tools: history::function_tools(request.tools),
            messages: entries(model, request),
        }
    }

    fn read(&mut self, frame: &str, draft: &mut Draft<'_>) -> Result<Flow, Fault> {
        let line: Line = super::parse(frame)?.ok_or_else(|| Fault::NoStream(frame.into()))?;
        if line.error.is_some() {
            return Err(Fault::in_stream(frame));
        }
        draft.push_reasoning(&line.message.thinking);
        draft.push_text(&line.message.content);
        for Call { id, function } in line.message.tool_calls.into_iter().flatten() {
            draft.push_whole_call(&id, &function.name, function.arguments.map_or("{}", RawValue::get));
        }
        if !line.done {
            return Ok(Flow::More);
        }
        draft.stop =
            Some(if &*line.done_reason == "length" { StopReason::Length } else { StopReason::Finished });
        draft.usage =
            Some(Usage { input: line.prompt_eval_count, output: line.eval_count, ..Usage::default() });
        Ok(Flow::Done)
    }

    /// Thinking goes back as the plain text that the message already holds.
    fn replay(self) -> Option<String> {
        None
    }
}

fn entries<'a>(model: &'a Model, request: &Request<'a>) -> Vec<Entry<'a>> {
    let mut ids = CallIds::new(model);
    let system = (!request.system.is_empty()).then(|| Entry {
        role: "system",
        content: request.system.into(),
        ..Entry::default()
    });
    let entries = request.messages.iter().filter_map(|message| match message {
        Message::User(content) => Some(entry("user", content)),
        Message::Assistant { message, calls } if history::is_empty_answer(message, calls) => None,
        Message::Assistant { message, calls } => {
            let calls = calls.iter().map(|call| Call {
                id: ids.of_call(message, call),
                function: Function { name: (&call.name).into(), arguments: Some(history::arguments(call)) },
            });
            Some(Entry {
                role: "assistant",
                content: (&message.text).into(),
                thinking: if message.model == model.name { &message.reasoning } else { "" },
                tool_calls: calls.collect(),
                ..Entry::default()
            })
        }
        Message::ToolResult { call_id, name, content, .. } => Some(Entry {
            tool_name: Some(name),
            tool_call_id: Some(ids.of_result(call_id)),
            ..entry("tool", content)
        }),
    });
    system.into_iter().chain(entries).collect()
}

fn entry<'a>(role: &'static str, content: &'a [Block]) -> Entry<'a> {
    let images = history::images(content).map(|image| image.data).collect();
    Entry { role, content: history::text(content), images, ..Entry::default() }
}
