//! The goal's share of a session's state.

use serde::{Deserialize, Serialize};

use super::{BlockerCode, Evidence, Goal, GoalAction, GoalChange, GoalRef, Phase};
use crate::{
    event::{Event, EventBody},
    ids::Seq,
    message::Author,
    units::Span,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GoalState {
    pub current: Option<Goal>,
    pub evidence: Evidence,
    /// The running turn has been counted as a round.
    pub in_round: bool,
    /// The goal has ended, and its `goal/report` is still to come.
    pub report_due: bool,
    /// The goal was armed when the running request began.
    #[serde(default)]
    owns_request: bool,
    told: Told,
    /// The latest `goal/change`.
    changed: Seq,
    /// A person has written since then.
    heard: bool,
}

/// What the model last heard of the goal.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Told {
    #[default]
    Nothing,
    Snapshot(GoalRef),
    Tombstone,
    /// Whatever it was, it is out of date, or a compaction or a rewind may have taken it away.
    Stale,
}

impl GoalState {
    pub fn armed(&self) -> Option<&Goal> {
        self.current.as_ref().filter(|goal| goal.armed)
    }

    pub fn unfinished(&self) -> Option<&Goal> {
        self.current.as_ref().filter(|goal| goal.phase != Phase::Complete)
    }

    /// Whether the model may be working on the goal, in whichever kind of turn.
    pub fn is_in_play(&self) -> bool {
        self.armed().is_some() && !matches!(self.told, Told::Nothing | Told::Tombstone)
    }

    /// A message that was queued before the question is no answer to it.
    pub fn is_answered(&self) -> bool {
        let blocker = self.current.as_ref().and_then(|goal| goal.blocker.as_ref());
        self.heard && blocker.is_some_and(|blocker| blocker.code == BlockerCode::NeedsInput)
    }

    /// Whether the model needs a new snapshot or the tombstone.
    pub fn has_news(&self) -> bool {
        match &self.told {
            Told::Nothing | Told::Tombstone => self.current.is_some(),
            Told::Snapshot(told) => self.current.as_ref().is_none_or(|goal| goal.reference() != *told),
            Told::Stale => true,
        }
    }

    /// `worked` is the time since the last event, if the session was working.
    pub(crate) fn apply(&mut self, event: &Event, worked: Option<Span>) {
        if let Some(goal) = self.current.as_mut().filter(|goal| goal.armed) {
            goal.worked += worked.unwrap_or_default();
            if let EventBody::GoalRound { round } = event.body {
                goal.rounds = round;
            }
        }
        // The request that a pause cuts short is charged after it.
        if let Some((goal, usage)) = self.current.as_mut().zip(event.body.usage())
            && (goal.armed || self.owns_request)
        {
            goal.spend.add(usage);
        }
        self.evidence.apply(&event.body);
        match &event.body {
            EventBody::GoalChange(change) => {
                self.change(change);
                (self.changed, self.heard) = (event.seq, false);
            }
            EventBody::UserMessage(message) if message.source == Author::User => {
                self.heard |= message.queued.is_none_or(|queued| queued > self.changed);
            }
            EventBody::GoalRound { .. } => (self.in_round, self.told) = (true, Told::Stale),
            EventBody::GoalReport(_) => self.report_due = false,
            EventBody::StepStart {} | EventBody::CompactionStart { .. } => {
                self.owns_request = self.armed().is_some();
            }
            EventBody::TurnEnd(_) => (self.in_round, self.owns_request) = (false, false),
            EventBody::UserMessage(message) if message.source == Author::Goal => {
                self.told =
                    self.current.as_ref().map_or(Told::Tombstone, |goal| Told::Snapshot(goal.reference()));
            }
            EventBody::CompactionEnd(_) | EventBody::HistoryRewind { .. } if self.told != Told::Nothing => {
                self.told = Told::Stale;
            }
            _ => {}
        }
    }

    fn change(&mut self, GoalChange { action, goal }: &GoalChange) {
        let evidence = &mut self.evidence;
        match (action, goal) {
            (GoalAction::Create, _) | (_, None) => *evidence = Evidence::default(),
            (_, Some(goal)) => {
                evidence.checks.retain(|run| goal.checks.contains(&run.command));
                if goal.protect.is_empty() {
                    (evidence.protection, evidence.tampered) = (None, Vec::new());
                }
                if self.current.as_ref().is_some_and(|before| before.objective != goal.objective) {
                    evidence.verdict = None;
                }
            }
        }
        self.report_due = matches!(action, GoalAction::Block | GoalAction::Complete);
        self.current.clone_from(goal);
    }
}
