//! The sessions, grouped by workspace.

use std::path::PathBuf;

use leptos::{prelude::*, task::spawn_local};
use shared::{
    rpc::session::CreateSession,
    units::{Span, UnixMillis},
};

use super::{
    folder_name,
    outline::{Entry, Group, Line, Standing, outline},
    title_or_default,
};
use crate::{
    app::{App, Screen},
    dialog::Dialog,
    markup::{div, group, keyed, live, paragraph, span, when},
    reactive::memo,
    route, text,
    widgets::{Icon, Status, button, icon, icon_button},
};

impl App {
    fn open_worktree(self, workspace: PathBuf) {
        let created = self.call(CreateSession { workspace: Some(workspace), worktree: true });
        spawn_local(async move {
            match created.await {
                Ok(created) => self.open(created.session_id),
                Err(failure) => self.show(Dialog::Problem(failure.message)),
            }
            self.list_workspaces();
        });
    }
}

pub fn list(app: App) -> AnyView {
    let widened = RwSignal::new(Vec::new());
    let lines = memo(move || outline(&app.workspaces.read(), &app.sessions.read(), &widened.read()));
    let draw = move |line| match line {
        Line::Heading(group) => heading(app, group),
        Line::Session(session) => entry(app, session),
        Line::More(group, hidden) => {
            button("more", text::more_sessions(hidden), move || widened.write().push(group.clone()))
        }
    };
    let empty = when(move || app.sessions.read().is_empty(), || paragraph("empty", text::no_sessions()));
    group(vec![keyed(move || lines.get(), draw), empty])
}

fn heading(app: App, workspace: Group) -> AnyView {
    let name = |shape, name: String, whole: String| {
        view! { <h3 title=whole>{icon(shape)}<span>{name}</span></h3> }.into_any()
    };
    let Some(path) = workspace else {
        return div("workspace", vec![name(Icon::ARCHIVE, text::archived(), text::archived())]);
    };
    let (folder, origin) = (folder_name(&path), path.clone());
    let parts = vec![
        name(Icon::FOLDER, folder.clone(), path.to_string_lossy().into()),
        icon_button("icon-button", Icon::BRANCH, text::new_in_worktree(&folder), move || {
            app.open_worktree(origin.clone());
        }),
        icon_button("icon-button", Icon::PLUS, text::new_in_workspace(&folder), move || {
            app.open_blank_in(Some(path.clone()));
        }),
    ];
    div("workspace", parts)
}

fn entry(app: App, entry: Entry) -> AnyView {
    let (id, title) = (entry.id.clone(), title_or_default(&entry.title));
    let (address, screen) = (route::path_of(&id), Screen::Session(id.clone()));
    let standing = match entry.standing {
        Standing::Waiting => span("badge waiting", text::mark_waiting()),
        Standing::Running => Status::Running.mark(),
        Standing::Blocked => span("badge blocked", text::mark_blocked()),
        Standing::IdleSince(time) => live(move || age(app.now.get().since(UnixMillis(time))).into_any()),
    };
    let open = move |click| {
        if route::take_click(&click) {
            app.open(id.clone());
        }
    };
    let current = move || (*app.screen.read() == screen).then_some("page");
    let actions = move || app.show(Dialog::Session(entry.clone()));
    let actions = icon_button("icon-button", Icon::MORE, text::actions_for(&title), actions);
    view! {
        <div class="listed">
            <a href=address data-session="" title=title.clone() aria-current=current on:click=open>
                {span("title", title.clone())}
                <span class="age">{standing}</span>
            </a>
            {actions}
        </div>
    }
    .into_any()
}

fn age(since: Span) -> String {
    match since.0 / 60_000 {
        0 => text::just_now(),
        minutes @ 1..60 => text::minutes_ago(minutes),
        minutes @ 60..1440 => text::hours_ago(minutes / 60),
        minutes => text::days_ago(minutes / 1440),
    }
}
