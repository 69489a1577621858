//! The goal's views: its rows in the transcript, its bar above the composer, its panel, and the list of all goals.

mod bar;
mod editor;
mod evidence;
mod meters;
mod overview;
mod report;
mod rounds;

use leptos::prelude::*;
use shared::{
    goal::{Goal, Phase, TermsPatch, rows::GoalRow},
    ids::SessionId,
    rpc::goal::GoalRequest,
};

pub use self::{bar::bar, overview::overview, report::outcome, rounds::panel};
use crate::{
    markup::{maybe, paragraph},
    session::Session,
    text,
    widgets::{Icon, icon},
};

pub fn row(session: Session, row: &GoalRow) -> AnyView {
    match row {
        GoalRow::Input(line) => view! {
            <div class="bubble command-input" data-command-input="" role="group" aria-label=text::command_input()>
                {line.clone()}
            </div>
        }
        .into_any(),
        GoalRow::Round(round) => view! { <p class="divider" data-goal-round="">{text::round(round)}</p> }.into_any(),
        GoalRow::Check(run) => evidence::check_row(run),
        GoalRow::Protect(protection) => evidence::protection_row(protection),
        GoalRow::Tamper(files) => evidence::tamper_row(session, files),
        GoalRow::Verdict(verdict) => evidence::verdict_row(session, verdict),
        GoalRow::Report(report) => report::report(report),
    }
}

/// A call about the goal as the page shows it now.
fn request(session: Session) -> GoalRequest {
    request_about(session.id(), session.state.read_untracked().goal.current.as_ref())
}

fn request_about(session_id: SessionId, goal: Option<&Goal>) -> GoalRequest {
    GoalRequest { session_id, seen: goal.map(Goal::reference), patch: TermsPatch::default() }
}

fn phase_pill(phase: Phase, armed: bool) -> AnyView {
    let label = match (phase, armed) {
        (Phase::Active, true) => text::phase_active(),
        (Phase::Active, false) => text::phase_unarmed(),
        (Phase::Paused, _) => text::phase_paused(),
        (Phase::Blocked, _) => text::phase_blocked(),
        (Phase::Complete, _) => text::phase_complete(),
    };
    view! { <span class="phase" role="status">{icon(Icon::POSTS)} {label}</span> }.into_any()
}

/// Why it is not running, or what the model says that it did.
fn reason(goal: &Goal) -> AnyView {
    let reason = goal.idle_reason().map(text::from_host).or_else(|| goal.summary.clone());
    maybe(reason.map(|reason| paragraph("reason", reason)))
}

/// The box of the bar, and of a goal in the list.
fn frame(goal: Memo<Option<Goal>>, is_bar: bool, parts: Vec<AnyView>) -> AnyView {
    view! {
        <div
            class="goal"
            role="group"
            aria-label=text::goal()
            data-goal-bar=is_bar.then_some("")
            data-goal-phase=move || goal.read().as_ref().map(|goal| goal.phase.to_string())
            data-armed=move || goal.read().as_ref().map(|goal| goal.armed.to_string())
        >
            {parts}
        </div>
    }
    .into_any()
}

/// Draws a part of the goal, and again whenever the goal changes.
fn part(goal: Memo<Option<Goal>>, draw: impl Fn(&Goal) -> AnyView + Send + Sync + 'static) -> AnyView {
    crate::markup::live(move || maybe(goal.read().as_ref().map(&draw)))
}
