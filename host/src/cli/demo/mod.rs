//! `goalpost demo`: a goal on a scratch project, through the real host. Only the model is scripted.

mod script;

use std::{fs, process::ExitCode};

use scripted::ScriptedModel;
use shared::{
    command::Client,
    rpc::{
        approval::GetSandboxStatus,
        session::{Configure, CreateSession, Prompt},
    },
    settings::Permissions,
};

use super::{
    options::{HostOptions, token},
    serve::{Listening, ServeOptions},
};
use crate::{
    Host, Registry,
    client::Connection,
    config::{Config, Settings, resolve_workspace},
    data_dir::DataDir,
    model::{Api, Models, ProviderConfig},
};

/// Any free port, so that it can run beside a real host.
const LISTEN: &str = "127.0.0.1:0";

pub(super) async fn demo(
    options: ServeOptions,
    flags: HostOptions,
    registry: Registry,
) -> anyhow::Result<ExitCode> {
    let scratch = tempfile::Builder::new().prefix("goalpost-demo-").tempdir()?;
    let project = scratch.path().join("leap-year");
    fs::create_dir_all(project.join("tests"))?;
    for (path, content) in script::FILES {
        fs::write(project.join(path), content)?;
    }
    let data = DataDir::create(&flags.data_dir.unwrap_or_else(|| scratch.path().join("data")))?;

    let model = ScriptedModel::responding(script::respond).await.without_recording();
    let provider = ProviderConfig {
        api: Some(Api::OpenaiChat),
        base_url: Some(model.base_url().parse()?),
        ..Default::default()
    };
    // With no environment, no real key is within the demo's reach.
    let models = Models::with_environment([("demo".into(), provider)].into(), |_| None)?;
    models.set_default_model("demo/scripted".parse()?);
    let config_file = data.path().join("config.toml");
    let settings = Settings {
        demo: true,
        ..Settings::new(Config::default(), config_file, resolve_workspace(&project)?)
    };

    let listening = Listening::bind(&options, LISTEN, token(&data)?).await?;
    let host = Host::start(Settings { without: options.without.clone(), ..settings }, models, data, registry)
        .await?;
    let connection = Connection::Own(host.clone());
    let session_id = connection.call(CreateSession::default()).await?.session_id;
    // With no sandbox every command would ask. The script runs nothing but the project's own test.
    let unasked = (!connection.call(GetSandboxStatus {}).await?.available).then_some(Permissions::Full);
    let permissions = flags.permissions.or(unasked);
    connection.call(Configure { session_id: session_id.clone(), model: None, permissions }).await?;
    connection.call(Prompt::text(session_id.clone(), script::GOAL, Client::Rpc)).await?;

    let path = format!("/s/{session_id}");
    let page = listening.page(&path);
    println!("Goalpost is at {}", listening.page("/"));
    println!(
        "The demo is playing at {page}\nIts project is {}. Ctrl+C ends it, and removes that.",
        project.display()
    );
    listening.open(&options, &host, path);
    listening.serve(host).await
}
