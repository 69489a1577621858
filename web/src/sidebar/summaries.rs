//! Keeps the lists of sessions and workspaces current.

use leptos::{prelude::*, task::spawn_local};
use shared::{
    ids::SessionId,
    rpc::{
        ErrorCode,
        library::ListWorkspaces,
        session::{ListSessions, SessionSummary},
    },
};

use crate::{
    app::{App, Screen},
    route,
    rpc::Failure,
};

const NEWEST: u32 = 50;

impl App {
    pub fn list_sessions(self) {
        let newest = |all: &[SessionSummary]| all.first().map(|first| first.updated);
        let (list, newest_before) =
            (self.call(ListSessions::default()), newest(&self.sessions.read_untracked()));
        spawn_local(async move {
            let Ok(list) = list.await else { return };
            let newest_listed = newest(&list.sessions);
            let known = std::mem::replace(&mut *self.sessions.write(), list.sessions);
            // What changed while there was no connection is newer than all that was known.
            for now in
                self.sessions.read_untracked().iter().take_while(|now| Some(now.updated) > newest_before)
            {
                if let Some(was) =
                    known.iter().find(|was| was.session_id == now.session_id && was.updated < now.updated)
                {
                    self.alert_to_change(was, now);
                }
            }
            // A summary that arrived while the list was on its way may be newer than the list.
            let is_newer = |updated| updated > newest_before && updated >= newest_listed;
            for summary in known.into_iter().take_while(|summary| is_newer(Some(summary.updated))) {
                self.place_summary(summary);
            }
        });
    }

    /// Only this host's own changes come over the socket.
    pub fn list_newest_sessions(self) {
        let list = self.call(ListSessions { limit: Some(NEWEST), ..ListSessions::default() });
        spawn_local(async move {
            for summary in list.await.map(|list| list.sessions).unwrap_or_default() {
                let is_known = |known: &SessionSummary| {
                    known.session_id == summary.session_id && known.updated >= summary.updated
                };
                if !self.sessions.read_untracked().iter().any(is_known) {
                    self.note_summary(summary);
                }
            }
        });
    }

    pub fn list_workspaces(self) {
        let list = self.call(ListWorkspaces {});
        spawn_local(async move { _ = list.await.map(|list| self.workspaces.set(list.workspaces)) });
    }

    pub fn note_summary(self, summary: SessionSummary) {
        if let Some(was) = self.place_summary(summary.clone()) {
            self.alert_to_change(&was, &summary);
        }
    }

    /// Returns the one that it replaces.
    fn place_summary(self, summary: SessionSummary) -> Option<SessionSummary> {
        let mut sessions = self.sessions.write();
        let was = sessions.iter().position(|known| known.session_id == summary.session_id);
        let was = was.map(|place| sessions.remove(place));
        if !summary.blank {
            let place = sessions.partition_point(|known| known.updated > summary.updated);
            sessions.insert(place, summary);
        }
        was
    }

    pub fn note_removal(self, id: &SessionId) {
        self.sessions.write().retain(|known| known.session_id != *id);
        self.list_workspaces();
        self.forget_draft(id);
        if route::current_session().as_ref() == Some(id) {
            let gone = Failure { code: Some(ErrorCode::UnknownSession), message: String::new() };
            self.screen.set(Screen::Failed(gone));
        }
    }
}
