//! What a tool is, what it is given, and what it returns.

use std::{collections::BTreeMap, sync::Arc};

use futures::{FutureExt, future::BoxFuture};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use shared::{
    ids::Seq,
    live::Channel,
    message::{ImageType, SeenFile},
};

use crate::{agent::Turn, model::ToolSpec};

pub trait Tool: Send + Sync + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    /// It changes nothing, so it may run beside others of its kind.
    const READ_ONLY: bool = false;
    /// Its doc comments are what the model reads.
    type Args: DeserializeOwned + JsonSchema + Send;

    /// A cancel drops the future, which must then leave no process running.
    fn run(
        &self,
        call: &Call<'_>,
        args: Self::Args,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

pub struct Call<'a> {
    pub turn: &'a Turn,
    /// Its `tool/call` event.
    pub seq: Seq,
}

impl Call<'_> {
    /// Its event, if that is in the log of the session whose person is asked.
    pub(crate) fn anchor(&self) -> Option<Seq> {
        (self.turn.session.id() == self.turn.owner.id()).then_some(self.seq)
    }

    /// Shows output to clients while the tool runs. It is not logged.
    pub fn show(&self, output: &str) {
        self.turn.session.feed().write(self.seq, Channel::Output, output);
    }
}

#[derive(Default)]
pub struct Output {
    pub text: String,
    /// The tool did its work, and the news is bad, as when tests fail.
    pub failed: bool,
    /// It waited on something that is still at work, so having no news is no sign of a loop.
    pub waited: bool,
    pub image: Option<(ImageType, Vec<u8>)>,
    pub diff: Option<String>,
    pub file: Option<SeenFile>,
    /// When `text` is a model's own words, which prove no progress: a fingerprint of the work behind them.
    pub rests_on: Option<u64>,
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// For the model: what went wrong, and how to recover.
#[derive(Debug)]
pub struct ToolError(pub String);

impl ToolError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl<E: std::error::Error> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) type Running<'a> = BoxFuture<'a, Result<Output, ToolError>>;

pub(crate) trait RunsJson: Send + Sync {
    fn run_json<'a>(&'a self, call: &'a Call<'a>, arguments: &'a str) -> Running<'a>;
}

impl<T: Tool> RunsJson for T {
    fn run_json<'a>(&'a self, call: &'a Call<'a>, arguments: &'a str) -> Running<'a> {
        async move { self.run(call, parse_arguments(arguments)?).await }.boxed()
    }
}

pub(crate) fn parse_arguments<T: DeserializeOwned>(arguments: &str) -> Result<T, ToolError> {
    serde_json::from_str(arguments).map_err(|error| {
        let problem = if error.is_eof() { "were cut off" } else { "are not valid" };
        ToolError(format!("The call was not run: its arguments {problem} ({error}). Send it again."))
    })
}

/// By name, and so in an order that never changes.
pub type Tools = BTreeMap<String, AnyTool>;

#[derive(Clone)]
pub struct AnyTool {
    pub spec: ToolSpec,
    pub read_only: bool,
    tool: Arc<dyn RunsJson>,
}

impl AnyTool {
    pub fn new<T: Tool>(tool: T) -> Self {
        let settings = SchemaSettings::draft07().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
            settings.transforms.push(Box::new(RecursiveTransform(simplify)));
        });
        let mut parameters = settings.into_generator().into_root_schema_for::<T::Args>();
        parameters.remove("title");
        let spec = ToolSpec {
            name: T::NAME.into(),
            description: T::DESCRIPTION.into(),
            parameters: parameters.into(),
        };
        Self::described(spec, T::READ_ONLY, tool)
    }

    /// For a tool that is known only at run time.
    pub(crate) fn described(spec: ToolSpec, read_only: bool, tool: impl RunsJson + 'static) -> Self {
        Self { spec, read_only, tool: Arc::new(tool) }
    }

    pub(crate) fn run<'a>(&'a self, call: &'a Call<'a>, arguments: &'a str) -> Running<'a> {
        self.tool.run_json(call, arguments)
    }
}

/// Drops what every request would pay for and no model needs: an optional argument is simply left out.
fn simplify(schema: &mut Schema) {
    schema.remove("format");
    schema.remove("minimum");
    if let Some(kind) = schema.get_mut("type")
        && let Some([only, serde_json::Value::String(null)]) = kind.as_array().map(Vec::as_slice)
        && null == "null"
    {
        *kind = only.clone();
    }
}
