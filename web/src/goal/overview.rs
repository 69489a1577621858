//! Every unfinished goal, across sessions.

use std::collections::{HashMap, HashSet};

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
    markup::{div, live, maybe, paragraph, session_link, when},
    reactive::{effect, fetch_latest, memo},
    text,
    widgets::{Icon, first_or_all, icon_button},
};

/// Spend changes no line of the session list, so the goals are also fetched by the clock.
const REFRESH_MILLIS: u64 = 2000;
const GOALS_AT_FIRST: usize = 100;

#[derive(Clone, Copy)]
struct Overview {
    app: App,
    /// By session, each with its place in the host's list.
    goals: RwSignal<Option<HashMap<String, (usize, ListedGoal)>>>,
    waiting: Memo<HashSet<String>>,
    problem: RwSignal<Option<String>>,
    /// How often a newer list has been wanted.
    refreshes: RwSignal<u64>,
}

pub fn overview(app: App) -> AnyView {
    let waiting = memo(move || {
        let sessions = app.sessions.read();
        let waiting = sessions.iter().filter(|summary| summary.attention == Some(Attention::Waiting));
        waiting.map(|summary| summary.session_id.to_string()).collect()
    });
    let (goals, problem, refreshes) = Default::default();
    let overview = Overview { app, goals, waiting, problem, refreshes };
    let tick = memo(move || app.now.get().0 / REFRESH_MILLIS);
    effect(move || {
        tick.track();
        app.sessions.track();
        if !app.lost.get() {
            overview.refresh();
        }
    });
    fetch_latest(move || refreshes.get(), move |done| overview.fetch(done));
    effect(move || app.set_title(&text::tab_title(text::goals())));
    // A goal keeps its place, so that no button moves from under the pointer.
    let order = Memo::new(move |before: Option<&Vec<String>>| {
        let places: HashMap<_, _> = before.into_iter().flatten().zip(0_usize..).collect();
        let goals = overview.goals.read();
        let ranked = goals.iter().flatten().map(|(id, (listed, _))| (places.get(id), *listed, id));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., id)| id.clone()).collect()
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
            move || overview.goals.read().as_ref().is_some_and(HashMap::is_empty),
            || paragraph("aside", text::no_goals()),
        ),
        first_or_all(order, GOALS_AT_FIRST, move |id| overview.entry(id)),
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
        self.refreshes.try_update(|count| *count += 1);
    }

    fn fetch(self, done: Box<dyn FnOnce()>) {
        let list = self.app.call(ListGoals {});
        spawn_local(async move {
            match list.await {
                Ok(list) => {
                    let goals = list.goals.into_iter().enumerate();
                    self.goals
                        .try_set(Some(goals.map(|goal| (goal.1.session_id.to_string(), goal)).collect()));
                }
                Err(failure) if failure.code.is_some() => drop(self.problem.try_set(Some(failure.message))),
                Err(_) => {}
            }
            done();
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
        let listed = memo(move || Some(self.goals.read().as_ref()?.get(&id)?.1.clone()));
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
            let waits = self.waiting.read().contains(id.read_value().as_str());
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
