//! A session's events and live text, as `session/update` notifications.

use std::{collections::HashMap, path::PathBuf};

use agent_client_protocol::v1::schema::{self as acp, SessionUpdate};
use shared::{
    approval::Decision,
    command::{CommandInfo, CommandKind},
    event::{Event, EventBody},
    ids::{Seq, SessionId},
    live::{Channel, Delta},
    message::{Author, Part},
    quoting,
    rpc::session::{GetBlob, GetSession, SessionView},
    state::SessionState,
    todo::{Todo, TodoStatus},
    units::Tokens,
};

use super::{Editor, tool, wire::Backlog};
use crate::client::{Connection, wording};

/// The editor is sent the whole of it again with each new piece.
const OUTPUT_TAIL_BYTES: usize = 4096;

pub(super) struct Updates {
    pub editor: Editor,
    pub backlog: Backlog,
    connection: Connection,
    session_id: SessionId,
    workspace: PathBuf,
    context_tokens: Option<Tokens>,
    /// The live text that the editor has.
    streamed: HashMap<(Seq, Channel), String>,
    /// The event whose text the editor was sent last, unless something else has come since.
    speaking: Option<Seq>,
}

impl Updates {
    pub fn new(
        connection: Connection,
        editor: Editor,
        backlog: Backlog,
        session_id: SessionId,
        view: &SessionView,
    ) -> Self {
        let (workspace, context_tokens) = (view.workspace.clone(), view.context_tokens);
        Self {
            editor,
            backlog,
            connection,
            session_id,
            workspace,
            context_tokens,
            streamed: HashMap::new(),
            speaking: None,
        }
    }

    /// `before` is the state that the event is about to change.
    pub async fn event(&mut self, event: &Event, before: &SessionState) {
        let seq = event.seq;
        match &event.body {
            EventBody::UserMessage(message) if message.source != Author::Goal => {
                for part in &message.content {
                    let content = self.part(part).await;
                    self.send(SessionUpdate::UserMessageChunk(chunk(seq, content)));
                }
            }
            EventBody::CommandRun(run) => {
                self.send(SessionUpdate::UserMessageChunk(chunk(seq, run.line().into())));
            }
            EventBody::CommandDone(done) => {
                let silent = if done.kind == CommandKind::Success { "Done." } else { "Failed." };
                self.say(seq, done.text.as_deref().unwrap_or(silent));
            }
            EventBody::AssistantMessage(message) => {
                let request = before.turn.as_ref().and_then(|turn| turn.request.as_ref());
                let anchor = request.map_or(seq, |request| request.seq);
                self.catch_up(anchor, Channel::Reasoning, &message.reasoning);
                self.catch_up(anchor, Channel::Text, &message.text);
                if let Some((usage, size)) = message.usage.zip(self.context_tokens) {
                    self.send(SessionUpdate::UsageUpdate(acp::UsageUpdate::new(usage.total().0, size.0)));
                }
            }
            EventBody::StepEnd {} => self.streamed.clear(),
            EventBody::ToolCall(call) => {
                self.send(SessionUpdate::ToolCall(tool::started(seq, call, &self.workspace)))
            }
            EventBody::ToolResult(result) => self.send(SessionUpdate::ToolCallUpdate(tool::finished(result))),
            EventBody::ApprovalRequest(request) if request.call.is_none() => {
                let title = format!("Approval: {}", wording::brief(&wording::action(&request.action).1));
                self.send(SessionUpdate::ToolCall(acp::ToolCall::new(seq.to_string(), title)));
            }
            EventBody::ApprovalAnswer(answer) => self.answered(answer.request, answer.decision, before),
            EventBody::ApprovalWithdraw { request } => self.answered(*request, Decision::Deny, before),
            EventBody::QuestionAsk(asked) => {
                let options = asked.options.iter().map(|option| format!("\n- {}", quoting::escape(option)));
                let (question, options) = (quoting::escape(&asked.question), options.collect::<String>());
                self.markdown(seq, &format!("{question}\n{options}\n\nYour next message is the answer."));
            }
            EventBody::TodoChange { todos } => self.send(SessionUpdate::Plan(plan(todos))),
            EventBody::SettingsChange(settings) => {
                if let Some(level) =
                    settings.permissions.filter(|level| Some(*level) != before.settings.permissions)
                {
                    self.send(SessionUpdate::CurrentModeUpdate(acp::CurrentModeUpdate::new(level.name())));
                }
                if settings.model != before.settings.model {
                    let view = self.connection.call(GetSession { session_id: self.session_id.clone() }).await;
                    self.context_tokens = view.ok().and_then(|view| view.context_tokens);
                }
            }
            EventBody::GoalReport(report) => self.markdown(seq, &report.markdown()),
            // A command's own result says as much.
            EventBody::GoalChange(change) if before.commands.is_empty() => {
                if let Some(hold) = change.goal.as_ref().and_then(|goal| goal.hold) {
                    self.say(
                        seq,
                        &format!("The goal is not running. {} /goal resume goes on.", hold.explain()),
                    );
                }
            }
            _ => {}
        }
        if let Some(remark) = wording::remark_on(event) {
            self.say(seq, &remark);
        }
    }

