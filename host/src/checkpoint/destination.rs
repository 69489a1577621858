//! The place in the conversation that a rewind goes back to.

use shared::{event::EventBody, ids::Seq, rpc::RpcError, todo::Todo};

use crate::session::{Session, SessionHandle};

pub(super) struct Destination {
    to: Seq,
    /// As they stood there. The session's state has forgotten them.
    todos: Vec<Todo>,
}

impl Destination {
    pub async fn find(session: &SessionHandle, to: Option<Seq>) -> Result<Option<Self>, RpcError> {
        let Some(to) = to else { return Ok(None) };
        let timeline = session.call(move |session| session.state().timeline.before(to)).await?;
        let last = session.host().store.last_todos(session.key(), to, &timeline).await?;
        let todos = match last.map(|event| event.body) {
            Some(EventBody::TodoChange { todos }) => todos,
            _ => Vec::new(),
        };
        Ok(Some(Self { to, todos }))
    }

    /// Returns its `history/rewind`.
    pub fn go_back(self, session: &mut Session) -> Seq {
        let has_list = !self.todos.is_empty() || !session.state().todos.is_empty();
        let rewind = session.append(EventBody::HistoryRewind { to: self.to });
        if has_list {
            session.append(EventBody::TodoChange { todos: self.todos });
        }
        rewind
    }
}
