//! The model's tools.

mod tool;

pub(crate) use self::tool::AnyTool;
pub use self::tool::{Call, Output, Tool, ToolError};
use crate::{DuplicateName, Registry};

pub(crate) fn register(_registry: &mut Registry) -> Result<(), DuplicateName> {
    Ok(())
}
