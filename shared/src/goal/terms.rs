//! What a person sets on a goal: the objective, its proof and the budgets.

use std::{fmt::Display, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Blocker, BlockerCode, Goal};
use crate::units::{Span, Tokens, Usd};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TermsPatch {
    pub objective: Option<String>,
    #[serde(alias = "check")]
    pub checks: Option<Vec<String>>,
    pub protect: Option<Vec<String>>,
    pub judge: Option<bool>,
    pub rounds: Option<u32>,
    pub time: Option<Span>,
    pub tokens: Option<Limit<Tokens>>,
    pub cost: Option<Limit<Usd>>,
}

/// A limit that can be lifted. In JSON it is a number, text such as `"2M"`, or `"none"`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limit<T>(pub Option<T>);

const NO_LIMIT: &str = "none";

impl<T: FromStr> FromStr for Limit<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Ok(Self(if text.eq_ignore_ascii_case(NO_LIMIT) { None } else { Some(text.parse()?) }))
    }
}

impl<T: Serialize> Serialize for Limit<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(limit) => limit.serialize(serializer),
            None => serializer.serialize_str(NO_LIMIT),
        }
    }
}

#[cfg(feature = "schema")]
impl<T> schemars::JsonSchema for Limit<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Limit".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["number", "string"], "examples": [5, "2M", NO_LIMIT] })
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Limit<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a limit is a number, or text such as \"2M\" or \"none\"")]
        enum Written {
            Number(f64),
            Text(String),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Number(number) => number.to_string(),
            Written::Text(text) => text,
        };
        text.parse().map_err(de::Error::custom)
    }
}

impl TermsPatch {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn apply_to(mut self, goal: &mut Goal) {
        if let Some(objective) = &self.objective {
            goal.objective = objective.trim().into();
        }
        for (given, list) in
            [(self.checks.take(), &mut goal.checks), (self.protect.take(), &mut goal.protect)]
        {
            if let Some(given) = given {
                list.clear();
                for entry in given.iter().map(|entry| entry.trim().to_owned()) {
                    if !list.contains(&entry) {
                        list.push(entry);
                    }
                }
            }
        }
        goal.judge = self.judge.unwrap_or(goal.judge);
        goal.budget = self.over(goal.budget);
    }

    /// `budget`, with the limits that were given in place of its own.
    pub fn over(&self, budget: Budget) -> Budget {
        Budget {
            rounds: self.rounds.unwrap_or(budget.rounds),
            time: self.time.unwrap_or(budget.time),
            tokens: self.tokens.map_or(budget.tokens, |limit| limit.0),
            cost: self.cost.map_or(budget.cost, |limit| limit.0),
        }
    }
}

impl Goal {
    /// What it has used of each budget, in a line.
    pub fn spent(&self) -> String {
        let Goal { budget, spend, .. } = self;
        let of = |limit: Option<String>| limit.map(|limit| format!(" of {limit}")).unwrap_or_default();
        let cost = match spend.cost {
            Some(cost) if cost.0 == 0.0 && budget.cost.is_none() => String::new(),
            Some(cost) => format!(", {cost}{}", of(budget.cost.map(|limit| limit.to_string()))),
            None => ", cost unknown".into(),
        };
        let tokens = format!("{}{} tokens", spend.tokens, of(budget.tokens.map(|limit| limit.to_string())));
        format!(
            "{} of {} rounds, {} of {}, {tokens}{cost}",
            self.rounds,
            budget.rounds,
            self.worked.whole_seconds(),
            budget.time
        )
    }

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

fn spent(code: BlockerCode, option: &str, limit: impl Display) -> Blocker {
    code.with(format!("Its budget of {limit} is spent. Raise it with /goal edit --{option}, then resume."))
}
