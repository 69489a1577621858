//! Child sessions: a fresh context with a log of its own, under its parent's permissions and budgets.

use std::sync::Arc;

use shared::{
    event::{EventBody, TurnOutcome},
    ids::{Seq, SessionId},
    message::{Author, Part, Usage, UserMessage},
    rpc::RpcError,
    settings::{ModelName, SessionSettings},
};
use tokio_util::sync::CancellationToken;

use super::Turn;
use crate::{
    host::defect,
    model::Model,
    session::{Session, SessionHandle},
    tools::Tools,
};

/// What a child is for.
pub(crate) struct Role {
    /// `None`: the parent's system prompt.
    pub system: Option<&'static str>,
    pub tools: Tools,
    /// `None`: the parent's model.
    pub model: Option<ModelName>,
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
