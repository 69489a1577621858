//! Models connected from a client: the keys, addresses and default model that it stores.

use std::{collections::BTreeMap, fs, io, io::Write, path::PathBuf, sync::Arc};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use shared::{
    rpc::{Done, ErrorCode, RpcError, providers::*},
    settings::ModelName,
};
use tempfile::NamedTempFile;

use crate::{DuplicateName, Host, Registry, data_dir::DataDir, model::Credentials};

/// It lives in the data folder, which the model's tools cannot read, and not in the configuration,
/// which people share.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Connections {
    pub model: Option<ModelName>,
    pub providers: BTreeMap<String, Credentials>,
}

impl Connections {
    pub fn read(data: &DataDir) -> anyhow::Result<Self> {
        let unreadable = || format!("cannot read {}", Self::file(data).display());
        match fs::read(Self::file(data)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            json => serde_json::from_slice(&json.with_context(unreadable)?).with_context(unreadable),
        }
    }

    /// Other processes may have stored theirs since this one started.
    fn update(data: &DataDir, change: impl FnOnce(&mut Self)) -> Result<(), RpcError> {
        let update = || {
            let _setup = data.lock_setup()?;
            let mut stored = Self::read(data)?;
            change(&mut stored);
            // A temporary file is readable by its owner only.
            let mut file = NamedTempFile::new_in(data.path())?;
            file.write_all(&serde_json::to_vec_pretty(&stored)?)?;
            file.as_file().sync_all()?;
            file.persist(Self::file(data))?;
            anyhow::Ok(())
        };
        update().map_err(|error| ErrorCode::Storage.with(format!("The connection was not stored: {error:#}")))
    }

    fn file(data: &DataDir) -> PathBuf {
        data.path().join("connections.json")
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
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(ErrorCode::BadRequest.with("The address must start with http:// or https://.")),
    });
    let connected = host.models.connect(&provider, given(key), base_url.transpose()?).await;
    let (models, credentials) = connected.map_err(|error| ErrorCode::NoModel.with(error))?;
    if let Some(credentials) = credentials {
        Connections::update(&host.data, |stored| drop(stored.providers.insert(provider, credentials)))?;
    }
    Ok(ModelList { models })
}

async fn set_default(host: Arc<Host>, SetDefaultModel { model }: SetDefaultModel) -> Result<Done, RpcError> {
    host.models.resolve(&model).map_err(|error| ErrorCode::NoModel.with(error))?;
    Connections::update(&host.data, |stored| stored.model = Some(model.clone()))?;
    host.models.set_default_model(model);
    Ok(Done {})
}
