//! `edit`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::replace::replace;
use crate::{
    host::off_thread,
    permissions::Target,
    tools::{Call, Output, Tool, ToolError},
};

pub(in crate::tools) struct Edit;

#[derive(Deserialize, JsonSchema)]
pub(in crate::tools) struct Args {
    path: String,
    /// The exact text, without line numbers. It must occur once.
    old: String,
    new: String,
    /// Replace every occurrence.
    all: Option<bool>,
}

impl Tool for Edit {
    const NAME: &'static str = "edit";
    const DESCRIPTION: &'static str = "Replace text in a file.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { path, old, new, all }: Args) -> Result<Output, ToolError> {
        let target = Target::changeable(call, &path).await?;
        let before = target.load_existing().await?;
        let stale = target.is_stale(call, &before).await?;
        let edit = move || (replace(&before, &old, &new, all.unwrap_or_default()), before);
        let (edited, before) = off_thread(edit).await?;
        let (after, places) =
            edited.map_err(|cause| ToolError(format!("{target} was not edited: {cause}")))?;
        let places = if places == 1 { String::new() } else { format!(" in {places} places") };
        let mut output =
            target.change(call, Some(before), after, format!("Edited {target}{places}.")).await?;
        if stale {
            // The model has still not seen the other change, so a `write` must still be refused.
            output.file = None;
            output.text.push_str(" It had also changed since you read it.");
        }
        Ok(output)
    }
}
