//! The session on screen: its state, the part of its transcript that is loaded, and its live text.

use std::{collections::HashMap, mem, path::PathBuf};

use shared::{
    command::CommandInfo,
    compose::typed,
    event::{Event, EventBody},
    ids::{Seq, SessionId},
    live::{Channel, Delta, HostFrame},
    rpc::{
        RpcError,
        session::{History, OpenSession, OpenedSession},
    },
    state::SessionState,
    transcript::Transcript,
    units::{Tokens, UnixMillis},
};

use super::view::{LiveAnswer, Scroll};
use crate::{
    client::{Connection, Subscription},
    session::now,
};

const OUTPUT_TAIL_BYTES: usize = 4096;

pub(super) struct Session {
    pub id: SessionId,
    pub workspace: PathBuf,
    pub state: SessionState,
    /// Says where it is open, while another process owns it.
    pub read_only: Option<String>,
    pub context_tokens: Option<Tokens>,
    pub commands: Vec<CommandInfo>,
    pub frames: Subscription,
    pub transcript: Transcript,
    /// The oldest loaded event, if there are older ones.
    pub older: Option<Seq>,
    pub loading_older: bool,
    /// What people sent in the page that was loaded first, oldest first.
    pub typed: Vec<String>,
    pub answer: LiveAnswer,
    /// The end of each running tool's output.
    pub outputs: HashMap<Seq, String>,
    pub turn_started: UnixMillis,
    pub scroll: Scroll,
}

impl Session {
    pub async fn open(connection: Connection, id: SessionId) -> Result<Self, RpcError> {
        let opened =
            connection.call(OpenSession { session_id: Some(id.clone()), workspace: None, limit: None });
        let OpenedSession { view, history: page, commands, .. } = opened.await?;
        // Either may be the older one. Both folds ignore what they have already seen.
        let seen = page.events.last().map(|event| event.seq).unwrap_or_default().min(view.state.seq);
        let started = page.events.iter().rfind(|event| matches!(event.body, EventBody::TurnStart { .. }));
        let mut session = Self {
            commands,
            frames: connection.subscribe(id.clone(), seen),
            id,
            workspace: view.workspace,
            state: view.state,
            read_only: view.read_only,
            context_tokens: view.context_tokens,
            transcript: Transcript::new(&[]),
            older: None,
            loading_older: false,
            typed: page.events.iter().filter_map(typed).collect(),
            answer: LiveAnswer::default(),
            outputs: HashMap::new(),
            turn_started: started.map_or_else(now, |event| event.time),
            scroll: Scroll::default(),
        };
        session.take_page(&page);
        Ok(session)
    }

    pub fn take_page(&mut self, page: &History) {
        self.older = page.events.first().map(|event| event.seq).filter(|_| page.has_more);
        for event in &page.events {
            self.transcript.apply(event);
        }
        self.scroll.list(&self.transcript);
    }

    pub fn take(&mut self, frame: HostFrame) {
        match frame {
            HostFrame::Events { events, .. } => self.take_events(&events),
            HostFrame::Delta(delta) => self.take_delta(delta),
            // A page that was asked for while the host was away has not come.
            HostFrame::Ready => self.loading_older = false,
            _ => {}
        }
    }

    fn take_events(&mut self, events: &[Event]) {
        let mut changed = false;
        for event in events {
            self.state.apply(event);
            changed |= self.transcript.apply(event);
            match event.body {
                EventBody::TurnStart { .. } => self.turn_started = event.time,
                EventBody::AssistantMessage(_) => {
                    self.scroll.answer_landed(event.seq, mem::take(&mut self.answer).paragraphs())
                }
                _ => {}
            }
        }
        if !self.state.is_streaming(self.answer.anchor) {
            self.answer = LiveAnswer::default();
        }
        self.outputs.retain(|call, _| self.state.is_streaming(*call));
        if changed {
            self.scroll.list(&self.transcript);
        }
    }

    fn take_delta(&mut self, delta: Delta) {
        if !self.state.is_streaming(delta.anchor) {
            return;
        }
        match delta.channel {
            Channel::Output => {
                delta.extend_tail(self.outputs.entry(delta.anchor).or_default(), OUTPUT_TAIL_BYTES)
            }
            Channel::Reasoning | Channel::Text => self.answer.take(&delta),
        }
    }
}
