//! Methods that answer a session, and that show what it may do unasked.

use serde::{Deserialize, Serialize};

use super::{Done, methods};
use crate::{
    approval::{Decision, Rule},
    ids::{Seq, SessionId},
};

methods! {
    "approval.answer": AnswerApproval => Done,
    "question.answer": AnswerQuestion => Done,
    "rule.list": ListRules => Rules,
    "rule.revoke": RevokeRule => Rules,
    "sandbox.status": GetSandboxStatus => SandboxStatus,
}

/// A request that is no longer open is refused with `not-found`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AnswerApproval {
    pub session_id: SessionId,
    pub request: Seq,
    pub decision: Decision,
    pub note: Option<String>,
}

/// With no `answer`, the question is declined. A misspelt field must not pass for that.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AnswerQuestion {
    pub session_id: SessionId,
    pub request: Seq,
    pub answer: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListRules {
    pub session_id: SessionId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RevokeRule {
    pub session_id: SessionId,
    pub rule: Rule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rules {
    pub session: Vec<Rule>,
    pub always: Vec<Rule>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GetSandboxStatus {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SandboxStatus {
    pub available: bool,
    /// Why there is none, and how to get one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
