//! The latest goal in a log, round by round.

use super::{CheckRun, GoalAction};
use crate::{
    event::{Event, EventBody},
    ids::Seq,
    message::Spend,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Round {
    /// Zero stands for how things were when the goal began.
    pub number: u32,
    pub seq: Seq,
    /// The turn that it ran in.
    pub turn: Option<u64>,
    pub spend: Spend,
    /// The last run of each check.
    pub checks: Vec<CheckRun>,
}

/// Empty unless `events` reach back to the goal's creation.
pub fn rounds<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<Round> {
    let (mut rounds, mut turn) = (Vec::<Round>::new(), None);
    for Event { seq, body, .. } in events {
        if matches!(body, EventBody::GoalChange(change) if change.action == GoalAction::Create) {
            rounds = vec![Round { seq: *seq, ..Round::default() }];
        }
        if let EventBody::TurnStart { turn: started, .. } = body {
            turn = Some(*started);
        }
        // What happens in a person's turn between two rounds belongs to neither.
        let current = rounds.last_mut().filter(|round| round.number == 0 || round.turn == turn);
        match (body, current, body.usage()) {
            (EventBody::GoalCheck(run), Some(round), _) => {
                round.checks.retain(|earlier| earlier.command != run.command);
                round.checks.push(run.clone());
            }
            (_, Some(round), Some(usage)) if round.number > 0 => round.spend.add(usage),
            _ => {}
        }
        if let (EventBody::GoalRound { round }, false) = (body, rounds.is_empty()) {
            rounds.push(Round { number: *round, seq: *seq, turn, ..Round::default() });
        }
    }
    rounds
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_round_has_its_own_spend_and_the_last_run_of_each_check() {
        let turn = |turn: u64| ("turn/start", json!({"source": "goal", "turn": turn}));
        let check = |passed: bool| {
            let run = json!({"command": "t", "occasion": "round", "status": "timed-out", "passed": passed, "output": "", "took": "1s"});
            ("goal/check", run)
        };
        let usage = || {
            ("child/usage", json!({"sessionId": "s", "usage": {"input": 9, "cachedInput": 0, "output": 1}}))
        };
        let log = [
            ("goal/change", json!({"action": "create", "goal": null})),
            turn(4),
            check(false),
            ("goal/round", json!({"round": 1})),
            usage(),
            check(false),
            check(true),
            turn(5),
            usage(),
        ];
        let event = |(kind, data): (&str, Value)| json!({"seq": 1, "time": 0, "type": kind, "data": data});
        let events = log.map(|entry| serde_json::from_value::<Event>(event(entry)).unwrap());
        let outline = |round: &Round| {
            (
                round.number,
                round.turn,
                round.spend.tokens.0,
                round.checks.iter().map(|run| run.passed).collect(),
            )
        };
        let outlines: Vec<_> = rounds(&events).iter().map(outline).collect();
        assert_eq!(outlines, [(0, None, 0, vec![false]), (1, Some(4), 10, vec![true])]);
        assert_eq!(rounds(&events[1..]), []);
    }
}
