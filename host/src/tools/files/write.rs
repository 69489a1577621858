//! `write`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    permissions::Target,
    tools::{Call, Output, Tool, ToolError},
};

const BYTE_ORDER_MARK: char = '\u{feff}';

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
        let (content, text) = match old.as_deref().map(str::from_utf8) {
            None => (content, format!("Created {target}.")),
            Some(Ok(old)) => {
                let (content, kept) = in_form_of(old, content);
                (content, format!("Replaced {target}{kept}."))
            }
            Some(Err(_)) => {
                return Err(ToolError(format!(
                    "{target} is not UTF-8, and write would corrupt it, so nothing was written. Use edit, which \
                     keeps its other bytes."
                )));
            }
        };
        target.change(call, old, content.into_bytes(), text).await
    }
}

/// `read` shows neither a byte order mark nor CRLF, so the model cannot keep them. Also returns what to tell it.
fn in_form_of(old: &str, mut new: String) -> (String, &'static str) {
    if old.starts_with(BYTE_ORDER_MARK) && !new.starts_with(BYTE_ORDER_MARK) {
        new.insert(0, BYTE_ORDER_MARK);
    }
    if old.contains('\n') && old.matches('\n').count() == old.matches("\r\n").count() {
        return (new.replace("\r\n", "\n").replace('\n', "\r\n"), ", and kept its CRLF line breaks");
    }
    (new, "")
}
