//! Looking into a session that a tool call started, such as a sub-task. Only the transcript changes: the draft,
//! the approvals and Stop stay with the parent, which goes on being followed.

use std::future::pending;

use shared::live::HostFrame;

use super::{app::App, session::Session};
use crate::client::wording;

pub(super) struct Child {
    /// The call that started it, in a line.
    pub call: String,
    pub session: Session,
}

impl App {
    /// The session whose transcript is on screen.
    pub fn shown(&self) -> &Session {
        self.child.as_ref().map_or(&self.session, |child| &child.session)
    }

    pub fn shown_mut(&mut self) -> &mut Session {
        self.child.as_mut().map_or(&mut self.session, |child| &mut child.session)
    }

    /// That of the last card in or above the view. From a child, the one before it, and so round.
    pub fn open_child(&mut self) {
        let cards: Vec<_> = self.session.scroll.children().collect();
        let passed = match &self.child {
            Some(open) => cards.iter().take_while(|card| *card.session != open.session.id).count(),
            None => cards.iter().take_while(|card| !card.is_below_view).count().max(1),
        };
        let Some(card) = passed.checked_sub(1).map_or(cards.last(), |index| cards.get(index)) else { return };
        let (call, parent) = (wording::call(card.call), self.session.id.clone());
        let opening = Session::open(self.connection.clone(), card.session.clone());
        self.spawn(opening, move |app, opened| match opened {
            Ok(session) if app.session.id == parent => app.child = Some(Child { call, session }),
            Ok(_) => {}
            Err(error) => app.error = Some(error),
        });
    }
}

/// Cancel-safe.
pub(super) async fn next_frame(child: &mut Option<Child>) -> HostFrame {
    match child {
        Some(child) => child.session.frames.next().await,
        None => pending().await,
    }
}
