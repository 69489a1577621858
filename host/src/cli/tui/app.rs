//! The client's state, and its calls to the host. No call is ever waited for: its outcome comes back as a closure.

use std::rc::Rc;

use futures::{FutureExt, future::LocalBoxFuture, stream::FuturesUnordered};
use shared::{
    ids::SessionId,
    live::HostFrame,
    rpc::{
        ErrorCode, Method, RpcError,
        session::{GetHistory, GetHostInfo, GetSession, HostInfo},
    },
};

use super::{
    child::Child, choices::Chosen, composer::Composer, picker::Picker, sending::Outbox, session::Session,
};
use crate::{
    cli::{attach::apply_flags, options::HostOptions},
    client::Connection,
};

type Then = Box<dyn FnOnce(&mut App)>;

pub(super) struct App {
    pub connection: Connection,
    pub host: HostInfo,
    flags: Rc<HostOptions>,
    pub session: Session,
    pub child: Option<Child>,
    /// The other sessions that have been on screen.
    pub earlier: Vec<SessionId>,
    pub composer: Composer,
    pub outbox: Outbox,
    pub chosen: Option<Chosen>,
    pub picker: Option<Picker>,
    pub error: Option<RpcError>,
    /// Why the session's events have stopped coming.
    pub lost: Option<RpcError>,
    /// Whether long outputs and reasoning are shown whole.
    pub expanded: bool,
    pub shows_keys: bool,
    pub repaint: bool,
    pub quitting: bool,
    pub calls: FuturesUnordered<LocalBoxFuture<'static, Then>>,
}

impl App {
    pub async fn start(
        connection: Connection,
        flags: HostOptions,
        session: SessionId,
    ) -> Result<Self, RpcError> {
        let mut session = Session::open(connection.clone(), session).await?;
        let mut composer = Composer::new();
        session.typed.drain(..).for_each(|text| composer.remember(text));
        Ok(Self {
            host: connection.call(GetHostInfo {}).await?,
            connection,
            flags: Rc::new(flags),
            session,
            child: None,
            earlier: Vec::new(),
            composer,
            outbox: Outbox::default(),
            chosen: None,
            picker: None,
            error: None,
            lost: None,
            expanded: false,
            shows_keys: false,
            repaint: false,
            quitting: false,
            calls: FuturesUnordered::new(),
        })
    }

    pub fn spawn<T: 'static>(
        &mut self,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(&mut Self, T) + 'static,
    ) {
        self.calls.push(work.map(|value| Box::new(|app: &mut Self| then(app, value)) as Then).boxed_local());
    }

    /// `then` is skipped if another session is on screen by then.
    pub fn try_call<M: Method>(
        &mut self,
        body: M,
        then: impl FnOnce(&mut Self, Result<M::Value, RpcError>) + 'static,
    ) {
        let (connection, session) = (self.connection.clone(), self.session.id.clone());
        self.spawn(async move { connection.call(body).await }, move |app, outcome| {
            if app.session.id == session {
                then(app, outcome);
            }
        });
    }

    /// A refusal is shown.
    pub fn call<M: Method>(&mut self, body: M, then: impl FnOnce(&mut Self, M::Value) + 'static) {
        self.try_call(body, |app, outcome| match outcome {
            Ok(value) => then(app, value),
            Err(error) => app.error = Some(error),
        });
    }

    /// For what nobody asked for, and whose failure is not worth a word.
    pub fn look_up<M: Method>(&mut self, body: M, then: impl FnOnce(&mut Self, M::Value) + 'static) {
        self.try_call(body, |app, outcome| outcome.into_iter().next().map_or((), |value| then(app, value)));
    }

    pub fn take(&mut self, frame: HostFrame) {
        match &frame {
            HostFrame::Events { events, .. } => self.outbox.take_events(events),
            HostFrame::Refused(error) if matches!(error.code, ErrorCode::Storage | ErrorCode::Internal) => {
                self.error = Some(error.clone());
            }
            HostFrame::Refused(error) => self.lost = Some(error.clone()),
            HostFrame::Ready if self.lost.take().is_some() => {
                self.error.take_if(|error| error.code == ErrorCode::Unreachable);
                self.look_up(GetHostInfo {}, |app, host| app.host = host);
            }
            _ => {}
        }
        self.session.take(frame);
    }

    /// The draft comes along.
    pub fn open(&mut self, id: SessionId) {
        let (connection, flags) = (self.connection.clone(), self.flags.clone());
        let opening = async move {
            apply_flags(&connection, &flags, id.clone()).await?;
            Session::open(connection, id).await
        };
        self.spawn(opening, |app, opened| match opened {
            Ok(mut session) => {
                session.typed.drain(..).for_each(|text| app.composer.remember(text));
                app.earlier.push(app.session.id.clone());
                app.earlier.retain(|id| *id != session.id);
                (app.session, app.chosen, app.error, app.lost) = (session, None, None, None);
                app.child = None;
            }
            Err(error) => app.error = Some(error),
        });
    }

    pub fn refresh_view(&mut self) {
        self.look_up(GetSession { session_id: self.session.id.clone() }, |app, view| {
            app.error.take_if(|error| {
                view.read_only.is_none() && app.session.read_only.as_ref() == Some(&error.message)
            });
            (app.session.read_only, app.session.context_tokens) = (view.read_only, view.context_tokens);
        });
    }

    pub fn load_older_if_near(&mut self) {
        let session = self.shown_mut();
        if session.older.is_some()
            && session.scroll.is_near_top()
            && !std::mem::replace(&mut session.loading_older, true)
        {
            let older = GetHistory { session_id: session.id.clone(), before: session.older, limit: None };
            let id = session.id.clone();
            self.call(older, move |app, page| {
                let child = app.child.as_mut().map(|child| &mut child.session);
                if let Some(session) = child.into_iter().chain([&mut app.session]).find(|it| it.id == id) {
                    session.take_page(&page);
                    session.loading_older = false;
                }
            });
        }
    }
}
