//! Tells a goal that is getting somewhere from one that is not. What the model says plays no part.

use std::collections::HashSet;

use shared::{
    goal::{Blocker, BlockerCode, Changes},
    ids::{GoalId, SnapshotId},
    timeline::Timeline,
};

use super::current;
use crate::{agent::Observation, session::Session};

const IDLE_ROUNDS: u32 = 3;
const IDLE_CLAIMS: u32 = 4;

/// Kept in memory only. A restart disarms the goal, and a resume starts the count anew anyway.
#[derive(Default)]
pub(super) struct Progress {
    /// Work that was rewound may honestly be done again.
    goal: (Option<GoalId>, Timeline),
    /// The workspace can have no snapshots, so any new call that ran may have changed it.
    blind: bool,
    /// The workspace as it was last observed or discounted.
    pub latest: Option<SnapshotId>,
    workspaces: HashSet<SnapshotId>,
    calls: HashSet<u64>,
    results: HashSet<u64>,
    in_this_round: bool,
    idle_rounds: u32,
    idle_claims: u32,
    /// For the report, which may be due when there is no time to look.
    pub changes: Option<Changes>,
}

impl Progress {
    pub fn of(session: &mut Session) -> &mut Self {
        let goal = (current(session).map(|goal| goal.id.clone()), session.state().timeline.clone());
        let progress = session.local::<Self>();
        if progress.goal != goal {
            *progress = Self { goal, ..Self::default() };
        }
        progress
    }

    pub fn made(&mut self) {
        self.in_this_round = true;
        self.idle_claims = 0;
    }

    /// A person has stepped in.
    pub fn forgive(&mut self) {
        (self.idle_rounds, self.idle_claims) = (0, 0);
    }

    pub fn observe_call(&mut self, Observation { call, result, refused, .. }: Observation) {
        if self.calls.insert(call) & (self.results.insert(result) || self.blind) && !refused {
            self.made();
        }
    }

    pub fn observe_workspace(&mut self, snapshot: Option<SnapshotId>) {
        self.latest.clone_from(&snapshot);
        if snapshot.is_some_and(|snapshot| self.workspaces.insert(snapshot)) {
            self.made();
        }
    }

    /// A state that the model did not bring about, such as the one that a check left.
    pub fn discount_workspace(&mut self, snapshot: Option<SnapshotId>) {
        self.blind = snapshot.is_none();
        self.latest.clone_from(&snapshot);
        self.workspaces.extend(snapshot);
    }

    pub fn start_round(&mut self) {
        (self.in_this_round, self.idle_claims) = (false, 0);
    }

    pub fn end_round(&mut self) -> Option<Blocker> {
        self.idle_rounds = if self.in_this_round { 0 } else { self.idle_rounds + 1 };
        let message =
            format!("{IDLE_ROUNDS} rounds in a row changed no file, moved no check and found nothing new.");
        (self.idle_rounds >= IDLE_ROUNDS).then(|| BlockerCode::Stalled.with(message))
    }

    pub fn refuse_claim(&mut self) -> Option<Blocker> {
        self.idle_claims += 1;
        let message = format!("{IDLE_CLAIMS} claims of completion were refused with no work between them.");
        (self.idle_claims >= IDLE_CLAIMS).then(|| BlockerCode::Stalled.with(message))
    }
}
