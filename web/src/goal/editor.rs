//! The goal's editor, with a field for each option. It sends only what was changed.

use std::{fmt::Display, str::FromStr};

use leptos::prelude::*;
use shared::{
    goal::{Goal, Limit, Phase, TermsPatch},
    rpc::goal::{EditGoal, GoalRequest},
};

use crate::{
    markup::{Field, div, keyed, span, toggle},
    reactive::effect,
    session::Session,
    text,
    widgets::button,
};

/// A list's fields. The last is always blank, for one more entry.
type Entries = RwSignal<Vec<ArcRwSignal<String>>>;

#[derive(Clone, Copy)]
struct Editor {
    session: Session,
    before: StoredValue<Goal>,
    close: Callback<()>,
    objective: RwSignal<String>,
    checks: Entries,
    protect: Entries,
    judge: RwSignal<bool>,
    /// Rounds, time, tokens and cost.
    limits: [RwSignal<String>; 4],
}

pub fn editor(session: Session, goal: Goal, close: Callback<()>) -> AnyView {
    let entries = |list: &[String]| RwSignal::new(list.iter().cloned().map(ArcRwSignal::new).collect());
    let editor = Editor {
        session,
        close,
        objective: RwSignal::new(goal.objective.clone()),
        checks: entries(&goal.checks),
        protect: entries(&goal.protect),
        judge: RwSignal::new(goal.judge),
        limits: written_limits(&goal).map(RwSignal::new),
        before: StoredValue::new(goal),
    };
    editor.view()
}

fn written_limits(Goal { budget, .. }: &Goal) -> [String; 4] {
    // A count such as 12,345 reads as 12.3k, which is another number.
    let tokens = budget.tokens.map(|tokens| match tokens.to_string() {
        brief if brief.parse() == Ok(tokens) => brief,
        _ => tokens.0.to_string(),
    });
    let cost = budget.cost.map(|cost| cost.to_string());
    [budget.rounds.to_string(), budget.time.to_string(), tokens.unwrap_or_default(), cost.unwrap_or_default()]
}

fn limit_names() -> [String; 4] {
    [text::rounds(), text::time(), text::tokens(), text::cost()]
}

impl Editor {
    fn view(self) -> AnyView {
        let hints = ["100".into(), "2h".into(), text::no_limit(), text::no_limit()];
        let limit = |((name, hint), value): ((String, String), _)| {
            div("setting", vec![span("caption", name.clone()), self.field(name, hint, value, false)])
        };
        let is_over = self.before.read_value().phase == Phase::Complete;
        let parts = vec![
            div(
                "setting",
                vec![
                    span("caption", text::objective()),
                    self.field(text::objective(), String::new(), self.objective, true),
                ],
            ),
            div(
                "lists",
                vec![
                    self.list(text::checks(), "cargo test", self.checks),
                    self.list(text::protected_files(), "tests/**", self.protect),
                ],
            ),
            div("limits", limit_names().into_iter().zip(hints).zip(self.limits).map(limit).collect()),
            div(
                "choices",
                vec![
                    toggle(text::use_judge(), self.judge),
                    button("button", text::cancel(), move || self.close.run(())),
                    button(
                        "button primary",
                        if is_over { text::start_again() } else { text::save() },
                        move || self.save(),
                    ),
                ],
            ),
        ];
        div("editor", parts)
    }

    fn field(self, label: String, placeholder: String, value: RwSignal<String>, focused: bool) -> AnyView {
        let submit = Callback::new(move |()| self.save());
        Field { label, placeholder, value, focused, submit, cancel: Some(self.close) }.view()
    }

    fn list(self, name: String, example: &'static str, entries: Entries) -> AnyView {
        effect(move || {
            if entries.with(|entries| entries.last().is_none_or(|last| !last.read().is_empty())) {
                entries.write().push(ArcRwSignal::default());
            }
            // A new last field must be watched too.
            entries.with_untracked(|entries| entries.last().map(Track::track));
        });
        let caption = span("caption", name.clone());
        let field = move |index: u64| {
            let value = entries.read_untracked()[index as usize].clone().into();
            self.field(format!("{name} {}", index + 1), text::such_as(example), value, false)
        };
        div("setting code", vec![caption, keyed(move || (0..entries.read().len() as u64).collect(), field)])
    }

    fn save(self) {
        match untrack(|| self.patch()) {
            Err(problem) => self.session.report(problem),
            Ok(patch) if patch.is_empty() && self.before.read_value().phase != Phase::Complete => {
                self.close.run(())
            }
            Ok(mut patch) => {
                if patch.is_empty() {
                    patch.objective = Some(self.objective.get_untracked());
                }
                self.session.draft.show(None);
                let edit = EditGoal(GoalRequest { patch, ..super::request(self.session) });
                // A refused edit stays open, so that its text is not lost.
                self.session.request(edit, move |saved| _ = saved.map(|_| self.close.try_run(())));
            }
        }
    }

    fn patch(self) -> Result<TermsPatch, String> {
        let before = self.before.read_value();
        let list = |entries: Entries, before: &[String]| {
            let typed: Vec<_> =
                entries.read().iter().map(Get::get).filter(|entry| !entry.trim().is_empty()).collect();
            (typed != before).then_some(typed)
        };
        let (written, names) = (written_limits(&before), limit_names());
        let [rounds, time, tokens, cost] = [0, 1, 2, 3].map(|index| {
            let typed = self.limits[index].read().trim().to_owned();
            (typed != written[index]).then(|| (&names[index], typed))
        });
        Ok(TermsPatch {
            objective: Some(self.objective.get()).filter(|objective| *objective != before.objective),
            checks: list(self.checks, &before.checks),
            protect: list(self.protect, &before.protect),
            judge: Some(self.judge.get()).filter(|judge| *judge != before.judge),
            rounds: rounds.map(|typed| parse(typed).map_err(|_| text::whole_rounds())).transpose()?,
            time: time.map(parse).transpose()?,
            tokens: tokens.map(parse_limit).transpose()?,
            cost: cost.map(parse_limit).transpose()?,
        })
    }
}

fn parse<T: FromStr<Err: Display>>((name, typed): (&String, String)) -> Result<T, String> {
    typed.parse().map_err(|error: T::Err| format!("{name}: {}", text::from_host(&error.to_string())))
}

/// A blank field lifts the limit.
fn parse_limit<T: FromStr<Err: Display>>(field: (&String, String)) -> Result<Limit<T>, String> {
    if field.1.is_empty() { Ok(Limit(None)) } else { parse(field) }
}
