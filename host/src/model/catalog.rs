//! Every provider that the host knows, from presets and the configuration.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use shared::{settings::ModelName, units::Span};

use super::{
    Api, BadProvider, Model, ModelConfig, ModelError, ProviderConfig,
    config::Problem,
    discovery,
    endpoint::{Endpoint, Key},
    presets::{Dialect, PRESETS, Preset},
};

/// Long, because a reasoning model, or a local one reading its prompt, can be silent for minutes.
const IDLE_TIMEOUT: Span = Span::from_secs(300);

pub struct Models {
    providers: BTreeMap<String, Provider>,
    /// The providers that the configuration names.
    configured: BTreeSet<String>,
}

/// A provider that a person can pick.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProviderInfo {
    pub name: String,
    pub api: Api,
    /// The models that the configuration names. `Models::discover` finds the rest.
    pub models: Vec<ModelName>,
    /// The variable to set, if its key is missing.
    pub missing_key: Option<String>,
}

struct Provider {
    endpoint: Arc<Endpoint>,
    key_variables: Vec<String>,
    models: BTreeMap<String, ModelConfig>,
}

impl Models {
    /// Validates, and reads keys from the process's environment. Contacts nothing.
    pub fn new(providers: BTreeMap<String, ProviderConfig>) -> Result<Self, BadProvider> {
        Self::with_environment(providers, |name| std::env::var(name).ok())
    }

    pub fn with_environment(
        mut configs: BTreeMap<String, ProviderConfig>,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, BadProvider> {
        let configured = configs.keys().cloned().collect();
        for preset in &PRESETS {
            configs.entry(preset.name.into()).or_default();
        }
        let providers =
            configs.into_iter().map(|(name, config)| match Provider::new(&name, config, &environment) {
                Ok(provider) => Ok((name, provider)),
                Err(problem) => Err(BadProvider { provider: name, problem }),
            });
        Ok(Self { providers: providers.collect::<Result<_, _>>()?, configured })
    }

    pub fn resolve(&self, name: &ModelName) -> Result<Model, ModelError> {
        let provider = self.ready(&name.provider)?;
        let config = provider.models.get(&name.model).copied().unwrap_or_default();
        Ok(Model { name: name.clone(), config, endpoint: provider.endpoint.clone() })
    }

    /// Every environment variable that may hold a key.
    pub fn key_variables(&self) -> Vec<String> {
        let usual = PRESETS.iter().flat_map(Preset::key_variables);
        let in_use = self.providers.values().flat_map(|provider| provider.key_variables.iter().cloned());
        usual.chain(in_use).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Configured providers, presets whose key is set, and local presets. Contacts nothing.
    pub fn offered(&self) -> Vec<ProviderInfo> {
        let offered = self
            .providers
            .iter()
            .filter(|(name, provider)| self.configured.contains(*name) || !provider.lacks_key());
        let infos = offered.map(|(name, provider)| ProviderInfo {
            name: name.clone(),
            api: provider.endpoint.api,
            models: provider.names(provider.models.keys().cloned()),
            missing_key: provider.key_variables.first().filter(|_| provider.lacks_key()).cloned(),
        });
        infos.collect()
    }

    /// Asks the provider which models it has. They come sorted by name.
    pub async fn discover(&self, provider: &str) -> Result<Vec<ModelName>, ModelError> {
        let provider = self.ready(provider)?;
        let listed = discovery::list(&provider.endpoint).await;
        Ok(provider.names(listed.map_err(|fault| provider.endpoint.explain(fault))?))
    }

    fn ready(&self, name: &str) -> Result<&Provider, ModelError> {
        let Some(provider) = self.providers.get(name) else {
            let known = self.providers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(ModelError::lasting(format!(
                "There is no provider `{name}`. Choose one of {known}, or add [providers.{name}] to the configuration."
            )));
        };
        if provider.lacks_key() {
            let variables = provider.key_variables.join(" or ");
            return Err(ModelError::lasting(format!(
                "The provider `{name}` needs a key. Set {variables} and start Goalpost again."
            )));
        }
        Ok(provider)
    }
}

impl Preset {
    fn key_variables(&self) -> Vec<String> {
        self.key_variables.iter().map(|&variable| variable.into()).collect()
    }
}

impl Provider {
    fn new(
        name: &str,
        config: ProviderConfig,
        environment: &impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Problem> {
        if name.is_empty() || name.contains('/') {
            return Err(Problem::Name);
        }
        config.check()?;
        let preset = PRESETS.iter().find(|preset| preset.name == name);
        let key_variables = match config.api_key_env {
            Some(variable) => vec![variable],
            None => preset.map(Preset::key_variables).unwrap_or_default(),
        };
        let base_url = config.base_url.or_else(|| preset?.base_url.parse().ok()).ok_or(Problem::NoBaseUrl)?;
        let endpoint = Endpoint {
            provider: name.into(),
            api: config.api.or(preset.map(|preset| preset.api)).ok_or(Problem::NoApi)?,
            dialect: Dialect::of(name, &base_url),
            base_url,
            key: key_variables.iter().find_map(|variable| Key::new(variable, &environment(variable)?)),
            idle_timeout: config.idle_timeout.unwrap_or(IDLE_TIMEOUT),

            client: Default::default(),
        };
        Ok(Self { endpoint: Arc::new(endpoint), key_variables, models: config.models })
    }

    fn names(&self, models: impl IntoIterator<Item = String>) -> Vec<ModelName> {
        models
            .into_iter()
            .map(|model| ModelName { provider: self.endpoint.provider.clone(), model })
            .collect()
    }

    fn lacks_key(&self) -> bool {
        !self.key_variables.is_empty() && self.endpoint.key.is_none()
    }
}
