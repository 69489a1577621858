//! The model's tools.

mod bash;
mod fetch;
mod files;
mod question;
mod search;
mod task;
mod todo;
mod tool;

use std::borrow::Cow;

pub use self::tool::{AnyTool, Call, Output, Tool, ToolError, Tools};
pub(crate) use self::{
    files::{IMAGE_BYTES, decode, image_type, open_file, read_start},
    tool::{Running, RunsJson, parse_arguments},
};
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
    registry.tool(task::Task)?;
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
