//! The goal's panel: checks and spend by round, what each round changed, and the way back to it.

use leptos::prelude::*;
use shared::{
    event::EventBody,
    goal::rounds::{Round, rounds},
};

use super::evidence;
use crate::{
    markup::{div, fold, group, heading, keyed, live, maybe, paragraph, span},
    panel::{Events, changes},
    reactive::{effect, memo},
    session::Session,
    text,
    widgets::button,
};

pub fn panel(session: Session) -> AnyView {
    let events = Events::follow(session);
    let rounds = memo(move || rounds(events.loaded.read().iter().map(|logged| &logged.event)));
    effect(move || {
        if events.has_older() && rounds.read().is_empty() {
            events.load_older();
        }
    });
    let entry = move |seq| {
        let round =
            memo(move || rounds.read().iter().find(|round| round.seq.0 == seq).cloned().unwrap_or_default());
        fold("fold round-entry", vec![live(move || headline(session, &round.read()))], move || {
            details(session, events, round)
        })
    };
    group(vec![
        heading(text::by_round()),
        live(move || plot(&rounds.read())),
        div(
            "entries",
            vec![keyed(move || rounds.read().iter().rev().map(|round| round.seq.0).collect(), entry)],
        ),
    ])
}

fn name(round: &Round) -> String {
    if round.number == 0 { text::goal_start() } else { text::round(round.number) }
}

fn spent(Round { spend, .. }: &Round) -> String {
    let tokens = text::token_count(spend.tokens);
    spend.cost.filter(|cost| cost.0 > 0.0).map_or(tokens.clone(), |cost| format!("{tokens} · {cost}"))
}

/// A column a round: a bar for its tokens, over a mark for each check. The list below says the same in words.
fn plot(rounds: &[Round]) -> AnyView {
    let most = rounds.iter().map(|round| round.spend.tokens).max().unwrap_or_default();
    let mut commands = Vec::new();
    for run in rounds.iter().flat_map(|round| &round.checks) {
        if !commands.contains(&&run.command) {
            commands.push(&run.command);
        }
    }
    let column = |round: &Round| {
        let cell = |command: &&String| match round.checks.iter().find(|run| run.command == **command) {
            Some(run) if run.passed => span("cell passed", "✓".into()),
            Some(_) => span("cell failed", "✕".into()),
            None => span("cell", String::new()),
        };
        let height = format!("{}%", round.spend.tokens.0 * 100 / most.0.max(1));
        view! {
            <div title=format!("{} · {}", name(round), spent(round))>
                <span class="stem"><span style:height=height></span></span>
                {commands.iter().map(cell).collect::<Vec<_>>()}
                {span("tick", round.number.to_string())}
            </div>
        }
    };
    view! {
        {paragraph("aside", text::plot_scale(most))}
        <div class="plot" data-goal-plot="" role="img" aria-label=text::by_round() class:dense={rounds.len() > 16}>
            {rounds.iter().map(column).collect::<Vec<_>>()}
        </div>
    }
    .into_any()
}

fn headline(session: Session, round: &Round) -> AnyView {
    let passed = round.checks.iter().filter(|run| run.passed).count();
    let checks = (!round.checks.is_empty()).then(|| text::checks_passed(passed, round.checks.len()));
    let rewound = !session.state.read().timeline.keeps(round.seq);
    group(vec![
        span(if rewound { "name rewound" } else { "name" }, name(round)),
        span("clipped", if rewound { text::round_rewound() } else { checks.unwrap_or_default() }),
        maybe((round.number > 0).then(|| span("aside", spent(round)))),
    ])
}

fn details(session: Session, events: Events, round: Memo<Round>) -> AnyView {
    // Back to here is back to just before the next turn that still stands.
    let next_turn = move || {
        let (seq, state) = (round.read().seq, session.state.read());
        let loaded = events.loaded.read();
        let mut later = loaded.iter().map(|logged| &logged.event).filter(|event| event.seq > seq);
        let next = later.find_map(|event| match event.body {
            EventBody::TurnStart { turn, .. } if state.timeline.keeps(event.seq) => Some(turn),
            _ => None,
        });
        next.filter(|_| state.timeline.keeps(seq))
    };
    let rewind = move || {
        maybe(next_turn().map(|turn| match session.state.read().turn {
            Some(_) => paragraph("aside", text::pause_to_rewind()),
            None => div(
                "choices",
                vec![
                    button("button", text::rewind_to_here(), move || {
                        session.run_command(format!("/rewind {turn}"))
                    }),
                    span("aside", text::rewind_round_help()),
                ],
            ),
        }))
    };
    div(
        "round-body",
        vec![
            live(move || group(round.read().checks.iter().map(evidence::check).collect())),
            maybe(round.read().turn.map(|turn| changes(session, Some(turn)))),
            live(rewind),
        ],
    )
}
