//! Every provider that the host knows, from presets and the configuration.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

use serde::{Deserialize, Serialize};
use shared::{
    rpc::providers::{KeyStatus, ProviderInfo},
    settings::ModelName,
    units::Span,
};
use url::Url;

use super::{
    BadProvider, Model, ModelConfig, ModelError, ProviderConfig,
    config::Problem,
    discovery,
    endpoint::{Endpoint, Key},
    presets::{Dialect, PRESETS, Preset},
};

/// Long, because a reasoning model, or a local one reading its prompt, can be silent for minutes.
const IDLE_TIMEOUT: Span = Span::from_secs(300);

pub struct Models {
    providers: RwLock<BTreeMap<String, Provider>>,
    default: RwLock<Option<ModelName>>,
}

/// What a person entered for a provider. The key is only ever sent to the address that it was tested with.
#[derive(Serialize, Deserialize)]
pub struct Credentials {
    base_url: Url,
    key: Option<String>,
}

#[derive(Clone)]
struct Provider {
    endpoint: Arc<Endpoint>,
    /// The configuration gave the address, so nothing stored may change it.
    fixed_address: bool,
    key_variables: Vec<String>,
    models: BTreeMap<String, ModelConfig>,
    discovered: Vec<ModelName>,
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
        for preset in &PRESETS {
            configs.entry(preset.name.into()).or_default();
        }
        let providers =
            configs.into_iter().map(|(name, config)| match Provider::new(&name, config, &environment) {
                Ok(provider) => Ok((name, provider)),
                Err(problem) => Err(BadProvider { provider: name, problem }),
            });
        Ok(Self { providers: RwLock::new(providers.collect::<Result<_, _>>()?), default: RwLock::default() })
    }

    /// The model of a session that has chosen none.
    pub fn default_model(&self) -> Option<ModelName> {
        self.default.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_default_model(&self, model: ModelName) {
        *self.default.write().unwrap_or_else(PoisonError::into_inner) = Some(model);
    }

    pub fn resolve(&self, name: &ModelName) -> Result<Model, ModelError> {
        let providers = self.read();
        let provider = find(&providers, &name.provider)?.ready()?;
        let config = provider.models.get(&name.model).copied().unwrap_or_default();
        Ok(Model { name: name.clone(), config, endpoint: provider.endpoint.clone() })
    }

    pub fn require_provider(&self, name: &str) -> Result<(), ModelError> {
        find(&self.read(), name).map(drop)
    }

    /// Every environment variable that may hold a key.
    pub fn key_variables(&self) -> Vec<String> {
        let (usual, providers) = (PRESETS.iter().flat_map(Preset::key_variables), self.read());
        let in_use = providers.values().flat_map(|provider| provider.key_variables.iter().cloned());
        usual.chain(in_use).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Contacts nothing.
    pub fn providers(&self) -> Vec<ProviderInfo> {
        self.read().values().map(Provider::info).collect()
    }

    /// Asks the provider which models it has, sorted by name. A key or an address that works is used
    /// from then on, and is returned for storing.
    pub async fn connect(
        &self,
        name: &str,
        key: Option<String>,
        base_url: Option<Url>,
    ) -> Result<(Vec<ModelName>, Option<Credentials>), ModelError> {
        let mut provider = find(&self.read(), name)?.clone();
        let base_url =
            base_url.filter(|url| ![&provider.endpoint.base_url, &provider.shown_address()].contains(&url));
        if base_url.is_some() && provider.fixed_address {
            return Err(ModelError::lasting(format!(
                "The configuration sets the address of `{name}`. Change it there."
            )));
        }
        let entered = (key.is_some() || base_url.is_some()).then(|| Credentials {
            base_url: base_url.unwrap_or_else(|| provider.endpoint.base_url.clone()),
            key,
        });
        entered.iter().for_each(|credentials| provider.adopt(credentials));
        let listed = discovery::list(&provider.ready()?.endpoint).await;
        provider.discovered = provider.names(listed.map_err(|fault| provider.endpoint.explain(fault))?);
        let models = provider.discovered.clone();
        self.providers.write().unwrap_or_else(PoisonError::into_inner).insert(name.into(), provider);
        Ok((models, entered))
    }

    /// Takes up what an earlier `connect` returned, unless the configuration has since overruled it.
    pub fn restore(&self, name: &str, credentials: Credentials) {
        let mut providers = self.providers.write().unwrap_or_else(PoisonError::into_inner);
        let fits = |provider: &&mut Provider| {
            !provider.fixed_address || provider.endpoint.base_url == credentials.base_url
        };
        if let Some(provider) = providers.get_mut(name).filter(fits) {
            provider.adopt(&credentials);
        }
    }

    /// Takes up the models that an earlier `connect` found.
    pub fn restore_listed(&self, name: &str, models: Vec<String>) {
        if let Some(provider) = self.providers.write().unwrap_or_else(PoisonError::into_inner).get_mut(name) {
            provider.discovered = provider.names(models);
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, BTreeMap<String, Provider>> {
        self.providers.read().unwrap_or_else(PoisonError::into_inner)
    }
}

fn find<'a>(providers: &'a BTreeMap<String, Provider>, name: &str) -> Result<&'a Provider, ModelError> {
    providers.get(name).ok_or_else(|| {
        let known = providers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        ModelError::lasting(format!(
            "There is no provider `{name}`. Choose one of {known}, or add [providers.{name}] to the configuration."
        ))
    })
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
        let fixed_address = config.base_url.is_some();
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
        Ok(Self {
            endpoint: Arc::new(endpoint),
            fixed_address,
            key_variables,
            models: config.models,
            discovered: Vec::new(),
        })
    }

    fn names(&self, models: impl IntoIterator<Item = String>) -> Vec<ModelName> {
        models
            .into_iter()
            .map(|model| ModelName { provider: self.endpoint.provider.clone(), model })
            .collect()
    }

    fn adopt(&mut self, Credentials { base_url, key }: &Credentials) {
        if key.is_none() && *base_url == self.endpoint.base_url {
            return;
        }
        let provider = self.endpoint.provider.clone();
        self.endpoint = Arc::new(Endpoint {
            dialect: Dialect::of(&provider, base_url),
            provider,
            base_url: base_url.clone(),
            key: key.as_ref().and_then(|key| Key::new("the page's model panel", key)),
            client: Default::default(),
            ..*self.endpoint
        });
    }

    fn key(&self) -> KeyStatus {
        match &self.endpoint.key {
            Some(_) => KeyStatus::Present,
            None if self.key_variables.is_empty() => KeyStatus::NotNeeded,
            None => KeyStatus::Missing,
        }
    }

    fn ready(&self) -> Result<&Self, ModelError> {
        if self.key() != KeyStatus::Missing {
            return Ok(self);
        }
        let (name, variables) = (&self.endpoint.provider, self.key_variables.join(" or "));
        Err(ModelError::lasting(format!(
            "The provider `{name}` needs a key. Paste one in the page's model panel, or set {variables} and start Goalpost again."
        )))
    }

    /// An address can hold a secret of its own.
    fn shown_address(&self) -> Url {
        let mut base_url = self.endpoint.base_url.clone();
        base_url.set_query(None);
        let _ = base_url.set_password(None);
        base_url
    }

    fn info(&self) -> ProviderInfo {
        let named = self.names(self.models.keys().cloned());
        ProviderInfo {
            name: self.endpoint.provider.clone(),
            base_url: self.shown_address().into(),
            key: self.key(),
            models: named
                .into_iter()
                .chain(self.discovered.clone())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
        }
    }
}
