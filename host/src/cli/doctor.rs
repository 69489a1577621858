//! `goalpost doctor`: tries each part of an installation.

use std::{
    env,
    process::{Command, ExitCode},
};

use anyhow::{Context, bail, ensure};
use shared::{settings::Permissions, terminal::inert};

use super::options::HostOptions;
use crate::{Host, Registry, store::upkeep};

pub(super) async fn doctor(options: HostOptions, registry: Registry) -> anyhow::Result<ExitCode> {
    let mut healthy = true;
    let mut report = |part: &str, finding: anyhow::Result<String>| {
        healthy &= finding.is_ok();
        let (mark, text) = finding.map_or_else(|error| ("FAIL", format!("{error:#}")), |text| ("ok", text));
        println!("{mark:<5}{part:<10}{}", inert(&text));
    };
    report("config", config(&options));
    report("database", database(&options).await);
    report("git", git());
    match options.start(registry, Vec::new()).await {
        Ok(host) => {
            report("sandbox", sandbox(&host).await);
            report("provider", provider(&host).await);
            host.shut_down().await;
        }
        Err(error) => report(
            "host",
            Err(error.context("it cannot start, so the sandbox and the provider were not tried")),
        ),
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn config(options: &HostOptions) -> anyhow::Result<String> {
    let (file, _) = options.config()?;
    Ok(format!(
        "{}{}",
        file.display(),
        if file.exists() { "" } else { " does not exist, so the defaults apply" }
    ))
}

async fn database(options: &HostOptions) -> anyhow::Result<String> {
    let database = options.data_dir()?.database();
    if !database.exists() {
        return Ok(format!("{} is yet to be made", database.display()));
    }
    let faults = upkeep::faults(&database).await?;
    ensure!(faults.is_empty(), "{} is damaged: {}", database.display(), faults.join("; "));
    Ok(format!("{} is sound", database.display()))
}

fn git() -> anyhow::Result<String> {
    let version = Command::new("git")
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap_or_default())
        .arg("--version")
        .output();
    let version = version.context("git cannot run, so there are no checkpoints and no diffs. Install it")?;
    Ok(String::from_utf8_lossy(&version.stdout).trim().into())
}

async fn sandbox(host: &Host) -> anyhow::Result<String> {
    match host.sandbox.verdict(host).await {
        Ok(_) => Ok("it works".into()),
        Err(reason) if host.settings.permissions == Permissions::Full => {
            Ok(format!("`full` needs none. {reason}"))
        }
        Err(reason) => bail!("every command will ask. {reason}"),
    }
}

async fn provider(host: &Host) -> anyhow::Result<String> {
    let Some(model) = host.models.default_model() else {
        return Ok("no model is connected yet; commands work without one".into());
    };
    let (listed, _) = host.models.connect(&model.provider, None, None).await?;
    // Servers answer to aliases that they do not list.
    let doubt = if listed.contains(&model) { "" } else { ", but does not list it" };
    Ok(format!("the provider of {model} answers{doubt}"))
}
