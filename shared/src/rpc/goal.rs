//! Methods on a session's goal. They log `goal/change` and no command events.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::methods;
use crate::{
    goal::{Goal, GoalRef, TermsPatch},
    ids::SessionId,
};

methods! {
    "goal.get": GetGoal => GoalView,
    "goal.create": CreateGoal => GoalView,
    "goal.edit": EditGoal => GoalView,
    "goal.pause": PauseGoal => GoalView,
    "goal.resume": ResumeGoal => GoalView,
    "goal.clear": ClearGoal => GoalView,
    "goal.accept": AcceptProtected => GoalView,
    "goal.restore": RestoreProtected => GoalView,
    "goal.list": ListGoals => GoalList,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetGoal {
    pub session_id: SessionId,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GoalView {
    pub goal: Option<Goal>,
}

/// An unknown field is refused: a misspelt budget must not pass for no budget.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GoalRequest {
    pub session_id: SessionId,
    /// The goal as the caller last saw it. If it has changed since, the call is refused.
    #[serde(rename = "ref")]
    pub seen: Option<GoalRef>,
    #[serde(flatten)]
    pub patch: TermsPatch,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CreateGoal(pub GoalRequest);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EditGoal(pub GoalRequest);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PauseGoal(pub GoalRequest);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResumeGoal(pub GoalRequest);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ClearGoal(pub GoalRequest);

/// Lets the reported changes to protected files stand.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AcceptProtected(pub GoalRequest);

/// Puts the reported protected files back as they were.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RestoreProtected(pub GoalRequest);

/// Every unfinished goal, those of blank sessions included, the most recently changed first.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListGoals {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GoalList {
    pub goals: Vec<ListedGoal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListedGoal {
    pub session_id: SessionId,
    pub workspace: PathBuf,
    pub goal: Goal,
}
