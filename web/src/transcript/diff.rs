//! One file's diff.

use leptos::prelude::*;
use shared::transcript::tool::{DiffLine, numbered_diff_lines};

use crate::{
    markup::{div, group, span},
    widgets::preformatted,
};

pub fn counts(added: u64, removed: u64) -> AnyView {
    group(vec![span("count added", format!("+{added}")), span("count removed", format!("−{removed}"))])
}

/// A diff with no hunk, such as a binary file's, is shown as it is.
pub fn lines(diff: &str) -> AnyView {
    let line = |(kind, number, line): (_, Option<u64>, &str)| {
        let class = match kind {
            DiffLine::Hunk => "hunk",
            DiffLine::Added => "added",
            DiffLine::Removed => "removed",
            DiffLine::Context => "context",
        };
        view! { <div class=class data-line=number>{line.to_owned()}</div> }.into_any()
    };
    let lines: Vec<_> = numbered_diff_lines(diff).map(line).collect();
    if lines.is_empty() { preformatted(diff) } else { div("diff", lines) }
}
