//! The goal bar: what the goal is, whether it is running and why not, and its controls.

use leptos::{ev, html, prelude::*};
use shared::{
    goal::{Goal, Phase, TermsPatch},
    rpc::goal::{ClearGoal, EditGoal, GoalRequest, PauseGoal, ResumeGoal},
};

use super::meters::meters;
use crate::{
    browser,
    session::Session,
    text,
    widgets::{Icon, button, icon, icon_button},
};

#[derive(Clone, Copy)]
struct Bar {
    session: Session,
    goal: Memo<Option<Goal>>,
    /// The objective as it was when editing began.
    editing: RwSignal<Option<String>>,
}

pub fn bar(session: Session) -> impl IntoView {
    let goal = Memo::new(move |_| session.state.read().goal.current.clone());
    let exists = Memo::new(move |_| goal.with(Option::is_some));
    move || exists.get().then(|| Bar { session, goal, editing: RwSignal::new(None) }.view())
}

impl Bar {
    fn read<T>(self, part: impl FnOnce(&Goal) -> T) -> Option<T> {
        self.goal.with(|goal| goal.as_ref().map(part))
    }

    fn request(self, objective: Option<String>) -> GoalRequest {
        let seen = untrack(|| self.read(Goal::reference));
        GoalRequest {
            session_id: self.session.id(),
            seen,
            patch: TermsPatch { objective, ..TermsPatch::default() },
        }
    }

    fn view(self) -> AnyView {
        let standing = Memo::new(move |_| self.read(|goal| (goal.phase, goal.armed)));
        let label = move || {
            Some(match standing.get()? {
                (Phase::Active, true) => text::phase_active(),
                (Phase::Active, false) => text::phase_unarmed(),
                (Phase::Paused, _) => text::phase_paused(),
                (Phase::Blocked, _) => text::phase_blocked(),
                (Phase::Complete, _) => text::phase_complete(),
            })
        };
        let objective = move || self.read(|goal| goal.objective.clone());
        let reason = move || {
            let reason =
                self.read(|goal| goal.idle_reason().or(goal.summary.as_deref()).map(str::to_owned))??;
            Some(view! { <p class="reason">{reason}</p> })
        };
        view! {
            <section
                class="goal"
                aria-label=text::goal()
                data-goal-bar=""
                data-goal-phase=move || standing.get().map(|(phase, _)| phase.to_string())
                data-armed=move || standing.get().map(|(_, armed)| armed.to_string())
            >
                <span class="phase" role="status">{icon(Icon::POSTS)} {label}</span>
                {move || match self.editing.get() {
                    Some(before) => self.editor(before),
                    None => view! { <p class="objective" title=objective>{objective}</p> }.into_any(),
                }}
                <div class="actions">{move || standing.get().map(|(phase, armed)| self.actions(phase, armed))}</div>
                {reason}
                {meters(self.session, self.goal)}
            </section>
        }
        .into_any()
    }

    fn actions(self, phase: Phase, armed: bool) -> Vec<AnyView> {
        let session = self.session;
        let pause = move || session.act(PauseGoal(self.request(None)));
        let resume = move || session.act(ResumeGoal(self.request(None)));
        let clear = move || session.act(ClearGoal(self.request(None)));
        let edit = move || self.editing.set(untrack(|| self.read(|goal| goal.objective.clone())));
        let can_resume = !armed && phase != Phase::Complete;
        [
            can_resume.then(|| icon_button("icon-button", Icon::PLAY, text::resume_goal(), resume)),
            (phase == Phase::Active)
                .then(|| icon_button("icon-button", Icon::PAUSE, text::pause_goal(), pause)),
            Some(icon_button("icon-button", Icon::EDIT, text::edit_goal(), edit)),
            Some(icon_button("icon-button", Icon::TRASH, text::clear_goal(), clear)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn editor(self, before: String) -> AnyView {
        let input = NodeRef::<html::Textarea>::new();
        input.on_load(move |input| {
            input.set_value(&before);
            _ = input.focus();
        });
        let close = move || _ = self.editing.try_set(None);
        let save = move || {
            let objective = input.get_untracked().map(|input| input.value());
            if objective == self.editing.get_untracked() {
                return close();
            }
            self.session.draft.show(None);
            // A refused edit stays open, so that its text is not lost.
            self.session.request(EditGoal(self.request(objective)), move |saved| _ = saved.map(|_| close()));
        };
        let on_key = move |key: ev::KeyboardEvent| {
            match key.key().as_str() {
                _ if browser::is_composing(&key) => return,
                "Enter" if !key.shift_key() => save(),
                "Escape" => close(),
                _ => return,
            }
            key.prevent_default();
        };
        view! {
            <div class="editor">
                <textarea node_ref=input aria-label=text::objective() on:keydown=on_key></textarea>
                {button("button", text::cancel(), close)}
                {button("button primary", text::save(), save)}
            </div>
        }
        .into_any()
    }
}
