//! Tries the model layer against a real server: answers, their usage, a history and an overflow.

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use goalpost::model::{
    Answer, Api, Message, Model, ModelConfig, ModelError, ModelErrorKind, Models, ProviderConfig, Request,
};
use shared::{
    ids::CallId,
    live::Channel,
    message::{AssistantMessage, Block, ImageType, StopReason, ToolCall, Usage},
    settings::ModelName,
    units::Tokens,
};

const PROVIDER: &str = "checked";
const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/// Checks Goalpost's protocols against a real model server
#[derive(Parser)]
struct Options {
    /// With the version segment, such as http://127.0.0.1:8081/v1
    base_url: reqwest::Url,
    model: String,
    /// The protocols to try
    #[arg(long, value_delimiter = ',', default_value = "openai-chat,openai-responses,anthropic")]
    api: Vec<Api>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,
    /// The size of the prompt that must overflow. A provider that accepts it bills for it
    #[arg(long, value_name = "TOKENS", default_value = "50k")]
    overflow: Tokens,
    /// The limit on each answer, reasoning included
    #[arg(long, value_name = "TOKENS", default_value = "256")]
    max_output: Tokens,
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let mut code = ExitCode::SUCCESS;
    for &api in &options.api {
        let models = options.models(api)?;
        let model = models.resolve(&ModelName { provider: PROVIDER.into(), model: options.model.clone() })?;
        let outcomes = [
            ("discovery", discovery(&models, &model).await),
            ("two turns", two_turns(&model).await),
            ("history", history(&model).await),
            ("overflow", overflow(&model, options.overflow).await),
        ];
        for (check, outcome) in outcomes {
            match outcome {
                Ok(seen) => println!("ok    {:16}  {check:9}  {seen}", api.name()),
                Err(error) => {
                    println!("FAIL  {:16}  {check:9}  {error:#}", api.name());
                    code = ExitCode::FAILURE;
                }
            }
        }
    }
    Ok(code)
}

impl Options {
    fn models(&self, api: Api) -> Result<Models> {
        let model = ModelConfig { max_output_tokens: Some(self.max_output), ..ModelConfig::default() };
        let provider = ProviderConfig {
            api: Some(api),
            base_url: Some(self.base_url.clone()),
            api_key_env: self.api_key_env.clone(),
            idle_timeout: None,
            models: [(self.model.clone(), model)].into(),
        };
        Ok(Models::new([(PROVIDER.into(), provider)].into())?)
    }
}

async fn discovery(models: &Models, model: &Model) -> Result<String> {
    let listed = models.connect(PROVIDER, None, None).await?.0;
    ensure!(listed.contains(model.name()), "the model is not among the {} listed", listed.len());
    Ok(format!("found among {}", listed.len()))
}

async fn two_turns(model: &Model) -> Result<String> {
    let mut messages = vec![user("What is the capital of France?")];
    let (Answer { message, calls, .. }, first) = streamed(model, &messages).await.context("first turn")?;
    let said = message.text.clone();
    messages.extend([Message::Assistant { message, calls }, user("And what is the capital of Italy?")]);
    let (answer, second) = streamed(model, &messages).await.context("second turn")?;
    ensure!(second.input > first.input, "the input did not grow: {}, then {}", first.input, second.input);
    let [first, second] = [(said, first), (answer.message.text, second)].map(|(text, usage)| {
        let start: String = text.chars().take(40).collect();
        format!("{start:?} ({} in, {} cached, {} out)", usage.input, usage.cached_input, usage.output)
    });
    Ok(format!("{first}, {second}"))
}

/// A cut-off call by another model, and a result with an image, which a model with no vision refuses.
async fn history(model: &Model) -> Result<String> {
    let message = AssistantMessage {
        text: "I will look.".into(),
        reasoning: String::new(),
        model: "another/model".parse()?,
        stop: StopReason::Length,
        usage: None,
        replay: None,
    };
    let (call_id, name) = (CallId::from("functions.read:0"), String::from("read"));
    let calls = vec![ToolCall { call_id: call_id.clone(), name: name.clone(), arguments: r#"{"pa"#.into() }];
    let content =
        vec![Block::text("One pixel."), Block::Image { media_type: ImageType::Png, data: PIXEL.into() }];
    let messages = [
        user("Read the picture."),
        Message::Assistant { message, calls },
        Message::ToolResult { call_id, name, content, is_error: false },
        user("What did you find?"),
    ];
    let (_, usage) = streamed(model, &messages).await?;
    Ok(format!("accepted ({} in)", usage.input))
}

async fn streamed(model: &Model, messages: &[Message]) -> Result<(Answer, Usage)> {
    let mut shown = String::new();
    let answer = ask(model, messages, &mut shown).await?;
    ensure!(!shown.is_empty(), "no text was streamed; a reasoning model may need a higher --max-output");
    ensure!(shown == answer.message.text, "the deltas do not add up to the answer");
    let usage = answer.message.usage.context("the server reported no usage")?;
    ensure!(usage.input > Tokens(0) && usage.output > Tokens(0), "a count is zero: {usage:?}");
    Ok((answer, usage))
}

async fn overflow(model: &Model, size: Tokens) -> Result<String> {
    let prompt = " word".repeat(size.0.try_into()?);
    match ask(model, &[user(&prompt)], &mut String::new()).await {
        Err(error) if error.kind == ModelErrorKind::Overflow => Ok(error.message),
        Err(error) => bail!("taken for {:?}: {error}", error.kind),
        Ok(_) => bail!("{size} tokens were accepted: raise --overflow past the model's context"),
    }
}

async fn ask(model: &Model, messages: &[Message], shown: &mut String) -> Result<Answer, ModelError> {
    let request = Request { system: "Answer in one short sentence.", tools: &[], messages, effort: None };
    let mut on_delta = |channel, text: &str| {
        if channel == Channel::Text {
            shown.push_str(text);
        }
    };
    model.stream(&request, &mut on_delta).await
}

fn user(text: &str) -> Message {
    Message::User(vec![Block::text(text)])
}
