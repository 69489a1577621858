//! The providers that need no configuration.

use url::Url;

use super::Api;

pub(super) struct Preset {
    pub name: &'static str,
    pub api: Api,
    pub base_url: &'static str,
    /// The first that is set wins. Empty for a local server.
    pub key_variables: &'static [&'static str],
}

/// Whose departures from the chat protocol apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Plain,
    OpenAi,
    OpenRouter,
}

impl Dialect {
    /// A provider keeps its dialect under another name, and behind another address.
    pub fn of(name: &str, base_url: &Url) -> Self {
        match (name, base_url.host_str()) {
            ("openrouter", _) | (_, Some("openrouter.ai")) => Self::OpenRouter,
            ("openai", _) | (_, Some("api.openai.com")) => Self::OpenAi,
            _ => Self::Plain,
        }
    }
}

const fn preset(
    name: &'static str,
    api: Api,
    base_url: &'static str,
    key_variables: &'static [&'static str],
) -> Preset {
    Preset { name, api, base_url, key_variables }
}

pub(super) const PRESETS: [Preset; 8] = [
    preset("anthropic", Api::Anthropic, "https://api.anthropic.com/v1", &["ANTHROPIC_API_KEY"]),
    preset("deepseek", Api::OpenaiChat, "https://api.deepseek.com/v1", &["DEEPSEEK_API_KEY"]),
    preset(
        "gemini",
        Api::Gemini,
        "https://generativelanguage.googleapis.com/v1beta",
        &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    ),
    preset("llamacpp", Api::OpenaiChat, "http://127.0.0.1:8080/v1", &[]),
    preset("lmstudio", Api::OpenaiChat, "http://127.0.0.1:1234/v1", &[]),
    preset("ollama", Api::Ollama, "http://127.0.0.1:11434/api", &[]),
    preset("openai", Api::OpenaiResponses, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    preset("openrouter", Api::OpenaiChat, "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
];
