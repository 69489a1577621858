//! What outlives a session switch, and the frame around the open session.

use std::{path::PathBuf, time::Duration};

use leptos::{ev, prelude::*, task::spawn_local};
use shared::{
    ids::SessionId,
    rpc::{
        ErrorCode,
        session::{GetHostInfo, HostInfo, OpenedSession, SessionSummary, View},
    },
    units::UnixMillis,
};

use crate::{
    alerts::Alerts,
    browser,
    connection::Connection,
    dialog::{Dialog, dialog},
    markup::{div, keyed, live, nothing, when},
    reactive::{effect, memo},
    route,
    rpc::Failure,
    session::{self, Session},
    sidebar::sidebar,
    storage, text, token,
    widgets::{button, logo},
};

#[derive(Clone, Copy)]
pub struct App {
    pub token: StoredValue<String>,
    /// The host did not accept the token.
    pub refused: RwSignal<bool>,
    pub connection: StoredValue<Connection, LocalStorage>,
    pub lost: RwSignal<bool>,
    pub info: RwSignal<Option<HostInfo>>,
    pub sessions: RwSignal<Vec<SessionSummary>>,
    pub workspaces: RwSignal<Vec<PathBuf>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub screen: RwSignal<Screen>,
    /// The loaded session, which gets the connection's frames.
    pub session: StoredValue<Option<Session>>,
    /// A blank session came with all that it takes to show it, which waits here for its screen.
    pub opened: StoredValue<Option<OpenedSession>>,
    /// Whether the session list covers a narrow screen.
    pub drawer: RwSignal<bool>,
    /// Moves once a second.
    pub now: RwSignal<UnixMillis>,
    /// The first screen is what the person waits for, so what it can do without comes after it.
    pub is_painted: RwSignal<bool>,
    pub alerts: Alerts,
}

#[derive(Clone, PartialEq)]
pub enum Screen {
    Opening,
    Session(SessionId),
    Goals,
    Failed(Failure),
}

impl App {
    fn start(token: String) -> Self {
        let app = Self {
            token: StoredValue::new(token),
            refused: RwSignal::new(false),
            connection: StoredValue::new_local(Connection::default()),
            lost: RwSignal::new(false),
            info: RwSignal::new(None),
            sessions: RwSignal::new(Vec::new()),
            workspaces: RwSignal::default(),
            dialog: RwSignal::default(),
            screen: RwSignal::new(Screen::Opening),
            session: StoredValue::new(None),
            opened: StoredValue::new(None),
            drawer: RwSignal::new(false),
            now: RwSignal::new(browser::now()),
            is_painted: RwSignal::new(false),
            alerts: Alerts::default(),
        };
        app.watch_for_alerts();
        app.follow_address();
        app.follow_first_screen();
        storage::guard_unstored_images();
        window_event_listener(ev::popstate, move |_| app.follow_address());
        // Another tab or process may have connected a model, or made a session.
        window_event_listener(ev::focus, move |_| {
            app.ask_about_host();
            app.list_newest_sessions();
        });
        set_interval(move || app.now.set(browser::now()), Duration::from_secs(1));
        app
    }

    /// A host that does not answer holds this up only until the clock next moves.
    fn follow_first_screen(self) {
        let (began, mut is_done) = (self.now.get_untracked(), false);
        effect(move || {
            let is_due = || {
                let is_opening = matches!(*self.screen.read(), Screen::Opening | Screen::Session(_));
                !is_opening || self.info.read().is_some() || self.now.get() != began
            };
            if !is_done && is_due() {
                is_done = true;
                // A tab in the background is not painted, and must still hear of its sessions.
                set_timeout(move || self.stay_connected(), Duration::ZERO);
                browser::after_paint(move || self.is_painted.set(true));
            }
        });
    }

    pub fn open_session(self) -> Option<Session> {
        self.session.get_value().filter(|session| session.is_open())
    }

    pub fn has_view(self, view: View) -> bool {
        self.info.read().as_ref().is_some_and(|info| !info.without.contains(&view))
    }

