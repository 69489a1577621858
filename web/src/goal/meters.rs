//! What a goal has used of each budget.

use leptos::prelude::*;
use shared::{goal::Goal, units::Span};

use crate::text;

pub fn meters(goal: &Goal, worked: Span) -> AnyView {
    let (budget, spend) = (goal.budget, goal.spend);
    let cost = spend.cost.map_or_else(text::unknown, |cost| cost.to_string());
    let spent = spend.cost.unwrap_or_default().0;
    let meters = vec![
        meter(
            text::rounds(),
            goal.rounds.to_string(),
            limit(goal.rounds.into(), budget.rounds.into(), &budget.rounds),
        ),
        meter(
            text::time(),
            worked.whole_seconds().to_string(),
            limit(worked.0 as f64, budget.time.0 as f64, &budget.time),
        ),
        meter(
            text::tokens(),
            spend.tokens.to_string(),
            budget.tokens.and_then(|cap| limit(spend.tokens.0 as f64, cap.0 as f64, &cap)),
        ),
        meter(text::cost(), cost, budget.cost.and_then(|cap| limit(spent, cap.0, &cap))),
    ];
    view! { <dl class="meters">{meters}</dl> }.into_any()
}

struct Limit {
    label: String,
    percent_used: u8,
}

fn limit(used: f64, cap: f64, label: &dyn ToString) -> Option<Limit> {
    (cap > 0.0)
        .then(|| Limit { label: label.to_string(), percent_used: (used / cap * 100.0).min(100.0) as u8 })
}

fn meter(name: String, used: String, limit: Option<Limit>) -> AnyView {
    let width = limit.as_ref().map(|limit| format!("{}%", limit.percent_used));
    let track = width.map(|width| view! { <span class="track"><span style:width=width></span></span> });
    view! {
        <div>
            <dt>{name}</dt>
            <dd><b>{used}</b> {limit.map(|limit| format!(" / {}", limit.label))} {track}</dd>
        </div>
    }
    .into_any()
}
