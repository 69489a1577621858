//! `goalpost serve`.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Context;
use axum::serve::ListenerExt;
use clap::Args;
use serde::{Deserialize, de::value::StrDeserializer};
use shared::rpc::session::{OpenBlankSession, View};
use tokio::net::TcpListener;

use super::{
    StopSignals,
    attach::running_host,
    browser,
    options::{HostOptions, token},
};
use crate::{
    Host, Registry,
    client::Connection,
    data_dir::DataDir,
    server::{self, Access, Token},
};

const LISTEN: &str = "127.0.0.1:4625";

#[derive(Args, Default, PartialEq)]
pub(super) struct ServeOptions {
    /// The address to listen on; port 0 picks a free one [default: 127.0.0.1:4625]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    /// A host name to answer to, besides localhost and IP addresses
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Compose the page without a view: goal-view
    #[arg(long, value_name = "VIEW", value_parser = parse_view)]
    pub without: Vec<View>,
}

/// An open port, whose connections wait until it is served.
pub(super) struct Listening {
    listener: TcpListener,
    address: SocketAddr,
    access: Access,
    signals: StopSignals,
}

fn parse_view(name: &str) -> Result<View, serde::de::value::Error> {
    View::deserialize(StrDeserializer::new(name))
}

pub(super) async fn serve(
    options: ServeOptions,
    host: HostOptions,
    registry: Registry,
) -> anyhow::Result<ExitCode> {
    let data = host.data_dir()?;
    let token = token(&data)?;
    let Some(mut serving) = data.lock_serving()? else {
        return join_running_host(&options, &host, &data, token).await;
    };
    let host = host.start(registry, options.without.clone()).await?;
    let listening = Listening::bind(&options, LISTEN, token).await?;
    serving
        .announce(listening.address)
        .with_context(|| format!("cannot write in {}", data.path().display()))?;
    println!("Goalpost is at {}", listening.page("/"));
    listening.open(&options, &host, "/".into());
    listening.serve(host).await
}

impl Listening {
    pub async fn bind(options: &ServeOptions, default: &str, token: Token) -> anyhow::Result<Self> {
        let wanted = options.listen.as_deref().unwrap_or(default);
        let listener = TcpListener::bind(wanted).await;
        let listener = listener.with_context(|| format!("cannot listen on {wanted} (--listen sets it)"))?;
        let access = Access { token, allowed_hosts: options.allow_host.clone() };
        Ok(Self {
            address: reachable(listener.local_addr()?),
            listener,
            access,
            signals: StopSignals::listen()?,
        })
    }

    pub fn page(&self, path: &str) -> String {
        page(self.address, path, &self.access.token)
    }

    /// In the browser, unless the options say not to.
    pub fn open(&self, options: &ServeOptions, host: &Arc<Host>, path: String) {
        if !options.no_open {
            let (host, address) = (host.clone(), self.address);
            tokio::spawn(async move { browser::open(&host.data, address, &path, &host.models).await });
        }
    }

    /// Until Ctrl+C or SIGTERM.
    pub async fn serve(mut self, host: Arc<Host>) -> anyhow::Result<ExitCode> {
        let listener = self.listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        tokio::select! {
            failed = axum::serve(listener, server::router(host.clone(), self.access)) => failed?,
            () = self.signals.next() => {}
        }
        host.shut_down().await;
        Ok(ExitCode::SUCCESS)
    }
}

fn page(address: SocketAddr, path: &str, token: &Token) -> String {
    format!("http://{address}{path}#token={token}")
}

/// Hands this workspace to the `serve` that already runs on the data folder.
async fn join_running_host(
    options: &ServeOptions,
    host: &HostOptions,
    data: &DataDir,
    token: Token,
) -> anyhow::Result<ExitCode> {
    let running = running_host(data).await?;
    let (address, workspace) = (running.address, host.workspace()?);
    let opened =
        Connection::Attached(running).call(OpenBlankSession { workspace: Some(workspace.clone()) }).await;
    let session =
        opened.with_context(|| format!("the Goalpost at {address} did not take this workspace"))?.session_id;
    println!("Goalpost is already at {} and keeps its own settings.", page(address, "/", &token));
    let path = format!("/s/{session}");
    println!("{} is at {}", workspace.display(), page(address, &path, &token));
    if !options.no_open {
        let (file, config) = host.config()?;
        browser::open(data, address, &path, &config.models(&file)?).await;
    }
    Ok(ExitCode::SUCCESS)
}

/// "Every interface" is no address to connect to.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}
