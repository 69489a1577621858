//! The `[providers.NAME]` tables of the configuration file.

use std::collections::BTreeMap;

use serde::Deserialize;
use shared::{
    message::Usage,
    settings::Effort,
    units::{Span, Tokens, Usd},
};
use url::Url;

/// For a preset's name every field is an override. Any other provider needs `api` and `base_url`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderConfig {
    pub api: Option<Api>,
    pub base_url: Option<Url>,
    pub api_key_env: Option<String>,
    /// How long an answer may make no progress.
    pub idle_timeout: Option<Span>,
    #[serde(default)]
    pub models: BTreeMap<String, ModelConfig>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    OpenaiChat,
    OpenaiResponses,
    Anthropic,
    Gemini,
    Ollama,
}

impl Api {
    pub const ALL: [Self; 5] =
        [Self::OpenaiChat, Self::OpenaiResponses, Self::Anthropic, Self::Gemini, Self::Ollama];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenaiChat => "openai-chat",
            Self::OpenaiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub context_tokens: Option<Tokens>,
    pub max_output_tokens: Option<Tokens>,
    pub effort: Option<Effort>,
    pub usd_per_million: Option<Price>,
}

/// US dollars for a million tokens. Reading and writing the cache cost `input` unless given.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub cached_input: Option<f64>,
    pub cache_write: Option<f64>,
    pub output: f64,
}

impl Price {
    /// `written` is the part of the input that went into the cache.
    pub(super) fn of(&self, usage: &Usage, written: Tokens) -> Usd {
        let fresh = usage.input.0.saturating_sub(usage.cached_input.0).saturating_sub(written.0);
        let lines = [
            (fresh, self.input),
            (usage.cached_input.0, self.cached_input.unwrap_or(self.input)),
            (written.0, self.cache_write.unwrap_or(self.input)),
            (usage.output.0, self.output),
        ];
        Usd(lines.iter().map(|&(tokens, rate)| tokens as f64 * rate).sum::<f64>() / 1e6)
    }

    fn is_valid(&self) -> bool {
        let rates = [Some(self.input), self.cached_input, self.cache_write, Some(self.output)];
        rates.into_iter().flatten().all(|rate| rate.is_finite() && rate >= 0.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("[providers.{provider}]: {problem}")]
pub struct BadProvider {
    pub(super) provider: String,
    pub(super) problem: Problem,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("a provider's name cannot be empty or hold `/`")]
    Name,
    #[error("`api` is missing: choose openai-chat, openai-responses, anthropic, gemini or ollama")]
    NoApi,
    #[error("`base_url` is missing: give it with the version segment, such as http://127.0.0.1:8081/v1")]
    NoBaseUrl,
    #[error("`base_url` must start with http:// or https://")]
    Scheme,
    // The value is left out: it is often the key itself.
    #[error("`api_key_env` must be the name of an environment variable, such as MY_KEY, not the key")]
    KeyVariable,
    #[error("`idle_timeout` must be more than zero")]
    IdleTimeout,
    #[error("`usd_per_million` of `{0}` must hold amounts of zero or more")]
    Price(String),
    #[error("`context_tokens` and `max_output_tokens` of `{0}` must be more than zero")]
    Limit(String),
}

impl ProviderConfig {
    /// Checks the values that are given. What may be left out depends on the preset.
    pub(super) fn check(&self) -> Result<(), Problem> {
        if self.base_url.as_ref().is_some_and(|url| !crate::http::is_web(url)) {
            return Err(Problem::Scheme);
        }
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        if !self.api_key_env.as_deref().is_none_or(is_name) {
            return Err(Problem::KeyVariable);
        }
        if self.idle_timeout == Some(Span(0)) {
            return Err(Problem::IdleTimeout);
        }
        for (name, model) in &self.models {
            if !model.usd_per_million.is_none_or(|price| price.is_valid()) {
                return Err(Problem::Price(name.clone()));
            }
            if [model.context_tokens, model.max_output_tokens].contains(&Some(Tokens(0))) {
                return Err(Problem::Limit(name.clone()));
            }
        }
        Ok(())
    }
}
