//! The model's tools.

mod bash;
mod fetch;
mod files;
mod question;
mod search;
mod todo;
mod tool;

use std::borrow::Cow;

pub(crate) use self::files::{decode, open_file};
pub(crate) use self::tool::{AnyTool, Tools};
pub use self::tool::{Call, Output, Tool, ToolError};
use crate::{DuplicateName, Registry};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.tool(files::Read)?;
    registry.tool(files::Write)?;
    registry.tool(files::Edit)?;
    registry.tool(search::Grep)?;
    registry.tool(search::Glob)?;
    registry.tool(bash::Bash)?;
    registry.tool(bash::Job)?;
    registry.tool(fetch::Fetch)?;
    registry.tool(todo::SetTodos)?;
    registry.tool(question::AskQuestion)
}

/// One minified line must not fill the model's context.
fn clip_line(line: &str, bytes: usize) -> Cow<'_, str> {
    match line.split_at(line.floor_char_boundary(bytes)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start}[… {} more bytes: see them with a command]", rest.len()).into(),
    }
}
