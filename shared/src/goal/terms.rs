//! What a person sets on a goal: the objective and the budgets.

use serde::{Deserialize, Serialize};

use super::{Blocker, BlockerCode, Goal};
use crate::units::{Span, Tokens, Usd};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub rounds: u32,
    pub time: Span,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Usd>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { rounds: 100, time: Span::from_secs(2 * 3600), tokens: None, cost: None }
    }
}

impl Budget {
    /// The option of a limit that would allow no work at all.
    pub fn empty_limit(&self) -> Option<&'static str> {
        [
            ("rounds", self.rounds == 0),
            ("time", self.time == Span(0)),
            ("tokens", self.tokens == Some(Tokens(0))),
            ("cost", self.cost.is_some_and(|cost| cost.0 <= 0.0 || cost.0.is_nan())),
        ]
        .into_iter()
        .find_map(|(option, empty)| empty.then_some(option))
    }
}

/// The terms that were given. The rest keep their value, or take their default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TermsPatch {
    pub objective: Option<String>,
    pub rounds: Option<u32>,
    pub time: Option<Span>,
    pub tokens: Option<Tokens>,
    pub cost: Option<Usd>,
}

impl TermsPatch {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn apply_to(self, goal: &mut Goal) {
        if let Some(objective) = self.objective {
            goal.objective = objective.trim().into();
        }
        let budget = &mut goal.budget;
        budget.rounds = self.rounds.unwrap_or(budget.rounds);
        budget.time = self.time.unwrap_or(budget.time);
        budget.tokens = self.tokens.or(budget.tokens);
        budget.cost = self.cost.or(budget.cost);
    }
}

impl Goal {
    /// The budget that forbids another model request.
    pub fn spent_for_request(&self) -> Option<Blocker> {
        let Budget { time, tokens, cost, .. } = self.budget;
        if let Some(limit) = tokens.filter(|limit| self.spend.tokens >= *limit) {
            return Some(spent(BlockerCode::Tokens, "tokens", format_args!("{limit} tokens")));
        }
        match (cost, self.spend.cost) {
            (Some(limit), Some(so_far)) if so_far >= limit => Some(spent(BlockerCode::Cost, "cost", limit)),
            (Some(_), None) => Some(
                BlockerCode::Cost.with("A request had no known price, so the cost budget cannot be kept."),
            ),
            _ => (self.worked >= time).then(|| spent(BlockerCode::Time, "time", time)),
        }
    }

    /// The budget that forbids another round.
    pub fn spent_for_round(&self) -> Option<Blocker> {
        let limit = self.budget.rounds;
        let plural = if limit == 1 { "" } else { "s" };
        let rounds = || spent(BlockerCode::Rounds, "rounds", format_args!("{limit} round{plural}"));
        self.spent_for_request().or_else(|| (self.rounds >= limit).then(rounds))
    }
}

fn spent(code: BlockerCode, option: &str, limit: impl std::fmt::Display) -> Blocker {
    code.with(format!("Its budget of {limit} is spent. Raise it with /goal edit --{option}, then resume."))
}
