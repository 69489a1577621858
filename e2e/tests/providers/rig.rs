//! A model wired to a scripted server.

use goalpost::model::{Answer, Api, Message, Model, ModelError, Models, Request, ToolSpec};
use goalpost_e2e::*;
use shared::{
    live::Channel,
    message::{Block, ImageType},
};

pub const KEY: &str = "sk-very-secret";
pub const PIXELS: &str = "iVBORw0KGgo=";

pub struct Rig {
    pub server: ScriptedModel,
    pub models: Models,
    pub model: Model,
    pub deltas: Vec<(Channel, String)>,
}

/// Providers as the configuration file would give them. Only `TEST_KEY` is set.
pub fn models(providers: Value) -> Models {
    let environment = |name: &str| (name == "TEST_KEY").then(|| format!("{KEY}\n"));
    Models::with_environment(serde_json::from_value(providers).unwrap(), environment).unwrap()
}

impl Rig {
    pub async fn new(api: Api, replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::with(api, "test/model", json!({}), replies).await
    }

    /// `table` is more of the provider's configuration.
    pub async fn with(
        api: Api,
        name: &str,
        mut table: Value,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Self {
        // Shown only if the test fails, to say where.
        println!("--- {} {name}", api.name());
        let server = ScriptedModel::start(replies).await;
        table["api"] = api.name().into();
        table["base_url"] = server.base_url().into();
        table["api_key_env"] = "TEST_KEY".into();
        let models = models(json!({ name.split_once('/').unwrap().0: table }));
        let model = models.resolve(&name.parse().unwrap()).unwrap();
        Self { server, models, model, deltas: Vec::new() }
    }

    pub fn switch_to(&mut self, name: &str) {
        self.model = self.models.resolve(&name.parse().unwrap()).unwrap();
    }

    pub async fn ask(&mut self, messages: &[Message]) -> Result<Answer, ModelError> {
        let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
        let tools = [ToolSpec { name: "read".into(), description: "Reads a file.".into(), parameters }];
        let request = Request { system: "Be brief.", tools: &tools, messages, effort: None };
        self.model.stream(&request, &mut |channel, text| self.deltas.push((channel, text.into()))).await
    }

    pub async fn hello(&mut self) -> Result<Answer, ModelError> {
        self.ask(&[user("hello")]).await
    }

    /// Asks, then adds the answer and a result for each of its calls.
    pub async fn step(&mut self, messages: &mut Vec<Message>) -> Answer {
        let answer = self.ask(messages).await.unwrap();
        messages.extend(answered(answer.clone(), &[Block::text("result")]));
        answer
    }

    pub fn last_request(&self) -> Seen {
        self.server.requests().pop().unwrap()
    }

    pub fn streamed(&self, channel: Channel) -> String {
        self.deltas.iter().filter(|delta| delta.0 == channel).map(|delta| &*delta.1).collect()
    }
}

pub fn user(text: &str) -> Message {
    Message::User(vec![Block::text(text)])
}

pub fn image() -> Block {
    Block::Image { media_type: ImageType::Png, data: PIXELS.into() }
}

pub fn answered(Answer { message, calls, .. }: Answer, content: &[Block]) -> Vec<Message> {
    let results = calls.clone().into_iter().map(|call| Message::ToolResult {
        call_id: call.call_id,
        name: call.name,
        content: content.to_vec(),
        is_error: false,
    });
    [Message::Assistant { message, calls }].into_iter().chain(results).collect()
}

pub fn read(path: &str) -> Reply {
    Reply::call("read", json!({ "path": path }))
}

/// Each call as `name arguments`.
pub fn calls(answer: &Answer) -> Vec<String> {
    answer.calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect()
}

/// A raw stream of these events.
pub fn events(frames: impl IntoIterator<Item = Value>) -> Reply {
    Reply::raw(frames.into_iter().map(|frame| format!("data: {frame}\n\n")).collect::<String>())
}

/// A chat stream of these deltas.
pub fn chat_deltas(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let chunks = deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    events(chunks.chain([json!({"choices": [{"finish_reason": "stop"}]})]))
}
