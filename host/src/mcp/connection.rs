//! Talking to one server, over a supervised process's pipes or over HTTP.

use std::{error::Error, fs, sync::Arc, time::Duration};

use rmcp::{
    ClientHandler, Peer, RoleClient, ServiceExt,
    model::{ClientCapabilities, ClientConfig, Implementation, Tool},
    service::{ClientInitializeError, NotificationContext},
    transport::{
        DynamicTransportError, IntoTransport, StreamableHttpClientTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use tokio::{sync::Notify, time::timeout};

use super::definition::Target;
use crate::{
    Host, http,
    shell::{Launch, Process},
};

/// Long enough for `npx` to download a server.
const ANSWER_LIMIT: Duration = Duration::from_secs(60);
/// How long a process has to end, and so to leave its last words, once its connection has.
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const MAX_PAGES: usize = 50;

pub(super) struct Connection {
    tools_changed: Arc<Notify>,
}

impl ClientHandler for Connection {
    fn get_info(&self) -> ClientConfig {
        let client = Implementation::new("goalpost", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), client)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.notify_one();
    }
}

impl Connection {
    /// Runs for as long as the server works, and returns why it no longer does. `ready` gets each list of its
    /// tools. Dropping the future ends its process.
    pub async fn serve(host: &Host, target: &Target, ready: impl Fn(&Peer<RoleClient>, Vec<Tool>)) -> String {
        let served = async {
            Ok(match target {
                Target::Http { url, headers } => {
                    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                        .custom_headers(headers.iter().cloned().collect());
                    let client = http::client(url).build()?;
                    Self::converse(StreamableHttpClientTransport::with_client(client, config), ready).await
                }
                Target::Program { argv, env, folder } => {
                    if folder.starts_with(host.data.path()) {
                        fs::create_dir_all(folder)?;
                    }
                    anyhow::ensure!(folder.is_dir(), "there is no folder {}", folder.display());
                    let mut supervisor = Process::supervisor(host)?;
                    supervisor.current_dir(folder).envs(env);
                    let argv = argv.iter().map(Into::into).collect();
                    let launch = Launch { argv, converses: true, ..Launch::default() };
                    let (pipes, ended) = Process::start(supervisor, &launch).await?.into_conversation();
                    let mut ended = std::pin::pin!(ended);
                    tokio::select! {
                        ending = &mut ended => ending.describe(None),
                        reason = Self::converse(pipes, ready) => match timeout(EXIT_LIMIT, ended).await {
                            Ok(ending) => ending.describe(Some(&reason)),
                            Err(_) => reason,
                        },
                    }
                }
            })
        };
        served.await.unwrap_or_else(|error: anyhow::Error| error.to_string())
    }

    async fn converse<E: Error + Send + Sync + 'static, A>(
        transport: impl IntoTransport<RoleClient, E, A>,
        ready: impl Fn(&Peer<RoleClient>, Vec<Tool>),
    ) -> String {
        let silent = || format!("it did not answer within {} seconds", ANSWER_LIMIT.as_secs());
        let tools_changed = Arc::new(Notify::new());
        let client = Self { tools_changed: tools_changed.clone() };
        let service = match timeout(ANSWER_LIMIT, ServiceExt::serve(client, transport)).await {
            Ok(Ok(service)) => service,
            Ok(Err(error)) if error.is_authorization_required() => {
                return "it wants a login. Give it an Authorization header".into();
            }
            Ok(Err(ClientInitializeError::TransportError { error, .. })) => return root_cause(&error),
            Ok(Err(error)) => return error.to_string(),
            Err(_) => return silent(),
        };
        let peer = service.peer().clone();
        let listing = async {
            loop {
                match timeout(ANSWER_LIMIT, peer.list_all_tools_with_max_pages(MAX_PAGES)).await {
                    Ok(Ok(tools)) => ready(&peer, tools.items),
                    Ok(Err(error)) => return format!("it could not list its tools: {error}"),
                    Err(_) => return silent(),
                }
                tools_changed.notified().await;
            }
        };
        tokio::select! {
            reason = listing => reason,
            _ = service.waiting() => "it closed the connection".into(),
        }
    }
}

/// Such as "Connection refused", without the layers of types around it.
pub(super) fn root_cause(error: &DynamicTransportError) -> String {
    let outer: &dyn Error = match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => error,
        _ => error.error.as_ref(),
    };
    http::root_cause(outer)
}
