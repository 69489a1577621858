//! A tool call's card.

use leptos::prelude::*;
use shared::{
    compose,
    ids::Seq,
    live::Channel,
    message::ToolResult,
    transcript::tool::{DiffLine, ToolRow, diff_lines},
};

use super::rows::parts;
use crate::{
    session::Session,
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
    let subject = row.subject();
    let headline = compose::clamp(subject.trim(), 1, HEADLINE_BYTES)
        .map_or(subject.clone(), |start| format!("{start}…"));
    let change = row.result.as_ref().and_then(|result| result.diff.as_deref()).map(line_counts);
    let repeats_subject = change.is_none() && compose::clamp(&subject, 1, SHORT_SUBJECT_BYTES).is_some();
    let whole = repeats_subject.then(|| view! { <div class="input">{clamped(subject, preformatted)}</div> });
    let starts_open = status != Status::Ok || change.is_some();
    let body = match &row.result {
        Some(result) => outcome(session, result),
        None => {
            let output = move || session.live.with(call, Channel::Output, str::to_owned);
            view! { <pre class="live">{output}</pre> }.into_any()
        }
    };
    let name = row.call.name.clone();
    view! {
        <details class="tool" data-tool=name.clone() data-status=status.name() open=starts_open>
            <summary>
                {status.mark()}
                <span class="name">{name.clone()}</span>
                <span class="subject">{headline}</span>
                {change}
                {icon(Icon::CHEVRON)}
            </summary>
            {whole}
            <div class="output" tabindex="0">{body}</div>
        </details>
    }
    .into_any()
}

fn outcome(session: Session, result: &ToolResult) -> AnyView {
    match &result.diff {
        Some(changes) => clamped(changes.clone(), diff),
        None => parts(session, &result.content).into_any(),
    }
}

fn line_counts(diff: &str) -> AnyView {
    let count = |wanted| diff_lines(diff).filter(|(kind, _)| *kind == wanted).count();
    view! {
        <span class="count added">{format!("+{}", count(DiffLine::Added))}</span>
        <span class="count removed">{format!("−{}", count(DiffLine::Removed))}</span>
    }
    .into_any()
}

fn diff(diff: &str) -> AnyView {
    let line = |(kind, line): (_, &str)| {
        let class = match kind {
            DiffLine::Hunk => "hunk",
            DiffLine::Added => "added",
            DiffLine::Removed => "removed",
            DiffLine::Context => "context",
        };
        view! { <div class=class>{line.to_owned()}</div> }
    };
    view! { <div class="diff">{diff_lines(diff).map(line).collect_view()}</div> }.into_any()
}
