//! A session's log. Events say what happened, never how to draw it.

use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Value;

use crate::{
    approval::{ApprovalAnswer, ApprovalRequest, Rule},
    asking::{Question, QuestionAnswer},
    checkpoint::{CheckpointEnd, CheckpointFile, CheckpointStart, RewindEnd, RewindStart},
    command::{CommandDone, CommandRun},
    goal::{Baseline, CheckRun, GoalChange, Protection, Report, Tampered, Verdict},
    ids::{BlobId, Seq, SessionId},
    json,
    message::{AssistantMessage, Author, Part, ToolCall, ToolResult, Usage, UserMessage},
    settings::{Effort, ModelName, SessionSettings},
    todo::Todo,
    units::{Span, Tokens, UnixMillis},
    worktree::Worktree,
};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    pub seq: Seq,
    pub time: UnixMillis,
    #[serde(flatten)]
    pub body: EventBody,
}

/// Derived, it would compile every kind of event's reader again for each source that holds events.
impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Envelope {
            seq: Seq,
            time: UnixMillis,
            r#type: Value,
            data: Value,
        }
        let Envelope { seq, time, r#type, data } = Envelope::deserialize(source)?;
        Ok(Self { seq, time, body: json::from_tagged(r#type, data).map_err(D::Error::custom)? })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "data", rename_all_fields = "camelCase")]
pub enum EventBody {
    #[serde(rename = "command/run")]
    CommandRun(CommandRun),
    #[serde(rename = "command/done")]
    CommandDone(CommandDone),

    #[serde(rename = "goal/change")]
    GoalChange(Box<GoalChange>),
    /// The turn that has just started is this round of the goal.
    #[serde(rename = "goal/round")]
    GoalRound { round: u32 },
    #[serde(rename = "goal/baseline")]
    GoalBaseline(Baseline),
    #[serde(rename = "goal/protect")]
    GoalProtect(Protection),
    /// The protected files that differ now. Empty: they are all as they should be again.
    #[serde(rename = "goal/tamper")]
    GoalTamper { files: Vec<Tampered> },
    #[serde(rename = "goal/checking")]
    GoalChecking { command: String },
    #[serde(rename = "goal/check")]
    GoalCheck(CheckRun),
    #[serde(rename = "goal/verdict")]
    GoalVerdict(Verdict),
    #[serde(rename = "goal/report")]
    GoalReport(Box<Report>),

    #[serde(rename = "approval/request")]
    ApprovalRequest(Box<ApprovalRequest>),
    #[serde(rename = "approval/answer")]
    ApprovalAnswer(ApprovalAnswer),
    #[serde(rename = "approval/withdraw")]
    ApprovalWithdraw { request: Seq },
    /// A rule that was allowed for the session no longer holds.
    #[serde(rename = "approval/revoke")]
    ApprovalRevoke { rule: Rule },
    #[serde(rename = "question/ask")]
    QuestionAsk(Question),
    #[serde(rename = "question/answer")]
    QuestionAnswer(QuestionAnswer),
    #[serde(rename = "question/withdraw")]
    QuestionWithdraw { request: Seq },
    /// The whole list, which replaces the last one.
    #[serde(rename = "todo/change")]
    TodoChange { todos: Vec<Todo> },

    /// A prompt that waits for the running turn. Its `user/message` takes it off the queue.
    #[serde(rename = "queue/add")]
    QueueAdd { content: Vec<Part>, mode: PromptMode },
    #[serde(rename = "queue/remove")]
    QueueRemove { queued: Seq },
    /// After a restart the queue waits for a person: nothing starts by itself.
    #[serde(rename = "queue/hold")]
    QueueHold { held: bool },

    #[serde(rename = "session/rename")]
    SessionRename { title: String },
    #[serde(rename = "session/archive")]
    SessionArchive { archived: bool },
    #[serde(rename = "settings/change")]
    SettingsChange(SessionSettings),

    /// The tool call `call` has started a child session.
    #[serde(rename = "child/start")]
    ChildStart { session_id: SessionId, call: Seq },
    /// One request of a child, which counts for this session.
    #[serde(rename = "child/usage")]
    ChildUsage { session_id: SessionId, usage: Usage },
    /// A child session's first event.
    #[serde(rename = "child/of")]
    ChildOf { parent: SessionId },

    /// The model is writing notes on about this much of the conversation.
    #[serde(rename = "compaction/start")]
    CompactionStart { tokens: Tokens },
    #[serde(rename = "compaction/end")]
    CompactionEnd(Compaction),
    /// The conversation goes back to how it stood just before the event `to`.
    #[serde(rename = "history/rewind")]
    HistoryRewind { to: Seq },

    #[serde(rename = "checkpoint/start")]
    CheckpointStart(CheckpointStart),
    #[serde(rename = "checkpoint/file")]
    CheckpointFile(CheckpointFile),
    #[serde(rename = "checkpoint/end")]
    CheckpointEnd(CheckpointEnd),
    /// Changes to files are not recorded from this turn until the next `checkpoint/start`.
    #[serde(rename = "checkpoint/unavailable")]
    CheckpointUnavailable { turn: u64, reason: String },
    #[serde(rename = "rewind/start")]
    RewindStart(RewindStart),
    #[serde(rename = "rewind/end")]
    RewindEnd(RewindEnd),
    /// The latest rewind that still stood is taken back.
    #[serde(rename = "rewind/undo")]
    RewindUndo {},
    /// The events before this one are copies from another session.
    #[serde(rename = "session/fork")]
    SessionFork { from: SessionId },

    #[serde(rename = "worktree/add")]
    WorktreeAdd(Worktree),
    /// `filtered` are changed files that were left out, as committing them takes one of git's filters.
    #[serde(rename = "worktree/commit")]
    WorktreeCommit { commit: Option<String>, filtered: Vec<String> },
    /// The changes stay uncommitted in the worktree.
    #[serde(rename = "worktree/failure")]
    WorktreeFailure { reason: String },

    /// Turns count from 1. A rewind does not free their numbers.
    #[serde(rename = "turn/start")]
    TurnStart { source: Author, turn: u64 },
    #[serde(rename = "user/message")]
    UserMessage(UserMessage),
    #[serde(rename = "step/start")]
    StepStart {},
    #[serde(rename = "request/header")]
    RequestHeader(RequestHeader),
    /// The last request failed and is sent again after `wait`.
    #[serde(rename = "request/retry")]
    RequestRetry { attempt: u32, wait: Span, reason: String },
    /// An estimate of what a request used that broke off.
    #[serde(rename = "request/usage")]
    RequestUsage { usage: Usage },
    #[serde(rename = "assistant/message")]
    AssistantMessage(AssistantMessage),
    #[serde(rename = "tool/call")]
    ToolCall(ToolCall),
    #[serde(rename = "tool/result")]
    ToolResult(ToolResult),
    #[serde(rename = "step/end")]
    StepEnd {},
    #[serde(rename = "turn/end")]
    TurnEnd(TurnOutcome),
}

impl EventBody {
    /// What the event's model request used, if it made one.
    pub fn usage(&self) -> Option<&Usage> {
        match self {
            Self::AssistantMessage(message) => message.usage.as_ref(),
            Self::CompactionEnd(compaction) => compaction.usage.as_ref(),
            Self::ChildUsage { usage, .. } | Self::RequestUsage { usage } => Some(usage),
            _ => None,
        }
    }
}

/// When a prompt sent during a turn reaches the model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PromptMode {
    /// In a turn of its own, after this one.
    #[default]
    Queue,
    /// In this turn's next step.
    Steer,
}

/// With the messages before it, everything that one request held.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RequestHeader {
    pub model: ModelName,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    pub system: BlobId,
    pub tools: BlobId,
}

/// From here on the model is sent `summary` in place of the messages before `keep_from`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub summary: String,
    pub keep_from: Seq,
    /// The message being worked on, which is kept too.
    pub keep_request: Option<Seq>,
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum TurnOutcome {
    /// The model had nothing more to do.
    Completed,
    /// The host ended it between two requests, as when its goal was paused or met.
    Stopped,
    /// The host ended it because its tool calls were getting nowhere.
    Stalled,
    Cancelled,
    /// The host went down during it.
    Interrupted,
    Failed {
        message: String,
    },
}
