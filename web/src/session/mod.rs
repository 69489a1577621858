//! The open session: its state and rows, loaded once and then kept current by events.

mod elsewhere;
mod live;
mod screen;
mod window;

use std::path::PathBuf;

use leptos::{prelude::*, task::spawn_local};
use shared::{
    command::CommandInfo,
    event::Event,
    ids::{Seq, SessionId},
    live::{ClientFrame, Delta},
    rpc::{
        Method,
        session::{GetSession, OpenSession, OpenedSession},
    },
    settings::Permissions,
    state::SessionState,
    transcript::Transcript,
    units::Tokens,
};

use self::window::Window;
pub use self::{
    elsewhere::notice as elsewhere_notice,
    live::{Live, open_request},
    screen::screen,
};
use crate::{
    app::{App, Screen},
    composer::{Draft, Problem, Recall},
    panel::Panel,
};

/// About a screenful. Older ones load as the view nears its top.
const FIRST_EVENTS: u32 = 60;

pub fn opening(session_id: Option<SessionId>, workspace: Option<PathBuf>) -> OpenSession {
    OpenSession { session_id, workspace, limit: Some(FIRST_EVENTS) }
}

#[derive(Clone, Copy)]
pub struct Session {
    pub app: App,
    id: StoredValue<SessionId>,
    /// `None` until the session has loaded.
    pub workspace: RwSignal<Option<PathBuf>>,
    pub state: RwSignal<SessionState>,
    pub transcript: RwSignal<Transcript>,
    pub live: Live,
    pub commands: RwSignal<Vec<CommandInfo>>,
    pub draft: Draft,
    pub recall: Recall,
    /// The context size of its model, if that is known.
    pub context_limit: RwSignal<Option<Tokens>>,
    /// Says which other process has the session, while one does.
    pub read_only: RwSignal<Option<String>>,
    pub window: Window,
    /// The socket brings every event after this one.
    cursor: StoredValue<Seq>,
    /// Whether the transcript keeps to its end as it grows.
    pub following: RwSignal<bool>,
    pub panel: RwSignal<Option<Panel>>,
}

impl Session {
    fn open(app: App, id: SessionId) -> Self {
        let session = Self {
            app,
            id: StoredValue::new(id.clone()),
            workspace: RwSignal::default(),
            state: RwSignal::default(),
            transcript: RwSignal::default(),
            live: Live::default(),
            commands: RwSignal::default(),
            draft: Draft::new(&id),
            recall: Recall::default(),
            context_limit: RwSignal::default(),
            read_only: RwSignal::default(),
            window: Window::default(),
            cursor: StoredValue::default(),
            following: RwSignal::new(true),
            panel: RwSignal::default(),
        };
        on_cleanup(move || app.send_frame(&ClientFrame::Unsubscribe { unsubscribe: id }));
        untrack(|| session.load());
        session
    }

    pub fn id(self) -> SessionId {
        self.id.get_value()
    }

    /// False once the page has moved on. Check it after every `await`: the signals are gone by then.
    pub fn is_open(self) -> bool {
        !self.state.is_disposed()
    }

    pub fn is_loaded(self) -> bool {
        self.workspace.with(Option::is_some)
    }

    /// Its own, or else the host's.
    pub fn permissions(self) -> Permissions {
        let default = || Some(self.app.info.read().as_ref()?.permissions);
        self.state.read().settings.permissions.or_else(default).unwrap_or_default()
    }

    fn load(self) {
        let (app, id) = (self.app, self.id());
        if let Some(opened) = app.opened.write_value().take().filter(|opened| opened.session_id == id) {
            return self.show(opened);
        }
        let opened = app.call(opening(Some(id), None));
        spawn_local(async move {
            match opened.await {
                _ if !self.is_open() => {}
                Ok(opened) => self.show(opened),
                Err(failure) => app.screen.set(Screen::Failed(failure)),
            }
        });
    }

    fn show(self, OpenedSession { view, history, commands, host, .. }: OpenedSession) {
        // Either may be the older one. Both folds ignore what they have already seen.
        let newest = history.events.last().map(|event| event.seq).unwrap_or_default();
        self.cursor.set_value(newest.min(view.state.seq));
        self.transcript.set(Transcript::new(&host.without));
        self.state.set(view.state);
        self.add_page(&history, true);
        self.context_limit.set(view.context_tokens);
        self.read_only.set(view.read_only);
        self.commands.set(commands);
        self.workspace.set(Some(view.workspace));
        self.app.learn(host);
        self.app.session.set_value(Some(self));
        self.subscribe();
    }

    /// Asks again for what no event tells. A lost host is shown elsewhere, so a failure changes nothing.
    pub fn refresh_view(self) {
        let view = self.app.call(GetSession { session_id: self.id() });
        spawn_local(async move {
            if let Ok(view) = view.await {
                self.context_limit.try_set(view.context_tokens);
                self.read_only.try_set(view.read_only);
            }
        });
    }

    pub fn subscribe(self) {
        self.app.send_frame(&ClientFrame::Subscribe { subscribe: self.id(), after: self.cursor.get_value() });
    }

    pub fn receive(self, events: &[Event]) {
        let mut state = self.state.write();
        for event in events {
            self.live.before(event, &state);
            state.apply(event);
            self.cursor.set_value(event.seq);
        }
        self.live.keep_only_streaming(&state);
        drop(state);
        self.add_live(events);
    }

    pub fn receive_delta(self, delta: Delta) {
        if self.state.read_untracked().is_streaming(delta.anchor) {
            self.live.add(delta);
        }
    }

    /// Calls the host. A failure goes to the error strip, and `then` gets `None`.
    pub fn request<M: Method>(self, body: M, then: impl FnOnce(Option<M::Value>) + 'static) {
        let answer = self.app.call(body);
        spawn_local(async move {
            let answer = answer.await;
            if self.is_open() {
                then(answer.map_err(|failure| self.report(failure.message)).ok());
            }
        });
    }

    /// For a call whose effect arrives as events.
    pub fn act<M: Method>(self, body: M) {
        self.draft.show(None);
        self.request(body, drop);
    }

    /// For a control that goes away with the effect, so the keyboard returns to the composer.
    pub fn act_and_leave<M: Method>(self, body: M) {
        self.act(body);
        crate::composer::focus();
    }

    pub fn report(self, message: String) {
        self.draft.show(Some(Problem { message, unsent: None }));
    }
}
