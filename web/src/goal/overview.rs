//! Every unfinished goal, across sessions.

use leptos::{prelude::*, task::spawn_local};
use shared::{
    goal::Goal,
    rpc::{
        Method,
        goal::{ListGoals, ListedGoal, PauseGoal, ResumeGoal},
        session::Attention,
    },
};

use super::{frame, meters::meters, part, phase_pill, reason, request_about};
use crate::{
    app::App,
    markup::{div, keyed, live, maybe, paragraph, session_link, when},
    reactive::{effect, memo},
    text,
    widgets::{Icon, icon_button},
};

/// Spend changes no line of the session list, so the goals are also fetched by the clock.
const REFRESH_MILLIS: u64 = 2000;

#[derive(Clone, Copy)]
struct Overview {
    app: App,
    goals: RwSignal<Option<Vec<ListedGoal>>>,
    problem: RwSignal<Option<String>>,
}

pub fn overview(app: App) -> AnyView {
    let overview = Overview { app, goals: RwSignal::default(), problem: RwSignal::default() };
    let tick = memo(move || app.now.get().0 / REFRESH_MILLIS);
    effect(move || {
        tick.track();
        app.sessions.track();
        if !app.lost.get() {
            overview.refresh();
        }
    });
    effect(move || app.set_title(&text::tab_title(text::goals())));
    // A goal keeps its place, so that no button moves from under the pointer.
    let order = Memo::new(move |before: Option<&Vec<String>>| {
        let mut ids: Vec<_> =
            overview.goals.read().iter().flatten().map(|listed| listed.session_id.to_string()).collect();
        ids.sort_by_key(|id| before.and_then(|before| before.iter().position(|known| known == id)));
        ids
    });
    let problem = move || {
        overview
            .problem
            .get()
            .map(|problem| view! { <p class="warning" role="alert">{problem}</p> }.into_any())
    };
    let parts = vec![
        live(move || maybe(problem())),
        when(
            move || overview.goals.read().as_ref().is_some_and(Vec::is_empty),
            || paragraph("aside", text::no_goals()),
        ),
        keyed(move || order.get(), move |id| overview.entry(id)),
    ];
    view! {
        <main class="session overview" data-goals="">
            <header>
                {icon_button("icon-button narrow-only", Icon::MENU, text::show_sessions(), move || app.drawer.set(true))}
                <h1>{text::goals()}</h1>
            </header>
            {div("column", parts)}
        </main>
    }
    .into_any()
}

impl Overview {
    fn refresh(self) {
        let list = self.app.call(ListGoals {});
        spawn_local(async move {
            match list.await {
                Ok(list) => drop(self.goals.try_set(Some(list.goals))),
                Err(failure) if failure.code.is_some() => drop(self.problem.try_set(Some(failure.message))),
                Err(_) => {}
            }
        });
    }

    fn act(self, change: impl Method) {
        let answer = self.app.call(change);
        spawn_local(async move {
            self.problem.try_set(answer.await.err().map(|failure| failure.message));
            self.refresh();
        });
    }

    fn entry(self, id: String) -> AnyView {
        let listed =
            memo(move || self.goals.read().iter().flatten().find(|it| it.session_id.as_str() == id).cloned());
        let Some(ListedGoal { session_id, workspace, .. }) = listed.get_untracked() else {
            return maybe(None);
        };
        let (id, goal) = (StoredValue::new(session_id), memo(move || listed.get().map(|listed| listed.goal)));
        let request = move || request_about(id.get_value(), goal.read_untracked().as_ref());
        let control = move |goal: &Goal| match goal.armed {
            true => icon_button("icon-button", Icon::PAUSE, text::pause_goal(), move || {
                self.act(PauseGoal(request()))
            }),
            false => icon_button("icon-button", Icon::PLAY, text::resume_goal(), move || {
                self.act(ResumeGoal(request()))
            }),
        };
        let waiting = move || {
            let sessions = self.app.sessions.read();
            let summary = sessions.iter().find(|summary| summary.session_id == *id.read_value());
            let waits = summary.is_some_and(|summary| summary.attention == Some(Attention::Waiting));
            maybe(waits.then(|| paragraph("reason warning", text::needs_you())))
        };
        let parts = vec![
            part(goal, |goal| phase_pill(goal.phase, goal.armed)),
            div(
                "objective",
                vec![part(goal, move |goal| session_link(self.app, id.get_value(), goal.objective.clone()))],
            ),
            div("actions", vec![part(goal, control)]),
            paragraph("reason mono", workspace.to_string_lossy().into()),
            live(waiting),
            part(goal, reason),
            part(goal, |goal| meters(goal, goal.worked)),
        ];
        frame(goal, false, parts)
    }
}
