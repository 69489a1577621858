//! The flags that every subcommand takes, and the host that they describe.

use std::{env, path::PathBuf, sync::Arc};

use anyhow::Context;
use clap::{Args, builder::BoolishValueParser};
use etcetera::{BaseStrategy, choose_base_strategy};
use shared::{
    rpc::session::View,
    settings::{ModelName, Permissions},
};

use crate::{
    Host, Registry,
    config::{Config, Settings, resolve_workspace},
    connections::Connections,
    data_dir::DataDir,
    server::Token,
};

#[derive(Args)]
#[command(next_help_heading = "Host options")]
pub(super) struct HostOptions {
    /// The folder to work in
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
    /// Where sessions are stored [default: ~/.local/share/goalpost]
    #[arg(long, global = true, value_name = "DIR", env = "GOALPOST_DATA_DIR")]
    pub data_dir: Option<PathBuf>,
    /// The configuration file [default: ~/.config/goalpost/config.toml]
    #[arg(long, global = true, value_name = "FILE", env = "GOALPOST_CONFIG")]
    config: Option<PathBuf>,
    /// The model, as provider/model
    #[arg(long, global = true)]
    pub model: Option<ModelName>,
    /// What the model may do unasked: plan, ask, workspace or full
    #[arg(long, global = true, value_name = "LEVEL")]
    pub permissions: Option<Permissions>,
    /// This is a container: default to full permissions, and keep only Goalpost's own files from commands
    #[arg(long, global = true, env = "GOALPOST_CONTAINER", value_parser = BoolishValueParser::new())]
    container: bool,
    #[arg(skip)]
    pub subcommand: String,
}

impl HostOptions {
    pub fn workspace(&self) -> anyhow::Result<PathBuf> {
        resolve_workspace(&self.workspace)
    }

    pub fn data_dir(&self) -> anyhow::Result<DataDir> {
        let data = match &self.data_dir {
            Some(folder) => DataDir::create(folder),
            None => DataDir::create(&choose_base_strategy()?.data_dir().join("goalpost")),
        };
        Ok(data?.used_by(&self.subcommand))
    }

    pub fn config(&self) -> anyhow::Result<(PathBuf, Config)> {
        let file = match &self.config {
            Some(file) => std::path::absolute(file)?,
            None => choose_base_strategy()?.config_dir().join("goalpost/config.toml"),
        };
        Config::read(&file, self.config.is_some()).map(|config| (file, config))
    }

    /// Bad configuration fails here, before anything is opened.
    pub async fn start(&self, registry: Registry, without: Vec<View>) -> anyhow::Result<Arc<Host>> {
        let (config_file, mut config) = self.config()?;
        let models = config.models(&config_file)?;
        let data = self.data_dir()?;
        let stored = Connections::read(&data)?;
        stored.listed.into_iter().for_each(|(name, listed)| models.restore_listed(&name, listed));
        stored.providers.into_iter().for_each(|(name, credentials)| models.restore(&name, credentials));
        let model = self.model.clone().or(config.model.take());
        // A missing key is no error yet: the page can still ask for it.
        for model in model.iter().chain(&config.goal.judge_model) {
            models.require_provider(&model.provider)?;
        }
        model.or(stored.model).into_iter().for_each(|model| models.set_default_model(model));
        config.permissions =
            self.permissions.or(config.permissions).or(self.container.then_some(Permissions::Full));
        let settings = Settings::new(config, config_file, self.workspace()?);
        let settings = Settings { without, container: self.container, ..settings };
        Host::start(settings, models, data, registry).await
    }
}

/// Never a flag, which other users could read in the list of processes.
pub(super) fn token(data: &DataDir) -> anyhow::Result<Token> {
    match env::var("GOALPOST_TOKEN") {
        Ok(token) if !token.is_empty() => token.parse().context("GOALPOST_TOKEN is not usable"),
        _ => {
            let unusable = || format!("the token in {} is not usable", data.path().display());
            data.token().with_context(unusable)?.parse().with_context(unusable)
        }
    }
}
