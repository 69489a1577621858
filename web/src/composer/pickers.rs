//! The session's model and permissions, and what it has used.

use leptos::prelude::*;
use shared::{
    rpc::session::Configure,
    settings::{ModelName, Permissions},
    state::SessionState,
    units::Tokens,
};

use crate::{
    controls::{Choice, select},
    dialog::{Dialog, Scope},
    markup::{div, live, maybe},
    reactive::{effect, memo},
    session::Session,
    text,
    widgets::{Icon, button, icon},
};

pub fn model_picker(session: Session) -> AnyView {
    let app = session.app;
    let current = memo(move || {
        let chosen = session.state.read().settings.model.clone();
        chosen.or_else(|| app.info.get()?.model).map(|model| model.to_string()).unwrap_or_default()
    });
    // The size of the context is the model's.
    let mut was_loaded = false;
    effect(move || {
        current.track();
        if std::mem::replace(&mut was_loaded, session.is_loaded()) {
            session.refresh_view();
        }
    });
    let choices = Signal::derive(move || {
        let mut names: Vec<_> =
            app.info.read().iter().flat_map(|info| &info.models).map(ModelName::to_string).collect();
        if !names.contains(&current.read()) {
            names.insert(0, current.get());
        }
        let choices = names.into_iter().map(|name| (name.clone(), name));
        choices.chain([(String::new(), text::other_model())]).collect::<Vec<Choice>>()
    });
    let pick = move |name: String| match name.parse() {
        Ok(model) => {
            session.act(Configure { session_id: session.id(), model: Some(model), permissions: None })
        }
        Err(_) => app.show(Dialog::Model(Scope::Session)),
    };
    let connected = memo(move || !current.read().is_empty());
    let picker = move || {
        if connected.get() {
            div(
                "picker model connected",
                vec![select(text::model(), choices, current.into(), Box::new(pick))],
            )
        } else {
            button("picker model", text::no_model_chip(), move || app.show(Dialog::Model(Scope::Default)))
        }
    };
    live(picker)
}

pub fn permissions_picker(session: Session) -> AnyView {
    let current = memo(move || session.permissions().name().to_owned());
    let choice = |level: Permissions| {
        let words = match level {
            Permissions::Plan => text::level_plan(),
            Permissions::Ask => text::level_ask(),
            Permissions::Workspace => text::level_workspace(),
            Permissions::Full => text::level_full(),
        };
        (level.name().to_owned(), words)
    };
    let choices = Signal::stored(Permissions::ALL.map(choice).to_vec());
    let pick = move |name: String| {
        session.act(Configure { session_id: session.id(), model: None, permissions: name.parse().ok() });
    };
    div(
        "picker",
        vec![icon(Icon::SHIELD), select(text::permissions(), choices, current.into(), Box::new(pick))],
    )
}

pub fn meter(session: Session) -> AnyView {
    let reading = memo(move || reading(&session.state.read(), session.context_limit.get()));
    let meter = move || {
        let (words, details, percent) = reading.get()?;
        let ring = percent.map(|percent| {
            view! {
                <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
                    <circle cx="12" cy="12" r="9" />
                    <circle cx="12" cy="12" r="9" pathLength="100" stroke-dasharray=format!("{percent} 100") />
                </svg>
            }
        });
        Some(
            view! { <span class="chip usage-meter" data-usage="" title=details>{ring}<span>{words}</span></span> }.into_any(),
        )
    };
    live(move || maybe(meter()))
}

/// The meter's words, its tooltip and how full the context is. Nothing before the first answer.
fn reading(state: &SessionState, limit: Option<Tokens>) -> Option<(String, String, Option<u64>)> {
    if state.spend == Default::default() {
        return None;
    }
    let percent = state.context.zip(limit).and_then(|(used, limit)| (used.0 * 100).checked_div(limit.0));
    let amount = |tokens: Option<Tokens>| tokens.map_or_else(text::unknown, |tokens| tokens.to_string());
    let context =
        text::context_used(percent.map_or_else(|| amount(state.context), |percent| format!("{percent}%")));
    let cost = state.spend.cost.map_or_else(text::cost_not_known, |cost| cost.to_string());
    let details = text::usage_details(amount(state.context), amount(limit), state.spend.tokens);
    Some((format!("{context} · {cost}"), details, percent))
}
