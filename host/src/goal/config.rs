//! The `[goal]` table of the configuration.

use serde::Deserialize;
use shared::{
    goal::{Budget, Limit, TermsPatch},
    settings::ModelName,
    units::{Span, Tokens, Usd},
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GoalConfig {
    rounds: Option<u32>,
    time: Option<Span>,
    tokens: Option<Limit<Tokens>>,
    cost: Option<Limit<Usd>>,
    /// How long one run of one check may take.
    pub check_timeout: Span,
    /// `None`: the session's own model.
    pub judge_model: Option<ModelName>,
}

impl Default for GoalConfig {
    fn default() -> Self {
        let check_timeout = Span::from_secs(600);
        Self { rounds: None, time: None, tokens: None, cost: None, check_timeout, judge_model: None }
    }
}

impl GoalConfig {
    /// The budget of a goal that sets none.
    pub fn budget(&self) -> Budget {
        let Self { rounds, time, tokens, cost, .. } = *self;
        TermsPatch { rounds, time, tokens, cost, ..TermsPatch::default() }.over(Budget::default())
    }
}
