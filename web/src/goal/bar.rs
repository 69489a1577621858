//! The goal bar: what the goal is, whether it is running and why not, and its controls.

use leptos::prelude::*;
use shared::{
    goal::{Goal, Phase},
    rpc::goal::{ClearGoal, PauseGoal, ResumeGoal},
    units::Span,
};

use super::{editor::editor, evidence, frame, meters::meters, part, phase_pill, reason, request};
use crate::{
    markup::{div, group, live, maybe, paragraph, when},
    reactive::memo,
    session::Session,
    text,
    widgets::{Icon, icon_button},
};

pub fn bar(session: Session) -> AnyView {
    let goal = memo(move || session.state.read().goal.current.clone());
    let editing = RwSignal::new(false);
    let standing = memo(move || goal.read().as_ref().map(|goal| (goal.phase, goal.armed)));
    let controls =
        move || maybe(standing.get().map(|(phase, armed)| actions(session, phase, armed, editing)));
    let close = Callback::new(move |()| _ = editing.try_set(false));
    let objective = move || part(goal, |goal| paragraph("objective", goal.objective.clone()));
    let parts = vec![
        part(goal, |goal| phase_pill(goal.phase, goal.armed)),
        when(move || !editing.get(), objective),
        div("actions", vec![live(controls)]),
        when(move || editing.get(), move || maybe(goal.get().map(|goal| editor(session, goal, close)))),
        part(goal, reason),
        evidence::standing(session),
        part(goal, move |goal| meters(goal, worked(session, goal))),
    ];
    frame(goal, true, parts)
}

fn actions(session: Session, phase: Phase, armed: bool, editing: RwSignal<bool>) -> AnyView {
    let pause = move || session.act_and_leave(PauseGoal(request(session)));
    let resume = move || session.act_and_leave(ResumeGoal(request(session)));
    let clear = move || session.act_and_leave(ClearGoal(request(session)));
    let can_resume = !armed && phase != Phase::Complete;
    group(vec![
        maybe(can_resume.then(|| icon_button("icon-button", Icon::PLAY, text::resume_goal(), resume))),
        maybe(
            (phase == Phase::Active)
                .then(|| icon_button("icon-button", Icon::PAUSE, text::pause_goal(), pause)),
        ),
        icon_button("icon-button", Icon::EDIT, text::edit_goal(), move || editing.set(true)),
        icon_button("icon-button", Icon::TRASH, text::clear_goal(), clear),
    ])
}

/// The log counts time up to its last event. While a round runs, the clock adds the rest.
fn worked(session: Session, goal: &Goal) -> Span {
    let (state, mut worked) = (session.state.read(), goal.worked);
    if goal.armed && state.turn.is_some() && !state.is_waiting() && !session.app.lost.get() {
        worked += session.app.now.get().since(state.time);
    }
    worked
}
