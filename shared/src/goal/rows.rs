//! The goal's own rows in a transcript.

use super::{COMMAND, CheckRun, Protection, Report, Tampered, Verdict};
use crate::{
    event::EventBody,
    transcript::{Definition, Row},
};

#[derive(Debug, Clone, PartialEq)]
pub enum GoalRow {
    /// A `/goal` line as it was typed.
    Input(String),
    Round(u32),
    Check(CheckRun),
    Protect(Protection),
    /// The protected files that differed then. Empty: they were all as they should be again.
    Tamper(Vec<Tampered>),
    Verdict(Verdict),
    Report(Box<Report>),
}

pub(crate) const DEFINITION: Definition = Definition::Single(|event| {
    Some(Row::Goal(match &event.body {
        EventBody::CommandRun(run) if run.name == COMMAND => GoalRow::Input(run.line()),
        EventBody::GoalRound { round } => GoalRow::Round(*round),
        EventBody::GoalCheck(run) => GoalRow::Check(run.clone()),
        EventBody::GoalProtect(protection) => GoalRow::Protect(protection.clone()),
        EventBody::GoalTamper { files } => GoalRow::Tamper(files.clone()),
        EventBody::GoalVerdict(verdict) => GoalRow::Verdict(verdict.clone()),
        EventBody::GoalReport(report) => GoalRow::Report(report.clone()),
        _ => return None,
    }))
});
