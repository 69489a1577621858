//! Methods that connect a model. A key goes in and never comes out.

use serde::{Deserialize, Serialize};

use super::{Done, methods};
use crate::settings::ModelName;

methods! {
    "provider.list": ListProviders => Providers,
    "provider.connect": ConnectProvider => ModelList,
    "model.setDefault": SetDefaultModel => Done,
}

/// Presets and configured providers. It contacts none.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListProviders {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Providers {
    pub providers: Vec<ProviderInfo>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProviderInfo {
    pub name: String,
    pub base_url: String,
    pub key: KeyStatus,
    /// Those that the configuration names, and those that `provider.connect` has found.
    pub models: Vec<ModelName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum KeyStatus {
    NotNeeded,
    Missing,
    Present,
}

/// Asks the provider for its models, which tests the key. A `key` or `baseUrl` that works is stored.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConnectProvider {
    pub provider: String,
    pub key: Option<String>,
    pub base_url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ModelList {
    pub models: Vec<ModelName>,
}

/// The model of every session that has chosen none. It is stored for later starts, where
/// `--model` and the configuration come before it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SetDefaultModel {
    pub model: ModelName,
}
