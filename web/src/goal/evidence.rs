//! What the host found out: checks, protected files and the judge's verdict.

use leptos::prelude::*;
use shared::{
    goal::{CheckRun, CheckStatus, Occasion, Protection, Tampered, Verdict},
    rpc::goal::{AcceptProtected, RestoreProtected},
    units::Span,
};

use super::request;
use crate::{
    markup::{
        card, div, fold, group, list, live, maybe, nothing, paragraph, scrolling, session_link, span, when,
    },
    panel::change_kind,
    reactive::memo,
    session::Session,
    text,
    transcript::notice_row,
    widgets::{Icon, Status, button, clamped, preformatted},
};

pub fn mark(good: bool) -> AnyView {
    if good { Status::Ok } else { Status::Error }.mark()
}

pub fn status(run: &CheckRun) -> String {
    match run.status {
        CheckStatus::Exited { exit_code: 0 } => text::check_passed(),
        CheckStatus::Exited { exit_code } => text::check_failed(exit_code),
        CheckStatus::Killed { signal } => text::check_killed(signal),
        CheckStatus::TimedOut => text::check_timed_out(),
        CheckStatus::CannotStart => text::check_cannot_start(),
    }
}

/// One line, which opens to the run's output.
pub fn check(run: &CheckRun) -> AnyView {
    let name = match run.occasion {
        Occasion::Start => text::check_at_start(),
        Occasion::Round => text::check(),
        Occasion::Claim => text::check_of_claim(),
    };
    let took = if run.took < Span::from_secs(1) { run.took } else { run.took.whole_seconds() };
    let summary = vec![
        mark(run.passed),
        span("name", name),
        span("clipped mono", run.command.clone()),
        span("aside", format!("{} · {took}", status(run))),
    ];
    let output = format!("$ {}\n{}", run.command, run.output);
    fold("fold", summary, move || scrolling("listing", clamped(output.clone(), preformatted)))
}

pub fn check_row(run: &CheckRun) -> AnyView {
    let outcome = if run.passed { "passed" } else { "failed" };
    card("boxed", ("data-goal-check", outcome), text::check(), vec![check(run)])
}

pub fn protection_row(Protection { globs, files, .. }: &Protection) -> AnyView {
    notice_row("protect", Icon::SHIELD, vec![paragraph("prose", text::protecting(globs.join(", "), files))])
}

pub fn tampered(files: &[Tampered]) -> AnyView {
    let file =
        |file: &Tampered| group(vec![span("mono", file.path.clone()), span("aside", change_kind(file.kind))]);
    scrolling("file-box", list("lines", files.iter().map(file).collect()))
}

pub fn tamper_row(session: Session, files: &[Tampered]) -> AnyView {
    if files.is_empty() {
        return notice_row("protect", Icon::SHIELD, vec![paragraph("prose", text::protected_settled())]);
    }
    let reported = files.to_vec();
    let stands = move || session.state.read().goal.evidence.tampered == reported;
    let parts = vec![
        paragraph("ask-title", text::protected_changed()),
        tampered(files),
        when(stands, move || div("choices", settlements(session))),
    ];
    card("ask", ("data-goal-tamper", ""), text::protected_changed(), parts)
}

fn settlements(session: Session) -> Vec<AnyView> {
    vec![
        button("button primary", text::restore(), move || session.act(RestoreProtected(request(session)))),
        button("button", text::accept(), move || session.act(AcceptProtected(request(session)))),
    ]
}

pub fn verdict(verdict: &Verdict) -> Vec<AnyView> {
    vec![mark(verdict.met), span("name", if verdict.met { text::judge_met() } else { text::judge_unmet() })]
}

pub fn verdict_row(session: Session, judged: &Verdict) -> AnyView {
    let mut head = verdict(judged);
    head.push(session_link(session.app, judged.session_id.clone(), text::judge_work()));
    let parts = vec![div("line", head), clamped(judged.reason.clone(), preformatted)];
    card(
        "boxed verdict",
        ("data-goal-verdict", if judged.met { "met" } else { "unmet" }),
        text::judge(),
        parts,
    )
}

/// For the bar: each check as it last ran or as it runs, and any change to a protected file.
pub fn standing(session: Session) -> AnyView {
    let known = memo(move || {
        let state = &session.state.read().goal;
        (state.current.as_ref().map(|goal| goal.checks.clone()).unwrap_or_default(), state.evidence.clone())
    });
    let checks = move || {
        let (commands, evidence) = &*known.read();
        let line = |command: &String| {
            let (mark, status) = match evidence.latest_run(command) {
                _ if evidence.checking.as_ref() == Some(command) => {
                    (Status::Running.mark(), text::check_running())
                }
                Some(run) => (mark(run.passed), status(run)),
                None => (nothing(), text::check_not_run()),
            };
            group(vec![mark, span("clipped mono", command.clone()), span("aside", status)])
        };
        maybe((!commands.is_empty()).then(|| list("lines checks", commands.iter().map(line).collect())))
    };
    let unsettled = move || {
        let mut parts = vec![span("warning", text::protected_changed())];
        parts.extend(settlements(session));
        div("choices", parts)
    };
    group(vec![live(checks), when(move || !known.read().1.tampered.is_empty(), unsettled)])
}
