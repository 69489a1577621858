//! What every request starts with. It holds no date and no counter, so that prompt caches keep hitting.

use crate::{model::ToolSpec, session::SessionHandle, store::Blob};

const SYSTEM_PROMPT: &str = include_str!("../../prompts/system.md");

pub(super) struct Preamble {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub system_blob: Blob,
    pub tools_blob: Blob,
}

impl Preamble {
    pub fn for_session(session: &SessionHandle) -> Self {
        let (workspace, os) = (session.workspace().display(), std::env::consts::OS);
        let system =
            format!("{SYSTEM_PROMPT}\nThe workspace is {workspace}, on {os}. Relative paths start there.");
        let tools: Vec<ToolSpec> =
            session.host().registry.tools.values().map(|tool| tool.spec.clone()).collect();
        let tools_json = serde_json::to_vec(&tools).expect("a tool's definition is plain JSON");
        Self { system_blob: Blob::new(system.as_bytes()), tools_blob: Blob::new(&tools_json), system, tools }
    }
}
