//! The files that a session or one of its turns changed. A file's diff is fetched when it is opened.

use std::collections::HashMap;

use leptos::prelude::*;
use shared::{
    checkpoint::{ChangeKind, FileChange},
    ids::Seq,
    rpc::changes::{Changes, GetChanges},
};

use crate::{
    markup::{div, fold, group, live, maybe, paragraph, scrolling, span, when},
    reactive::{fetch_latest, memo},
    session::Session,
    text,
    transcript::diff,
    widgets::{clamped, first_or_all},
};

const FILES_AT_FIRST: usize = 200;

pub fn change_kind(kind: ChangeKind) -> String {
    match kind {
        ChangeKind::Added => text::file_added(),
        ChangeKind::Modified => text::file_modified(),
        ChangeKind::Deleted => text::file_deleted(),
    }
}

pub fn file_line(file: &FileChange) -> AnyView {
    group(vec![
        span("path mono", file.path.clone()),
        span("aside", change_kind(file.kind)),
        diff::counts(file.added, file.removed),
    ])
}

pub fn changes(session: Session, turn: Option<u64>) -> AnyView {
    let changes = current(session, turn, None);
    let paths = memo(move || {
        changes.read().iter().flat_map(|changes| &changes.files).map(|file| file.path.clone()).collect()
    });
    let by_path = memo(move || {
        let files = changes.get().into_iter().flat_map(|changes| changes.files);
        files.map(|file| (file.path.clone(), file)).collect::<HashMap<_, _>>()
    });
    let file = move |path: String| {
        let path = StoredValue::new(path);
        let line = move || maybe(by_path.read().get(&*path.read_value()).map(file_line));
        let patch = move || {
            let change = current(session, turn, Some(path.get_value()));
            let draw = move || maybe(change.get().map(|change| clamped(change.patch, diff::lines)));
            scrolling("listing", live(draw))
        };
        fold("fold file", vec![live(line)], patch)
    };
    let gap = move || {
        let reason = changes.read().as_ref().and_then(|changes| changes.unavailable.clone());
        maybe(reason.map(|reason| paragraph("warning", text::no_checkpoints(text::from_host(&reason)))))
    };
    let is_empty =
        move || changes.read().as_ref().is_some_and(|it| it.files.is_empty() && it.unavailable.is_none());
    div(
        "entries",
        vec![
            live(gap),
            when(is_empty, || paragraph("aside", text::no_changes())),
            first_or_all(paths, FILES_AT_FIRST, file),
        ],
    )
}

/// Fetched again, one request at a time, at the moments when no tool call or command is changing files.
fn current(session: Session, turn: Option<u64>, path: Option<String>) -> Memo<Option<Changes>> {
    let fetched = RwSignal::new(None);
    let last_rest = Memo::new(move |before: Option<&Seq>| {
        let state = session.state.read();
        let at_rest =
            state.commands.is_empty() && state.turn.as_ref().is_none_or(|turn| turn.request.is_some());
        before.copied().filter(|_| !at_rest).unwrap_or(state.seq)
    });
    let fetch = move |done: Box<dyn FnOnce()>| {
        let max_bytes = path.is_none().then_some(0);
        let request =
            GetChanges { session_id: session.id(), from: turn, to: turn, path: path.clone(), max_bytes };
        session.request(request, move |changes| {
            if changes.is_some() {
                fetched.try_set(changes);
            }
            done();
        });
    };
    fetch_latest(move || last_rest.get().0, fetch);
    memo(move || fetched.get())
}
