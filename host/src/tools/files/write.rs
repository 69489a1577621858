//! `write`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    permissions::Target,
    tools::{Call, Output, Tool, ToolError},
};

pub(in crate::tools) struct Write;

#[derive(Deserialize, JsonSchema)]
pub(in crate::tools) struct Args {
    path: String,
    content: String,
}

impl Tool for Write {
    const NAME: &'static str = "write";
    const DESCRIPTION: &'static str = "Create a file and its folders, or replace a whole file.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { path, content }: Args) -> Result<Output, ToolError> {
        let target = Target::changeable(call, &path).await?;
        let old = target.load().await?;
        if let Some(old) = &old
            && target.is_stale(call, old).await?
        {
            return Err(ToolError(format!(
                "{target} has changed since you read it, so nothing was written. Read it again, and keep that change."
            )));
        }
        let verb = if old.is_some() { "Replaced" } else { "Created" };
        target.change(call, old, content.into_bytes(), format!("{verb} {target}.")).await
    }
}
