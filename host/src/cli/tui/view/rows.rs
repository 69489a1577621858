//! The transcript's rows, and the request that waits at its end.

use ratatui::style::Style;
use shared::{
    approval::{Action, Decision},
    command::CommandKind,
    goal::rows::GoalRow,
    markdown::parse,
    message::{Part, text_of},
    transcript::{
        ApprovalRow, CommandRow, Notice, Row,
        tool::{DiffLine, ToolRow, diff_lines},
    },
};

use super::{
    ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, WARNING,
    paragraph::{Body, Paragraph},
    sheet::Sheet,
};
use crate::{cli::tui::choices::Asked, client::wording};

const OUTPUT_LINES: usize = 4;
const TEXT_LINES: usize = 40;

/// `output` is what a running tool has printed last.
pub(super) fn row(row: &Row, output: Option<&str>, expanded: bool) -> Vec<Paragraph> {
    let (few, many) = ((!expanded).then_some(OUTPUT_LINES), (!expanded).then_some(TEXT_LINES));
    let mut sheet = Sheet::default();
    sheet.new_line();
    match row {
        Row::User(content) => sheet.marked("›", ACCENT, |sheet| {
            for part in content {
                match part {
                    Part::Text { text } => sheet.clamped(text, BOLD, many),
                    Part::Image { media_type, .. } => sheet.text(&format!("[{}]", media_type.mime()), DIM),
                }
            }
        }),
        Row::Assistant(message) => {
            let (thought, spoke) = (!message.reasoning.trim().is_empty(), !message.text.trim().is_empty());
            if thought {
                sheet.marked("∴", DIM, |sheet| match expanded {
                    true => sheet.text(message.reasoning.trim(), DIM.italic()),
                    false => sheet.write(&wording::brief(&message.reasoning), DIM.italic()).one_row(),
                });
            }
            if thought && spoke {
                sheet.new_line();
            }
            sheet.markdown(&parse(&message.text));
        }
        Row::Tool(tool) => sheet.tool(tool, output, few, many),
        Row::Command(command) => sheet.command(command, many),
        Row::Approval(approval) => sheet.approval(approval),
        Row::Goal(GoalRow::Input(line)) => {
            sheet.marked("›", ACCENT, |sheet| sheet.clamped(line, BOLD, many))
        }
        Row::Goal(GoalRow::Round(_)) => sheet.add(Body::Rule(wording::remark(row).unwrap_or_default())),
        Row::Goal(GoalRow::Report(report)) => {
            let style = if report.goal.blocker.is_some() { WARNING } else { GOOD };
            sheet.barred(style, |sheet| sheet.markdown(&parse(&report.markdown())));
        }
        Row::Goal(_) | Row::Notice(_) => sheet.remark(row, few),
    }
    sheet.finish()
}

/// Always whole: nobody can approve what they cannot read.
pub(super) fn asked(asked: Asked) -> Vec<Paragraph> {
    let mut sheet = Sheet::default();
    sheet.new_line();
    sheet.barred(WARNING, |sheet| match asked {
        Asked::Question(question) => sheet.text(&question.question, BOLD),
        Asked::Approval(request) => {
            let (verb, object) = wording::action(&request.action);
            sheet.write(&format!("{verb} "), WARNING.bold()).text(&object, BOLD);
            if let Action::Write { diff, .. } = &request.action {
                sheet.diff(diff, None);
            }
            wording::grounds(request).for_each(|ground| sheet.text(&ground, PLAIN));
        }
    });
    sheet.finish()
}

fn outcome(succeeded: Option<bool>) -> (&'static str, Style) {
    match succeeded {
        None => ("○", DIM),
        Some(true) => ("✓", GOOD),
        Some(false) => ("✗", BAD),
    }
}

impl Sheet {
    fn tool(&mut self, tool: &ToolRow, output: Option<&str>, few: Option<usize>, many: Option<usize>) {
        let (mark, style) = outcome(tool.result.as_ref().map(|result| !result.is_error));
        self.marked(mark, style, |sheet| {
            sheet.write(&format!("{} ", tool.call.name), BOLD);
            match few {
                Some(_) => sheet.write(&wording::subject(&tool.call), PLAIN).one_row(),
                None => sheet.text(&tool.subject(), PLAIN),
            }
            match tool.result.as_ref().map(|result| (result, &result.diff)) {
                Some((_, Some(diff))) => sheet.diff(diff, many),
                Some((result, None)) => sheet.clamped(&text_of(&result.content), DIM, few),
                None => {
                    let last: Vec<_> =
                        output.unwrap_or_default().lines().rev().take(few.unwrap_or(usize::MAX)).collect();
                    last.into_iter().rev().for_each(|line| sheet.write(line, DIM).one_row());
                }
            }
            if tool.child.is_some() {
                sheet.text("F2 shows its session", ACCENT);
            }
        });
    }

    fn diff(&mut self, diff: &str, limit: Option<usize>) {
        let mut lines = diff_lines(diff);
        for (kind, line) in lines.by_ref().take(limit.unwrap_or(usize::MAX)) {
            let style = match kind {
                DiffLine::Added => GOOD,
                DiffLine::Removed => BAD,
                DiffLine::Hunk => ACCENT.dim(),
                DiffLine::Context => DIM,
            };
            self.text(line, style);
        }
        match lines.count() {
            0 => {}
            more => self.more(more),
        }
    }

    fn command(&mut self, row @ CommandRow { name, done, .. }: &CommandRow, lines: Option<usize>) {
        let (mark, style) = outcome(done.as_ref().map(|done| done.kind == CommandKind::Success));
        self.marked(mark, style, |sheet| {
            sheet.text(&name.as_ref().map_or("Command".into(), |name| format!("/{name}")), BOLD);
            sheet.clamped(row.text().unwrap_or_default(), PLAIN, lines);
        });
    }

    fn approval(&mut self, ApprovalRow { request, answer }: &ApprovalRow) {
        let said = match answer.decision {
            Decision::Once => "Allowed",
            Decision::Session => "Allowed for this session",
            Decision::Always => "Allowed in this workspace",
            Decision::Deny => "Denied",
        };
        let object = wording::brief(&wording::action(&request.action).1);
        self.write(&format!("· {said}: {object}"), DIM).one_row();
    }

    fn remark(&mut self, row: &Row, few: Option<usize>) {
        let ((mark, style), detail) = match row {
            Row::Goal(GoalRow::Check(run)) => {
                (outcome(Some(run.passed)), Some(&run.output).filter(|_| !run.passed || few.is_none()))
            }
            Row::Goal(GoalRow::Verdict(verdict)) => (outcome(Some(verdict.met)), None),
            Row::Goal(GoalRow::Tamper(files)) => (outcome(Some(files.is_empty())), None),
            Row::Notice(Notice::Failed(_) | Notice::CommitFailed(_)) => (outcome(Some(false)), None),
            Row::Notice(Notice::Compacted(notes)) => (("·", DIM), Some(notes)),
            _ => (("·", WARNING), None),
        };
        self.marked(mark, style, |sheet| {
            sheet.text(&wording::remark(row).unwrap_or_default(), PLAIN);
            detail.into_iter().for_each(|detail| sheet.clamped(detail, DIM, few));
        });
    }
}
