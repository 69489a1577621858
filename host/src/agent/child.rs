//! Child sessions: a fresh context with a log of its own, under its parent's permissions and budgets.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use shared::{
    event::{EventBody, TurnOutcome},
    ids::{Seq, SessionId},
    message::{Author, Part, Usage, UserMessage},
    rpc::RpcError,
    settings::{ModelName, SessionSettings},
};
use tokio_util::sync::CancellationToken;

use super::{Observation, Turn};
use crate::{
    host::defect,
    model::Model,
    session::{Session, SessionHandle},
    tools::Tools,
};

const RECENT_EVENTS: u32 = 20;

/// What a child is for.
pub(crate) struct Role {
    /// `None`: the parent's system prompt.
    pub system: Option<&'static str>,
    pub tools: Tools,
    /// `None`: the parent's model.
    pub model: Option<ModelName>,
    /// `None`: its tool calls are no part of its owner's work, as a judge's are not.
    pub findings: Option<Arc<Findings>>,
}

/// What a child's tool calls brought, in any order, reduced to a number.
#[derive(Default)]
pub(crate) struct Findings(AtomicU64);

impl Findings {
    pub fn fingerprint(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Kept in the child's session, where each of its turns finds it.
#[derive(Clone)]
pub(super) struct Lineage {
    pub owner: SessionHandle,
    pub role: Arc<Role>,
}

pub(crate) struct Child {
    session: SessionHandle,
    parent_halt: CancellationToken,
}

impl Turn {
    /// `call` is the tool call that the child serves.
    pub(crate) async fn start_child(&self, call: Seq, role: Role) -> Result<Child, RpcError> {
        let host = self.session.host();
        let id = host.create_session(self.session.workspace().into(), false).await?;
        let session = host.session(&id).await?;
        let announce = move |parent: &mut Session| {
            parent.append(EventBody::ChildStart { session_id: id, call });
            parent.state().settings.clone()
        };
        let inherited = self.session.call(announce).await?;
        let settings = SessionSettings { model: role.model.clone().or(inherited.model), ..inherited };
        let parent = self.session.id().clone();
        let lineage = Lineage { owner: self.owner.clone(), role: Arc::new(role) };
        let adopt = move |child: &mut Session| {
            child.append(EventBody::ChildOf { parent });
            child.append(EventBody::SettingsChange(settings));
            *child.local() = Some(lineage);
        };
        session.call(adopt).await?;
        Ok(Child { session, parent_halt: self.halt.clone() })
    }

    pub(super) fn is_child(&self) -> bool {
        self.role.is_some()
    }

    pub(super) async fn credit_owner(&self, observation: Observation) -> Result<(), RpcError> {
        let Some(findings) = self.role.as_ref().and_then(|role| role.findings.as_ref()) else {
            return Ok(());
        };
        if !observation.refused {
            findings.0.fetch_add(observation.result, Ordering::Relaxed);
        }
        self.owner
            .call(move |owner| owner.run_hooks(|hook, owner| hook.tool_finished(owner, observation)))
            .await
    }

    /// What a child spends counts for its owner.
    pub(super) async fn charge_owner(&self, usage: Option<Usage>) -> Result<(), RpcError> {
        if let Some(usage) = usage.filter(|_| self.is_child()) {
            let session_id = self.session.id().clone();
            self.owner.call(move |owner| owner.append(EventBody::ChildUsage { session_id, usage })).await?;
        }
        Ok(())
    }
}

impl Child {
    pub fn id(&self) -> &SessionId {
        self.session.id()
    }

    pub async fn model(&self) -> Result<Model, RpcError> {
        self.session.call(|child| child.model()).await?
    }

    /// The text of its latest answer.
    pub async fn last_words(&self) -> Result<String, RpcError> {
        let recent = self.session.host().store.history(self.session.key(), None, RECENT_EVENTS).await?;
        let text = recent.events.into_iter().rev().find_map(|event| match event.body {
            EventBody::AssistantMessage(message) => Some(message.text),
            _ => None,
        });
        Ok(text.unwrap_or_default())
    }

    /// One turn. It halts when the parent's does, and dropping the future cancels it.
    pub async fn ask(&self, text: String) -> Result<TurnOutcome, RpcError> {
        let (halt, cancel) = (self.parent_halt.child_token(), CancellationToken::new());
        let _cancel_if_dropped = cancel.clone().drop_guard();
        let start = move |child: &mut Session| {
            let ended = child.start_turn_under(Author::Agent, halt, cancel);
            let message =
                UserMessage { content: vec![Part::text(text)], source: Author::Agent, queued: None };
            child.append(EventBody::UserMessage(message));
            ended
        };
        self.session.call(start).await?.await.unwrap_or_else(|_| Err(defect()))
    }
}
