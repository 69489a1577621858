//! Where a session stands: the part of its log's fold that must be known without reading the log.
//!
//! The host stores it with each commit. A client fetches it once and applies later events itself.

use serde::{Deserialize, Serialize};

use crate::{
    asking::Asking,
    checkpoint::CheckpointState,
    event::{Event, EventBody, PromptMode},
    goal::GoalState,
    ids::{CallId, InvocationId, Seq, SessionId},
    message::{Author, Part, Spend, text_of},
    rpc::session::Attention,
    settings::{ModelName, SessionSettings},
    timeline::Timeline,
    todo::Todo,
    units::{Tokens, UnixMillis},
    worktree::Worktree,
};

const TITLE_CHARS: usize = 80;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionState {
    /// The last event applied, and its time.
    pub seq: Seq,
    pub time: UnixMillis,
    /// Empty until the first message or goal.
    pub title: String,
    renamed: bool,
    pub archived: bool,
    pub turns: u64,
    pub turn: Option<OpenTurn>,
    /// Commands that have no `command/done` yet.
    pub commands: Vec<InvocationId>,
    pub queue: Vec<QueuedPrompt>,
    pub queue_held: bool,
    pub settings: SessionSettings,
    /// Set in a child session, which is not listed and takes no prompts.
    pub parent: Option<SessionId>,
    pub spend: Spend,
    /// The size of the last request and its answer. Unknown after a compaction or a rewind.
    pub context: Option<Tokens>,
    pub timeline: Timeline,
    pub checkpoints: CheckpointState,
    /// Its `session/fork`, if it began as a copy.
    pub fork: Option<Seq>,
    pub worktree: Option<Worktree>,
    pub goal: GoalState,
    pub asking: Asking,
    pub todos: Vec<Todo>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OpenTurn {
    pub source: Author,
    pub in_step: bool,
    /// The request whose answer is streaming.
    pub request: Option<OpenRequest>,
    /// Tool calls that have no result yet.
    pub calls: Vec<OpenCall>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenRequest {
    pub seq: Seq,
    pub model: ModelName,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenCall {
    pub seq: Seq,
    pub id: CallId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QueuedPrompt {
    pub seq: Seq,
    pub mode: PromptMode,
    pub content: Vec<Part>,
}

impl SessionState {
    /// A blank session is hidden from the list, and the page reuses it.
    pub fn is_blank(&self) -> bool {
        self.turns == 0
    }

    pub fn is_running(&self) -> bool {
        self.turn.is_some() || !self.commands.is_empty()
    }

    /// A person must answer before the turn can go on.
    pub fn is_waiting(&self) -> bool {
        !self.asking.approvals.is_empty() || !self.asking.questions.is_empty()
    }

    pub fn attention(&self) -> Option<Attention> {
        let blocked = self.goal.current.as_ref().is_some_and(|goal| goal.blocker.is_some());
        self.is_waiting().then_some(Attention::Waiting).or(blocked.then_some(Attention::Blocked))
    }

    /// Whether live text for the event at `anchor` is still wanted.
    pub fn is_streaming(&self, anchor: Seq) -> bool {
        self.turn.as_ref().is_some_and(|turn| {
            turn.request.as_ref().is_some_and(|request| request.seq == anchor)
                || turn.calls.iter().any(|call| call.seq == anchor)
        })
    }

    /// An event that was already applied changes nothing.
    pub fn apply(&mut self, event: &Event) {
        if event.seq <= self.seq {
            return;
        }
        self.goal
            .apply(event, (self.turn.is_some() && !self.is_waiting()).then(|| event.time.since(self.time)));
        self.apply_to_turn(event);
        self.checkpoints.apply(event);
        self.asking.apply(event);
        self.seq = event.seq;
        self.time = event.time;
        if let Some(usage) = event.body.usage() {
            self.spend.add(usage);
        }
        match &event.body {
            EventBody::CommandRun(run) => self.commands.push(run.invocation_id.clone()),
            EventBody::CommandDone(done) => self.commands.retain(|id| *id != done.invocation_id),
            // Until the first turn the session may be reused, so it follows its latest goal.
            EventBody::GoalChange(change) if self.is_blank() && !self.renamed => {
                self.title = change.goal.as_ref().map(|goal| title_of(&goal.objective)).unwrap_or_default();
            }
            EventBody::SessionRename { title } => (self.title, self.renamed) = (title_of(title), true),
            EventBody::SessionArchive { archived } => self.archived = *archived,
            EventBody::QueueAdd { content, mode } => {
                self.queue.push(QueuedPrompt { seq: event.seq, mode: *mode, content: content.clone() });
            }
            EventBody::QueueRemove { queued } => self.dequeue(*queued),
            EventBody::QueueHold { held } => self.queue_held = *held,
            EventBody::TodoChange { todos } => self.todos.clone_from(todos),
            EventBody::SessionFork { .. } => self.fork = Some(event.seq),
            EventBody::WorktreeAdd(worktree) => self.worktree = Some(worktree.clone()),
            EventBody::SettingsChange(settings) => self.settings = settings.clone(),
            EventBody::ChildOf { parent } => self.parent = Some(parent.clone()),
            EventBody::AssistantMessage(message) => {
                self.context = message.usage.map(|usage| usage.total()).or(self.context);
            }
            EventBody::CompactionEnd(_) => self.context = None,
            EventBody::HistoryRewind { to } => {
                self.timeline.rewind(event.seq, *to);
                self.todos.clear();
                self.context = None;
            }
            EventBody::TurnStart { .. } => (self.turns, self.archived) = (self.turns + 1, false),
            EventBody::UserMessage(message) => {
                if self.title.is_empty() && message.source != Author::Goal {
                    self.title = title_of(&text_of(&message.content));
                }
                if let Some(queued) = message.queued {
                    self.dequeue(queued);
                }
            }
            _ => {}
        }
    }

    fn apply_to_turn(&mut self, event: &Event) {
        if let EventBody::TurnStart { source, .. } = event.body {
            self.turn = Some(OpenTurn { source, in_step: false, request: None, calls: Vec::new() });
        }
        let Some(turn) = &mut self.turn else { return };
        match &event.body {
            EventBody::StepStart {} => turn.in_step = true,
            EventBody::RequestHeader(header) => {
                turn.request = Some(OpenRequest { seq: event.seq, model: header.model.clone() });
            }
            EventBody::RequestRetry { .. } | EventBody::AssistantMessage(_) => turn.request = None,
            EventBody::ToolCall(call) => {
                turn.calls.push(OpenCall { seq: event.seq, id: call.call_id.clone() })
            }
            EventBody::ToolResult(result) => turn.calls.retain(|call| call.seq != result.call),
            EventBody::StepEnd {} => (turn.in_step, turn.request) = (false, None),
            EventBody::TurnEnd(_) => self.turn = None,
            _ => {}
        }
    }

    fn dequeue(&mut self, queued: Seq) {
        self.queue.retain(|prompt| prompt.seq != queued);
        self.queue_held &= !self.queue.is_empty();
    }
}

fn title_of(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(TITLE_CHARS) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line.into(),
    }
}
