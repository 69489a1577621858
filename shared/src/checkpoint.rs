//! Snapshots of the workspace, and what changed between two of them.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// From the workspace's root. Bytes that are not UTF-8 are replaced.
    pub path: String,
    pub kind: ChangeKind,
    /// Lines. Both are zero for a binary file, and for one whose content was not saved.
    pub added: u64,
    pub removed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}
