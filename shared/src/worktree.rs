//! A git worktree and branch that a session has to itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Worktree {
    pub branch: String,
    /// Its top folder. The session's workspace is this or a folder in it.
    pub root: PathBuf,
    /// The top folder of the checkout that it was made from.
    pub origin: PathBuf,
    /// Kept here because the model can rewrite the `.git` file that names it.
    pub git_dir: PathBuf,
}
