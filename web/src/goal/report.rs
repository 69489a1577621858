//! The card that ends a goal: the outcome, the evidence, the files and the spend.

use leptos::prelude::*;
use shared::goal::{Changes, Phase, Report};

use super::{evidence, meters::meters};
use crate::{
    clipboard::copy_button,
    markup::{card, div, group, heading, list, maybe, paragraph, scrolling, span},
    panel::file_line,
    text,
    widgets::{Icon, icon},
};

pub fn outcome(phase: Phase) -> String {
    if phase == Phase::Complete { text::goal_complete() } else { text::goal_blocked() }
}

pub fn report(report: &Report) -> AnyView {
    let (goal, whole) = (&report.goal, report.clone());
    let said = |who, what| div("said", vec![span("who", who), span("prose", what)]);
    let parts = vec![
        div(
            "report-head",
            vec![
                icon(Icon::POSTS),
                view! { <h2>{outcome(goal.phase)}</h2> }.into_any(),
                copy_button(text::copy_markdown(), move || whole.markdown()),
            ],
        ),
        paragraph("prose objective", goal.objective.clone()),
        maybe(goal.idle_reason().map(|reason| said(text::why_stopped(), text::from_host(reason)))),
        maybe(goal.summary.clone().map(|summary| said(text::agent_says(), summary))),
        heading(text::evidence()),
        list("findings", findings(report)),
        heading(text::files_changed()),
        report.changes.as_ref().map_or_else(|| paragraph("aside", text::files_unknown()), files),
        heading(text::spend()),
        meters(goal, goal.worked),
    ];
    let phase = if goal.phase == Phase::Complete { "complete" } else { "blocked" };
    card("report", ("data-goal-report", phase), text::report(), parts)
}

fn findings(report: &Report) -> Vec<AnyView> {
    let absent = |what| paragraph("aside", what);
    let finding = |good, what| div("line", vec![evidence::mark(good), span("name", what)]);
    let mut found: Vec<_> = report.checks.iter().map(evidence::check).collect();
    if report.goal.checks.is_empty() {
        found.push(absent(text::no_check()));
    }
    if !report.tampered.is_empty() {
        found.push(group(vec![
            finding(false, text::protected_changed()),
            evidence::tampered(&report.tampered),
        ]));
    } else if let Some(count) = report.protected_files {
        found.push(finding(true, text::protected_unchanged(count)));
    }
    found.push(match &report.verdict {
        Some(verdict) => {
            group(vec![div("line", evidence::verdict(verdict)), paragraph("prose", verdict.reason.clone())])
        }
        None if report.goal.judge => absent(text::no_verdict()),
        None => absent(text::judge_off()),
    });
    let flagged = report.changes.iter().flat_map(|changes| &changes.flagged);
    found.extend(flagged.map(|path| paragraph("warning", text::flagged(path))));
    found
}

fn files(Changes { files, unlisted, .. }: &Changes) -> AnyView {
    if files.is_empty() {
        return paragraph("aside", text::no_changes());
    }
    let more = (*unlisted > 0).then(|| span("aside", text::more_files(unlisted)));
    scrolling("file-box", list("lines", files.iter().map(file_line).chain(more).collect()))
}
