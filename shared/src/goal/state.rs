//! The goal's share of a session's state.

use serde::{Deserialize, Serialize};

use super::{Goal, GoalRef};
use crate::{
    event::{Event, EventBody},
    message::Author,
    units::Span,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GoalState {
    pub current: Option<Goal>,
    /// The goal as the model last heard of it.
    pub told: Option<GoalRef>,
}

impl GoalState {
    pub fn armed(&self) -> Option<&Goal> {
        self.current.as_ref().filter(|goal| goal.armed)
    }

    /// Whether the model needs a new snapshot or the tombstone.
    pub fn has_news(&self) -> bool {
        self.told != self.current.as_ref().map(Goal::reference)
    }

    /// `worked` is the time since the last event, if a turn was running.
    pub(crate) fn apply(&mut self, event: &Event, worked: Option<Span>) {
        if let Some(goal) = self.current.as_mut().filter(|goal| goal.armed) {
            goal.worked += worked.unwrap_or_default();
            if let Some(usage) = event.body.usage() {
                goal.spend.add(usage);
            }
            if let EventBody::GoalRound { round } = event.body {
                goal.rounds = round;
            }
        }
        match &event.body {
            EventBody::GoalChange(change) => self.current.clone_from(&change.goal),
            EventBody::UserMessage(message) if message.source == Author::Goal => {
                self.told = self.current.as_ref().map(Goal::reference);
            }
            _ => {}
        }
    }
}
