//! Ends a turn whose tool calls go in circles, in a goal or out of one.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use shared::{ids::SnapshotId, message::ToolCall};

use crate::{
    checkpoint,
    session::SessionHandle,
    tools::{Output, ToolError},
};

/// A step that only repeats earlier calls, with their results, weighs this much.
const REPEAT: u32 = 32;
/// A step whose calls are refused, or are not new in both what they ask and what they get.
const FRUITLESS: u32 = 8;
/// A step that waits on a job that is still running.
const WAITING: u32 = 1;
/// Each time this much has piled up, the workspace must be in a state that it was not in before.
const LOOK_AFTER: u32 = 96;

/// One finished tool call, reduced to what tells it from another.
#[derive(Clone, Copy)]
pub struct Observation {
    pub call: u64,
    pub result: u64,
    /// The tool did not do its work: the call was denied, malformed or impossible.
    pub refused: bool,
    waited: bool,
}

impl Observation {
    pub(super) fn of(call: &ToolCall, outcome: &Result<Output, ToolError>) -> Self {
        let result = match outcome {
            Ok(Output { rests_on: Some(findings), .. }) => *findings,
            Ok(output) => {
                fingerprint((&output.text, &output.diff, output.image.as_ref().map(|(_, bytes)| bytes)))
            }
            Err(ToolError(message)) => fingerprint(message),
        };
        Self {
            call: fingerprint((&call.name, &call.arguments)),
            result,
            refused: outcome.is_err(),
            waited: outcome.as_ref().is_ok_and(|output| output.waited),
        }
    }
}

fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Default)]
pub(super) struct LoopGuard {
    exchanges: HashSet<(u64, u64)>,
    calls: HashSet<u64>,
    results: HashSet<u64>,
    /// The workspace at each look since the last step that brought something new.
    workspaces: HashSet<Option<SnapshotId>>,
    staleness: u32,
}

impl LoopGuard {
    pub async fn is_stuck_after(&mut self, step: &[Observation], session: &SessionHandle) -> bool {
        let weights: Vec<u32> = step.iter().map(|observation| self.weigh(observation)).collect();
        match weights.into_iter().min() {
            None | Some(0) => {
                self.staleness = 0;
                self.workspaces.clear();
            }
            Some(weight) => self.staleness += weight,
        }
        if self.staleness < LOOK_AFTER {
            return false;
        }
        self.staleness = 0;
        !self.workspaces.insert(checkpoint::snapshot(session).await.ok())
    }

    fn weigh(&mut self, &Observation { call, result, refused, waited }: &Observation) -> u32 {
        match (self.exchanges.insert((call, result)), self.calls.insert(call) & self.results.insert(result)) {
            (_, true) if !refused => 0,
            _ if waited => WAITING,
            (false, _) => REPEAT,
            (true, _) => FRUITLESS,
        }
    }
}
