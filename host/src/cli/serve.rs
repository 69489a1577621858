//! `goalpost serve`.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    process::ExitCode,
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
    options::{HostOptions, token},
};
use crate::{
    Registry,
    client::Connection,
    data_dir::DataDir,
    server::{self, Access, Token},
};

#[derive(Args)]
pub(super) struct ServeOptions {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4625")]
    listen: String,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    /// A host name to answer to, besides localhost and IP addresses
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Compose the page without a view: goal-view
    #[arg(long, value_name = "VIEW", value_parser = parse_view)]
    without: Vec<View>,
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
    let mut signals = StopSignals::listen()?;
    let host = host.start(registry, options.without.clone()).await?;
    let listener = TcpListener::bind(&options.listen).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {} (--listen sets it)", options.listen))?;
    let address = reachable(listener.local_addr()?);
    serving.announce(address)?;
    let page = format!("http://{address}/#token={token}");
    let router = server::router(host.clone(), Access { token, allowed_hosts: options.allow_host.clone() });
    println!("Goalpost is at {page}");
    options.open(page);
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::select! {
        failed = axum::serve(listener, router) => failed?,
        () = signals.next() => {}
    }
    host.shut_down().await;
    Ok(ExitCode::SUCCESS)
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
    let page = format!("http://{address}/s/{session}#token={token}");
    println!("Goalpost is already at http://{address}/#token={token} and keeps its own settings.");
    println!("{} is at {page}", workspace.display());
    options.open(page);
    Ok(ExitCode::SUCCESS)
}

impl ServeOptions {
    /// With no browser to open, the printed address is enough.
    fn open(&self, page: String) {
        if !self.no_open {
            let _ = open::that_detached(page);
        }
    }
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
