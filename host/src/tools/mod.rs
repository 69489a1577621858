//! The model's tools.

mod bash;
mod files;
mod tool;

use std::borrow::Cow;

pub(crate) use self::tool::{AnyTool, Tools};
pub use self::tool::{Call, Output, Tool, ToolError};
use crate::{DuplicateName, Registry};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.tool(files::Read)?;
    registry.tool(files::Write)?;
    registry.tool(files::Edit)?;
    registry.tool(bash::Bash)
}

/// One minified line must not fill the model's context.
fn clip_line(line: &str, bytes: usize) -> Cow<'_, str> {
    match line.split_at(line.floor_char_boundary(bytes)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start}[… {} more bytes: see them with a command]", rest.len()).into(),
    }
}
