//! The requests that an editor makes.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use agent_client_protocol::{
    Error,
    schema::ProtocolVersion,
    v1::{Responder, schema as acp},
};
use shared::{
    ids::SessionId,
    rpc::{
        ErrorCode, RpcError,
        session::{
            Configure, CreateSession, GetHostInfo, GetSession, ListSessions, SessionSummary, SessionView,
        },
    },
    settings::Permissions,
};
use time::{Duration, OffsetDateTime, format_description::well_known::Rfc3339};
use tokio::sync::mpsc;

use super::{
    Editor, content, mcp, refusal,
    thread::{Order, Thread},
    wire::Backlog,
};
use crate::{
    cli::{attach::apply_flags, options::HostOptions},
    client::Connection,
};

pub(super) struct Server {
    connection: Connection,
    host: HostOptions,
    backlog: Backlog,
    threads: Mutex<HashMap<SessionId, mpsc::UnboundedSender<Order>>>,
}

struct Opened {
    view: SessionView,
    /// What the person is told once the editor shows the session.
    notices: Vec<String>,
    servers: Vec<acp::McpServer>,
}

pub(super) fn initialize() -> acp::InitializeResponse {
    let capabilities = acp::AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(acp::PromptCapabilities::new().image(true).embedded_context(true))
        .mcp_capabilities(acp::McpCapabilities::new().http(true))
        .session_capabilities(acp::SessionCapabilities::new().list(acp::SessionListCapabilities::new()));
    acp::InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(capabilities)
        .agent_info(acp::Implementation::new("goalpost", env!("CARGO_PKG_VERSION")).title("Goalpost"))
}

impl Server {
    pub fn new(connection: Connection, host: HostOptions, backlog: Backlog) -> Self {
        Self { connection, host, backlog, threads: Mutex::default() }
    }

    pub async fn create(
        &self,
        request: acp::NewSessionRequest,
        responder: Responder<acp::NewSessionResponse>,
        editor: Editor,
    ) -> Result<(), Error> {
        let created = async {
            let create = CreateSession { workspace: Some(request.cwd), ..CreateSession::default() };
            let id = self.connection.call(create).await?.session_id;
            self.prepare(&id, request.mcp_servers).await.map(|prepared| (id, prepared))
        };
        match created.await {
            Ok((id, (opened, modes))) => {
                let response = acp::NewSessionResponse::new(id.to_string()).modes(modes);
                self.follow(id, opened, editor, |shown| {
                    responder.respond_with_result(shown.map(|()| response))
                });
                Ok(())
            }
            Err(error) => responder.respond_with_error(refusal(error)),
        }
    }

    pub async fn load(
        &self,
        request: acp::LoadSessionRequest,
        responder: Responder<acp::LoadSessionResponse>,
        editor: Editor,
    ) -> Result<(), Error> {
        let id = session_id(&request.session_id);
        match self.prepare(&id, request.mcp_servers).await {
            Ok((opened, modes)) => {
                let response = acp::LoadSessionResponse::new().modes(modes);
                self.follow(id, opened, editor, |shown| {
                    responder.respond_with_result(shown.map(|()| response))
                });
                Ok(())
            }
            Err(error) => responder.respond_with_error(refusal(error)),
        }
    }

    pub async fn list(
        &self,
        request: acp::ListSessionsRequest,
    ) -> Result<acp::ListSessionsResponse, RpcError> {
        let folder = request.cwd.map(|folder| folder.canonicalize().unwrap_or(folder));
        let wanted = |session: &SessionSummary| {
            !session.archived && folder.as_ref().is_none_or(|folder| *folder == session.workspace)
        };
        let sessions =
            self.connection.call(ListSessions::default()).await?.sessions.into_iter().filter(wanted);
        let described = sessions.map(|session| {
            let updated =
                OffsetDateTime::UNIX_EPOCH + Duration::milliseconds(session.updated.0.cast_signed());
            acp::SessionInfo::new(session.session_id.to_string(), session.workspace)
                .title(session.title)
                .updated_at(updated.format(&Rfc3339).ok())
        });
        Ok(acp::ListSessionsResponse::new(described.collect()))
    }

    pub async fn set_mode(
        &self,
        request: acp::SetSessionModeRequest,
    ) -> Result<acp::SetSessionModeResponse, RpcError> {
        let level =
            request.mode_id.0.parse::<Permissions>().map_err(|error| ErrorCode::BadRequest.with(error))?;
        let session_id = session_id(&request.session_id);
        self.connection.call(Configure { session_id, model: None, permissions: Some(level) }).await?;
        Ok(acp::SetSessionModeResponse::new())
    }

    pub fn prompt(
        &self,
        request: acp::PromptRequest,
        responder: Responder<acp::PromptResponse>,
    ) -> Result<(), Error> {
        let id = session_id(&request.session_id);
        let thread = self.threads().get(&id).filter(|thread| !thread.is_closed()).cloned();
        let unknown = || ErrorCode::UnknownSession.with(format!("Session {id} is not open. Load it first."));
        match thread.ok_or_else(unknown).and_then(|thread| Ok((thread, content::blocks(request.prompt)?))) {
            Ok((thread, content)) => {
                let _ = thread.send(Order::Prompt(content, Box::new(responder)));
                Ok(())
            }
            Err(error) => responder.respond_with_error(refusal(error)),
        }
    }

    pub fn cancel(&self, notification: &acp::CancelNotification) {
        if let Some(thread) = self.threads().get(&session_id(&notification.session_id)) {
            let _ = thread.send(Order::Cancel);
        }
    }

    async fn prepare(
        &self,
        id: &SessionId,
        servers: Vec<acp::McpServer>,
    ) -> Result<(Opened, acp::SessionModeState), RpcError> {
        apply_flags(&self.connection, &self.host, id.clone()).await?;
        let view = self.connection.call(GetSession { session_id: id.clone() }).await?;
        let notices = match &view.read_only {
            Some(notice) => vec![notice.clone()],
            None => mcp::add(&self.connection, id, servers.clone()).await,
        };
        let default = self.connection.call(GetHostInfo {}).await?.permissions;
        let modes = Permissions::ALL
            .map(|level| acp::SessionMode::new(level.name(), level.name()).description(level.meaning()));
        let current = view.state.settings.permissions.unwrap_or(default);
        Ok((Opened { view, notices, servers }, acp::SessionModeState::new(current.name(), modes.into())))
    }

    /// A thread that the session already had ends, as its sender is dropped.
    fn follow(
        &self,
        id: SessionId,
        Opened { view, notices, servers }: Opened,
        editor: Editor,
        respond: impl FnOnce(Result<(), Error>) -> Result<(), Error> + Send + 'static,
    ) {
        let (thread, orders) = mpsc::unbounded_channel();
        self.threads().insert(id.clone(), thread);
        tokio::spawn(
            Thread::new(self.connection.clone(), editor, self.backlog.clone(), id, &view, servers)
                .run(view, notices, respond, orders),
        );
    }

    fn threads(&self) -> MutexGuard<'_, HashMap<SessionId, mpsc::UnboundedSender<Order>>> {
        self.threads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn session_id(id: &acp::SessionId) -> SessionId {
    (*id.0).into()
}
