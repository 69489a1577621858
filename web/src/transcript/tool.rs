//! A tool call's card.

use leptos::prelude::*;
use shared::{
    clamp::clamp,
    ids::Seq,
    live::Channel,
    message::ToolResult,
    transcript::tool::{DiffLine, ToolRow, diff_lines},
};

use super::{diff, rows::parts};
use crate::{
    asking::todos,
    markup::{div, group, live, maybe, scrolling, session_link, span},
    reactive::memo,
    session::Session,
    text,
    widgets::{Icon, Status, clamped, icon, preformatted},
};

/// A subject longer than this may not fit the card's one line, so the open card repeats it in full.
const SHORT_SUBJECT_BYTES: usize = 32;
const HEADLINE_BYTES: usize = 200;

pub fn card(session: Session, call: Seq, row: &ToolRow) -> AnyView {
    let status = match &row.result {
        None => Status::Running,
        Some(result) if result.is_error => Status::Error,
        Some(_) => Status::Ok,
    };
    let (subject, options) = (row.subject(), row.options());
    let headline =
        clamp(subject.trim(), 1, HEADLINE_BYTES).map_or(subject.clone(), |start| format!("{start}…"));
    let change = row.result.as_ref().and_then(|result| result.diff.as_deref()).map(line_counts);
    let todos = row.todos().filter(|_| status == Status::Ok);
    // A diff or a list says all that the arguments do.
    let input = (change.is_none() && todos.is_none()).then(|| {
        let whole = clamp(&subject, 1, SHORT_SUBJECT_BYTES).map(|_| subject.clone());
        whole.into_iter().chain(options).collect::<Vec<_>>().join("\n")
    });
    let input =
        input.filter(|input| !input.is_empty()).map(|input| scrolling("input", clamped(input, preformatted)));
    let starts_open =
        status != Status::Ok || change.is_some() || row.child.is_some() || row.call.name == "question";
    let body = match (&row.result, todos) {
        (_, Some(todos)) => scrolling("output", todos::items(&todos)),
        (Some(result), _) => scrolling("output", outcome(session, result)),
        (None, _) => live_output(session, call),
    };
    let child = row
        .child
        .clone()
        .map(|child| div("child", vec![session_link(session.app, child, text::open_child())]));
    let name = row.call.name.clone();
    let summary = vec![
        status.mark(),
        span("name", name.clone()),
        span("subject", headline),
        maybe(change),
        icon(Icon::CHEVRON),
    ];
    view! {
        <details class="tool" data-tool=name data-status=status.name() open=starts_open>
            <summary>{summary}</summary>
            {group(vec![maybe(input), body, maybe(child)])}
        </details>
    }
    .into_any()
}

fn live_output(session: Session, call: Seq) -> AnyView {
    let output = memo(move || session.live.with(call, Channel::Output, str::to_owned));
    live(move || {
        maybe(
            Some(&*output.read())
                .filter(|text| !text.is_empty())
                .map(|text| scrolling("output", preformatted(text))),
        )
    })
}

fn outcome(session: Session, result: &ToolResult) -> AnyView {
    match &result.diff {
        Some(changes) => clamped(changes.clone(), diff::lines),
        None => group(parts(session, &result.content)),
    }
}

fn line_counts(diff: &str) -> AnyView {
    let count = |wanted| diff_lines(diff).filter(|(kind, _)| *kind == wanted).count() as u64;
    diff::counts(count(DiffLine::Added), count(DiffLine::Removed))
}