    pub fn delta(&mut self, delta: &Delta) {
        let Delta { anchor, channel, replace, ref text, .. } = *delta;
        if channel == Channel::Output {
            let held = self.streamed.entry((anchor, channel)).or_default();
            delta.extend_tail(held, OUTPUT_TAIL_BYTES);
            let update = tool::running(anchor, held);
            self.send(SessionUpdate::ToolCallUpdate(update));
        } else if replace {
            self.catch_up(anchor, channel, text);
        } else {
            self.append(anchor, channel, text);
        }
    }

    /// The host's own words, which are plain text.
    pub fn say(&mut self, seq: Seq, text: &str) {
        let text = text.trim_end();
        self.markdown(seq, &if text.contains('\n') { quoting::block(text) } else { quoting::escape(text) });
    }

    pub fn title(&self, title: &str) {
        self.notify(SessionUpdate::SessionInfoUpdate(acp::SessionInfoUpdate::new().title(title.to_owned())));
    }

    pub fn commands(&self, commands: Vec<CommandInfo>) {
        let offered = commands.into_iter().map(|command| {
            let input = command
                .hint
                .map(acp::UnstructuredCommandInput::new)
                .map(acp::AvailableCommandInput::Unstructured);
            acp::AvailableCommand::new(command.name, command.description).input(input)
        });
        self.notify(SessionUpdate::AvailableCommandsUpdate(acp::AvailableCommandsUpdate::new(
            offered.collect(),
        )));
    }

    /// The editor has put a message of its own after whatever was said.
    pub fn prompted(&mut self) {
        self.speaking = None;
    }

    /// Sends what the editor lacks of `whole`.
    fn catch_up(&mut self, anchor: Seq, channel: Channel, whole: &str) {
        let held = self.streamed.get(&(anchor, channel)).map_or("", String::as_str);
        self.append(anchor, channel, whole.strip_prefix(held).unwrap_or_default());
    }

    fn append(&mut self, anchor: Seq, channel: Channel, text: &str) {
        if text.is_empty() {
            return;
        }
        *self.streamed.entry((anchor, channel)).or_default() += text;
        match channel {
            Channel::Reasoning => self.send(SessionUpdate::AgentThoughtChunk(chunk(anchor, text.into()))),
            _ => self.markdown(anchor, text),
        }
    }

    /// An editor that ignores message ids joins every chunk, so a new message starts a new paragraph.
    fn markdown(&mut self, seq: Seq, text: &str) {
        let gap = if self.speaking.is_some_and(|last| last != seq) { "\n\n" } else { "" };
        self.send(SessionUpdate::AgentMessageChunk(chunk(seq, format!("{gap}{text}").into())));
        self.speaking = Some(seq);
    }

    /// Moves the card on, whichever client answered.
    fn answered(&mut self, request: Seq, decision: Decision, before: &SessionState) {
        let Some(asked) = before.asking.approval(request) else { return };
        let status = match (decision, asked.call) {
            (Decision::Deny, _) => acp::ToolCallStatus::Failed,
            (_, Some(_)) => acp::ToolCallStatus::InProgress,
            (_, None) => acp::ToolCallStatus::Completed,
        };
        let (card, fields) = (asked.call.unwrap_or(request), acp::ToolCallUpdateFields::new().status(status));
        self.send(SessionUpdate::ToolCallUpdate(acp::ToolCallUpdate::new(card.to_string(), fields)));
    }

    async fn part(&self, part: &Part) -> acp::ContentBlock {
        match part {
            Part::Text { text } => text.into(),
            Part::Image { media_type, blob } => {
                match self.connection.call(GetBlob { blob: blob.clone() }).await {
                    Ok(blob) => {
                        acp::ContentBlock::Image(acp::ImageContent::new(blob.data, media_type.mime()))
                    }
                    Err(error) => format!("[An image could not be read: {error}]").into(),
                }
            }
        }
    }

    fn send(&mut self, update: SessionUpdate) {
        use SessionUpdate::{AgentThoughtChunk, ToolCall, UserMessageChunk};
        if matches!(update, UserMessageChunk(_) | AgentThoughtChunk(_) | ToolCall(_)) {
            self.speaking = None;
        }
        self.notify(update);
    }

    /// It fails only once the editor has gone, which ends the process.
    fn notify(&self, update: SessionUpdate) {
        self.backlog.add();
        let _ =
            self.editor.send_notification(acp::SessionNotification::new(self.session_id.to_string(), update));
    }
}

fn chunk(seq: Seq, content: acp::ContentBlock) -> acp::ContentChunk {
    acp::ContentChunk::new(content).message_id(acp::MessageId::new(seq.to_string()))
}

fn plan(todos: &[Todo]) -> acp::Plan {
    let entries = todos.iter().map(|todo| {
        let status = match todo.status {
            TodoStatus::Pending => acp::PlanEntryStatus::Pending,
            TodoStatus::Active => acp::PlanEntryStatus::InProgress,
            TodoStatus::Done => acp::PlanEntryStatus::Completed,
        };
        acp::PlanEntry::new(&todo.text, acp::PlanEntryPriority::Medium, status)
    });
    acp::Plan::new(entries.collect())
}
