//! What a session's turns did to the workspace.

use serde::{Deserialize, Serialize};

use super::methods;
use crate::{checkpoint::FileChange, ids::SessionId};

methods! {
    "session.changes": GetChanges => Changes,
}

/// The net change of the turns `from` to `to`, both included; by default, of all. A running turn counts
/// as far as it has got. A turn whose files were rewound counts only when it is asked for alone.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetChanges {
    pub session_id: SessionId,
    pub from: Option<u64>,
    pub to: Option<u64>,
    /// Only this file, named as in [`FileChange`].
    pub path: Option<String>,
    /// Where to cut the patch. Zero: no patch.
    pub max_bytes: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Changes {
    pub files: Vec<FileChange>,
    /// A unified diff.
    pub patch: String,
    /// Why some of the turns have no checkpoint, and so are missing here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
}
