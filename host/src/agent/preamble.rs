//! What every request starts with. It holds no date and no counter, so that prompt caches keep hitting.

use super::Turn;
use crate::{model::ToolSpec, store::Blob};

const SYSTEM_PROMPT: &str = include_str!("../../prompts/system.md");

pub(super) struct Preamble {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub system_blob: Blob,
    pub tools_blob: Blob,
}

impl Preamble {
    pub fn for_turn(turn: &Turn) -> Self {
        let session = &turn.session;
        // A role such as the judge takes no instructions from files that the working model can write.
        let (base, instructions) = match turn.role.as_ref().and_then(|role| role.system) {
            Some(own) => (own, String::new()),
            None => (SYSTEM_PROMPT, super::instructions::gather(session)),
        };
        let (workspace, os) = (session.workspace().display(), std::env::consts::OS);
        let system = format!(
            "{base}\nThe workspace is {workspace}, on {os}. Relative paths start there.{instructions}"
        );
        let tools: Vec<ToolSpec> = turn.tools().values().map(|tool| tool.spec.clone()).collect();
        let tools_json = serde_json::to_vec(&tools).expect("a tool's definition is plain JSON");
        Self { system_blob: Blob::new(system.as_bytes()), tools_blob: Blob::new(&tools_json), system, tools }
    }

    pub fn bytes(&self) -> usize {
        self.system_blob.size() + self.tools_blob.size()
    }
}
