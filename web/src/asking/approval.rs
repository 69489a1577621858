//! An action that waits for consent, and the row that records the answer.

use leptos::prelude::*;
use shared::{
    approval::{Action, ApprovalRequest, Cause, Decision, Reach, Rule},
    ids::Seq,
    rpc::approval::AnswerApproval,
    transcript::ApprovalRow,
};

use crate::{
    markup::{Field, card, div, maybe, nothing, paragraph, scrolling, span},
    session::Session,
    text,
    transcript::diff,
    widgets::{Icon, button, clamped, icon, preformatted},
};

pub fn pending(session: Session, request: Seq, asked: &ApprovalRequest) -> AnyView {
    let note = RwSignal::new(String::new());
    let decide = move |decision| {
        let note =
            Some(note.get_untracked()).filter(|note| decision == Decision::Deny && !note.trim().is_empty());
        session.act_and_leave(AnswerApproval { session_id: session.id(), request, decision, note });
    };
    let choice = |class, label, decision| button(class, label, move || decide(decision));
    // A check runs again and again, so any yes to it holds for the session.
    let (once, lasting) = match asked.action {
        Action::Check { .. } => (nothing(), "button primary"),
        _ => (choice("button primary", text::allow_once(), Decision::Once), "button"),
    };
    let field = Field {
        label: text::denial_note(),
        placeholder: text::denial_note(),
        value: note,
        focused: false,
        submit: Callback::new(move |()| decide(Decision::Deny)),
        cancel: None,
    };
    let subject = subject(&asked.action);
    let lines = subject.lines().count();
    let title = match &asked.action {
        Action::Command { .. } => text::ask_command(),
        Action::Check { .. } => text::ask_check(),
        Action::Read { .. } => text::ask_read(),
        Action::Write { .. } => text::ask_write(),
        Action::Fetch { .. } => text::ask_fetch(),
        Action::Mcp { .. } => text::ask_mcp(),
    };
    let change = match &asked.action {
        Action::Write { diff: change, .. } if !change.is_empty() => {
            scrolling("listing", clamped(change.clone(), diff::lines))
        }
        _ => nothing(),
    };
    let reason = |reason: &String| {
        div(
            "model-reason",
            vec![span("who", text::model_reason()), scrolling("bounded", span("prose", visible(reason)))],
        )
    };
    let parts = vec![
        div(
            "ask-head",
            vec![
                icon(Icon::SHIELD),
                paragraph("ask-title", title),
                // The box may show only the start, and not every system draws a scroll bar.
                maybe((lines > 1).then(|| span("aside", text::line_count(lines)))),
            ],
        ),
        scrolling("listing asked", preformatted(&subject)),
        change,
        paragraph("cause", cause(&asked.cause)),
        maybe(asked.reason.as_ref().map(reason)),
        div(
            "choices",
            vec![
                once,
                choice(lasting, text::allow_session(), Decision::Session),
                choice("button", text::allow_always(), Decision::Always),
            ],
        ),
        scrolling("bounded aside", span("prose", text::rule_help(rule(&asked.rule)))),
        div("choices", vec![field.view(), choice("button deny", text::deny(), Decision::Deny)]),
    ];
    card("ask", ("data-approval", ""), text::approval(), parts)
}

pub fn answered(ApprovalRow { request, answer }: &ApprovalRow) -> AnyView {
    let (kind, verdict) = match (answer.decision, &request.action) {
        (Decision::Session, _) | (Decision::Once, Action::Check { .. }) => {
            ("allowed", text::allowed_session(rule(&request.rule)))
        }
        (Decision::Once, action) => ("allowed", text::allowed_once(subject(action))),
        (Decision::Always, _) => ("allowed", text::allowed_always(rule(&request.rule))),
        (Decision::Deny, action) => ("denied", text::denied(subject(action))),
    };
    let note = answer.note.as_ref().map(|note| paragraph("prose", text::your_note(note)));
    crate::transcript::notice_row(kind, Icon::SHIELD, vec![clamped(verdict, preformatted), maybe(note)])
}

fn subject(action: &Action) -> String {
    visible(&match action {
        Action::Command { command } | Action::Check { command } => command.into(),
        Action::Read { path } | Action::Write { path, .. } => path.to_string_lossy(),
        Action::Fetch { url } => url.into(),
        Action::Mcp { server, tool, arguments } => format!("{server}: {tool} {arguments}").into(),
    })
}

/// Spells out the characters that draw nothing or reorder their neighbours, so that what is read is what runs.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let steers = matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        if steers || c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

fn cause(cause: &Cause) -> String {
    match cause {
        Cause::NoSandbox { reason } => format!("{} {}", text::no_sandbox(), text::from_host(reason)),
        cause => text::from_host(&cause.to_string()),
    }
}

/// Not by `from_host`: a command's own words could fit another template, and change what the person consents to.
fn rule(rule: &Rule) -> String {
    let place = |reach: &Reach| match reach {
        Reach::Sandbox => text::in_sandbox(),
        Reach::Outside => text::outside_sandbox(),
        Reach::Unconfined => text::without_sandbox(),
    };
    visible(&match rule {
        Rule::Prefix { words, reach } => text::rule_prefix(words.join(" "), place(reach)),
        Rule::Exact { command, reach } => text::rule_exact(command, place(reach)),
        Rule::Read { path } => text::rule_read(path.display()),
        Rule::Write { path } => text::rule_write(path.display()),
        Rule::Edits => text::rule_edits(),
        Rule::Fetch { host } => text::rule_fetch(host),
        Rule::Mcp { server, tool } => text::rule_mcp(tool, server),
    })
}
