//! The goal's own rows in a transcript.

use super::COMMAND;
use crate::{
    event::EventBody,
    transcript::{Definition, Row},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GoalRow {
    /// A `/goal` line as it was typed.
    Input(String),
    Round(u32),
}

pub(crate) const DEFINITION: Definition = Definition::Single(|event| {
    Some(Row::Goal(match &event.body {
        EventBody::CommandRun(run) if run.name == COMMAND => {
            GoalRow::Input(format!("/{}{}", run.name, run.args.as_deref().unwrap_or_default().trim_end()))
        }
        EventBody::GoalRound { round } => GoalRow::Round(*round),
        _ => return None,
    }))
});
