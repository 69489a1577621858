//! What happened to the conversation, or why the work paused or ended early.

use leptos::prelude::*;
use shared::{
    ids::Seq,
    transcript::{Notice, Row},
};

use super::markdown::Markdown;
use crate::{
    markup::{div, fold, session_link, span, when},
    session::Session,
    text,
    widgets::{Icon, button, clamped, icon, preformatted},
};

/// How much of a commit's hash is shown.
const SHORT_HASH: usize = 8;

pub fn notice_row(kind: &'static str, shape: Icon, content: Vec<AnyView>) -> AnyView {
    view! { <div class="notice" data-notice=kind>{icon(shape)} {div("", content)}</div> }.into_any()
}

pub fn notice(session: Session, notice: &Notice, at: Seq) -> AnyView {
    let (kind, shape, said) = match notice {
        Notice::Retry { attempt, wait, reason } => {
            ("retry", Icon::ALERT, text::retry(attempt, wait, text::from_host(reason)))
        }
        Notice::OutputLimit => ("cut", Icon::ALERT, text::output_limit()),
        Notice::Filtered => ("cut", Icon::ALERT, text::filtered()),
        Notice::Cancelled => ("cancelled", Icon::STOP, text::cancelled()),
        Notice::Interrupted => ("interrupted", Icon::ALERT, text::interrupted()),
        Notice::Stalled => ("stalled", Icon::ALERT, text::stalled()),
        Notice::Failed(reason) => ("failed", Icon::ALERT, text::turn_failed(text::from_host(reason))),
        Notice::Compacting(tokens) => ("compacting", Icon::LIST, text::compacting(tokens)),
        Notice::NoCheckpoints(reason) => {
            ("no-checkpoints", Icon::ALERT, text::no_checkpoints(text::from_host(reason)))
        }
        Notice::WorktreeAdded(tree) => {
            ("worktree", Icon::BRANCH, text::worktree(&tree.branch, tree.root.display()))
        }
        Notice::CommitFailed(reason) => {
            ("commit-failed", Icon::ALERT, text::commit_failed(text::from_host(reason)))
        }
        Notice::Committed { commit, filtered } => {
            let made = commit.as_ref().map(|hash| text::committed(hash.get(..SHORT_HASH).unwrap_or(hash)));
            let made = made.unwrap_or_else(text::nothing_committed);
            match filtered.is_empty() {
                true => ("commit", Icon::BRANCH, made),
                false => {
                    ("commit-partial", Icon::ALERT, format!("{made} {}", text::left_out(filtered.join(", "))))
                }
            }
        }
        Notice::Compacted(notes) => {
            let notes = notes.clone();
            let folded = fold("notes", vec![span("", text::compacted())], move || {
                clamped(notes.clone(), Markdown::whole)
            });
            return notice_row("compacted", Icon::LIST, vec![folded]);
        }
        Notice::ForkedFrom(original) => {
            let link = session_link(session.app, original.clone(), text::open_original());
            return notice_row("fork", Icon::BRANCH, vec![span("lead", text::forked()), link]);
        }
        Notice::Rewound => {
            // `/redo` takes back the latest rewind, and only until the next turn.
            let is_latest = move || {
                let rows = session.transcript.read();
                let mut later = rows.nodes().rev().take_while(|node| node.anchor.seq > at);
                session.window.reaches_end()
                    && rows.turn_after(at).is_none()
                    && !later.any(|node| node.row == Row::Notice(Notice::Rewound))
            };
            let redo = move || button("link", text::redo(), move || session.run_command("/redo".into()));
            return notice_row(
                "rewound",
                Icon::UNDO,
                vec![span("lead", text::rewound()), when(is_latest, redo)],
            );
        }
    };
    notice_row(kind, shape, vec![clamped(said, preformatted)])
}
