//! `goalpost backup`: a copy of the database, even while a host runs.

use std::{fs::File, os::unix::fs::OpenOptionsExt, path::PathBuf, process::ExitCode};

use anyhow::{Context, ensure};

use super::options::HostOptions;
use crate::store::upkeep;

pub(super) async fn backup(file: PathBuf, options: HostOptions) -> anyhow::Result<ExitCode> {
    let database = options.data_dir()?.database();
    ensure!(database.exists(), "there is no {} to copy. --data-dir names its folder", database.display());
    let cannot = || format!("cannot write {}", file.display());
    File::options().write(true).create_new(true).mode(0o600).open(&file).with_context(cannot)?;
    let copied = upkeep::copy(&database, std::path::absolute(&file)?.to_str().with_context(cannot)?).await;
    if copied.is_err() {
        std::fs::remove_file(&file)?;
    }
    copied.with_context(|| format!("cannot copy {} to {}", database.display(), file.display()))?;
    File::open(&file)?.sync_all()?;
    println!("Every session is in {}.", file.display());
    Ok(ExitCode::SUCCESS)
}
