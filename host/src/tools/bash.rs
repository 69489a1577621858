//! `bash`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Output, Tool, ToolError};
use crate::shell::{self, Exit, Finished};

const DEFAULT_SECONDS: u64 = 120;

pub(super) struct Bash;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    command: String,
    /// Default 120.
    timeout_seconds: Option<u64>,
}

impl Tool for Bash {
    const NAME: &'static str = "bash";
    const DESCRIPTION: &'static str = "Run a command in a new shell in the workspace, with no input.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, args: Args) -> Result<Output, ToolError> {
        let limit = Duration::from_secs(args.timeout_seconds.unwrap_or(DEFAULT_SECONDS));
        let Finished { exit, output } =
            shell::run_check(call.turn, &args.command, limit, &|text| call.show(text)).await?;
        match exit {
            Exit::Code(0) => Ok(Output::text(output)),
            _ => Err(ToolError(format!("{output}\n[{exit}]"))),
        }
    }
}