    pub fn follow_address(self) {
        match route::current_session() {
            Some(id) => self.screen.set(Screen::Session(id)),
            None if route::current_path() == route::GOALS => self.screen.set(Screen::Goals),
            None => self.open_blank(),
        }
    }

    pub fn open(self, id: SessionId) {
        match route::current_session() {
            None if route::current_path() == route::GOALS => route::push_address(&route::path_of(&id)),
            Some(current) if current != id => route::push_address(&route::path_of(&id)),
            _ => route::replace_address(&route::path_of(&id)),
        }
        self.drawer.set(false);
        self.screen.set(Screen::Session(id));
    }

    /// Follows a link within the page.
    pub fn visit(self, address: &str) {
        route::push_address(address);
        self.drawer.set(false);
        self.follow_address();
    }

    pub fn open_blank(self) {
        self.open_blank_in(None);
    }

    pub fn open_blank_in(self, workspace: Option<PathBuf>) {
        let (blank, asked_at) = (self.call(session::opening(None, workspace)), route::current_path());
        spawn_local(async move {
            match blank.await {
                _ if route::current_path() != asked_at => {}
                Ok(blank) => {
                    let id = blank.session_id.clone();
                    let is_shown = *self.screen.read_untracked() == Screen::Session(id.clone());
                    self.opened.set_value((!is_shown).then_some(blank));
                    self.open(id);
                }
                Err(failure) => self.screen.set(Screen::Failed(failure)),
            }
        });
    }

    pub fn ask_about_host(self) {
        let info = self.call(GetHostInfo {});
        spawn_local(async move { _ = info.await.map(|info| self.learn(info)) });
    }

    /// A page that was built or composed for another host starts over.
    pub fn learn(self, info: HostInfo) {
        match self.info.get_untracked() {
            _ if browser::own_build().is_some_and(|own| !own.ends_with(&info.page)) => browser::reload(),
            Some(old) if old.without != info.without => browser::reload(),
            Some(old) if old == info => {}
            _ => self.info.set(Some(info)),
        }
    }
}

pub fn page() -> AnyView {
    let Some(token) = token::take() else { return token::screen(false) };
    let app = App::start(token);
    let refused = memo(move || app.refused.get());
    live(move || if refused.get() { token::screen(true) } else { frame(app) })
}

fn frame(app: App) -> AnyView {
    let screen = memo(move || app.screen.get());
    // What failed for want of the host is tried again when the host is back.
    effect(move || {
        if !app.lost.get() && matches!(app.screen.get_untracked(), Screen::Failed(Failure { code: None, .. }))
        {
            app.follow_address();
        }
    });
    let lost = || {
        view! { <p class="lost" role="status" data-connection="lost">{text::connection_lost()}</p> }
            .into_any()
    };
    let shown = move || match screen.get() {
        Screen::Opening => nothing(),
        // A keyed list of one: each session gets new elements, never the last one's patched.
        Screen::Session(id) => keyed(move || vec![id.to_string()], move |id| session::screen(app, id.into())),
        Screen::Goals => crate::goal::overview(app),
        Screen::Failed(failure) => failed(app, failure),
    };
    let parts = vec![
        when(move || !app.is_painted.get(), || div("sidebar", Vec::new())),
        when(move || app.is_painted.get(), move || sidebar(app)),
        dialog(app),
        div("stage", vec![when(move || app.lost.get(), lost), live(shown)]),
    ];
    view! { <div class="app" class:drawer-open=move || app.drawer.get()>{parts}</div> }.into_any()
}

fn failed(app: App, failure: Failure) -> AnyView {
    let (title, help, action, act): (_, _, _, fn(App)) = if failure.code == Some(ErrorCode::UnknownSession) {
        (text::unknown_session(), text::unknown_session_help(), text::new_session(), App::open_blank)
    } else {
        (text::cannot_open(), failure.message, text::try_again(), App::follow_address)
    };
    view! {
        <main class="plain-screen" data-open-failure="">
            {logo()}
            <h1>{title}</h1>
            <p>{help}</p>
            {button("button primary", action, move || act(app))}
        </main>
    }
    .into_any()
}
