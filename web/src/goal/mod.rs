//! The goal's views: its rows in the transcript, and its bar above the composer.

mod bar;
mod meters;

use leptos::prelude::*;
use shared::goal::rows::GoalRow;

pub use self::bar::bar;
use crate::text;

pub fn row(row: &GoalRow) -> AnyView {
    match row {
        GoalRow::Input(line) => view! {
            <div class="bubble command-input" data-command-input="" role="group" aria-label=text::command_input()>
                {line.clone()}
            </div>
        }
        .into_any(),
        GoalRow::Round(round) => view! { <p class="divider" data-goal-round="">{text::round(round)}</p> }.into_any(),
        _ => ().into_any(),
    }
}
