//! Models connected from a client: the keys, addresses and default model that it stores.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use shared::{
    rpc::{Done, ErrorCode, RpcError, providers::*},
    settings::ModelName,
};

use crate::{DuplicateName, Host, Registry, data_dir::DataDir, model::Credentials};

const FILE: &str = "connections.json";

/// It lives in the data folder, which the model's tools cannot read, and not in the configuration,
/// which people share.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Connections {
    pub model: Option<ModelName>,
    pub providers: BTreeMap<String, Credentials>,
    /// The models that each provider last listed.
    pub listed: BTreeMap<String, Vec<String>>,
}

impl Connections {
    pub fn read(data: &DataDir) -> anyhow::Result<Self> {
        data.read_json(FILE.as_ref())
            .with_context(|| format!("cannot read {}", data.path().join(FILE).display()))
    }

    /// Other processes may have stored theirs since this one started.
    fn update(data: &DataDir, change: impl FnOnce(&mut Self)) -> Result<(), RpcError> {
        let changed = data.change_json(FILE.as_ref(), change);
        changed.map_err(|error| ErrorCode::Storage.with(format!("The connection was not stored: {error}")))
    }
}

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(list)?;
    registry.method(connect)?;
    registry.method(set_default)
}

async fn list(host: Arc<Host>, _: ListProviders) -> Result<Providers, RpcError> {
    Ok(Providers { providers: host.models.providers() })
}

async fn connect(
    host: Arc<Host>,
    ConnectProvider { provider, key, base_url }: ConnectProvider,
) -> Result<ModelList, RpcError> {
    let given =
        |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let base_url = given(base_url).map(|address| match address.parse::<url::Url>() {
        Ok(url) if crate::http::is_web(&url) => Ok(url),
        _ => Err(ErrorCode::BadRequest.with("The address must start with http:// or https://.")),
    });
    let connected = host.models.connect(&provider, given(key), base_url.transpose()?).await;
    let (models, credentials) = connected.map_err(|error| ErrorCode::NoModel.with(error))?;
    Connections::update(&host.data, |stored| {
        stored.listed.insert(provider.clone(), models.iter().map(|name| name.model.clone()).collect());
        stored.providers.extend(credentials.map(|credentials| (provider, credentials)));
    })?;
    Ok(ModelList { models })
}

async fn set_default(host: Arc<Host>, SetDefaultModel { model }: SetDefaultModel) -> Result<Done, RpcError> {
    host.models.resolve(&model).map_err(|error| ErrorCode::NoModel.with(error))?;
    Connections::update(&host.data, |stored| stored.model = Some(model.clone()))?;
    host.models.set_default_model(model);
    Ok(Done {})
}
