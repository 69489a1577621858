//! Quitting: what was typed gets its chance to arrive, and the person is told what is left behind.

use std::time::Duration;

use futures::{StreamExt, future::join_all};
use shared::{ids::SessionId, rpc::session::GetSession, state::SessionState, terminal::inert};
use tokio::time::timeout;

use super::app::App;

const HOST_WAIT: Duration = Duration::from_secs(3);

impl App {
    /// The paragraphs to print once the screen is given back.
    pub async fn leave(mut self) -> Vec<String> {
        self.quitting = true;
        let _ = timeout(HOST_WAIT, self.finish_calls()).await;
        let sessions = self.earlier.iter().chain([&self.session.id]);
        let farewells = join_all(sessions.map(|id| self.farewell(id))).await;
        let unsent = |text| format!("The host has not accepted this:\n{}", inert(text));
        let draft =
            (!self.composer.is_blank()).then(|| format!("This was not sent:\n{}", self.composer.text()));
        self.outbox.unaccepted().map(unsent).chain(draft).chain(farewells.into_iter().flatten()).collect()
    }

    /// A command that has begun may run for long, and is not waited for.
    async fn finish_calls(&mut self) {
        while self.calls.len() > self.outbox.running_commands() {
            tokio::select! {
                Some(then) = self.calls.next() => then(self),
                frame = self.session.frames.next() => self.take(frame),
            }
        }
    }

    /// What becomes of a session's work, and the way back to it.
    async fn farewell(&self, id: &SessionId) -> Option<String> {
        let asked = timeout(HOST_WAIT, self.connection.call(GetSession { session_id: id.clone() })).await;
        let view = asked.ok().and_then(Result::ok);
        let ours = view.as_ref().filter(|view| view.read_only.is_none());
        let fate = ours.and_then(|view| self.fate(&view.state));
        let title = view.as_ref().map_or(&self.session.state.title, |view| &view.state.title);
        let attach = if self.connection.is_attached() { "--attach " } else { "" };
        let way_back = format!("Come back with: goalpost tui {attach}--session {id}");
        match fate {
            Some(fate) => Some(format!("{fate}\n{way_back}")),
            None => (*id == self.session.id && !title.is_empty()).then_some(way_back),
        }
    }

    fn fate(&self, state: &SessionState) -> Option<&'static str> {
        let attached = self.connection.is_attached();
        Some(match (state.goal.armed(), state.turn.is_some()) {
            (Some(_), _) if attached => "The goal goes on in `goalpost serve`.",
            (Some(_), _) => "The goal has stopped with this terminal. /goal resume takes it up again.",
            (None, true) if attached => "The turn goes on in `goalpost serve`.",
            (None, true) => "The turn has stopped with this terminal.",
            (None, false) => return None,
        })
    }
}
