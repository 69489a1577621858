//! The command line.

mod options;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use self::{options::HostOptions, serve::ServeOptions};
use crate::{DuplicateName, Registry};

/// A local coding agent that works until its goal is provably met.
#[derive(Parser)]
#[command(name = "goalpost", version)]
struct Cli {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    serve: ServeOptions,
    #[command(flatten)]
    host: HostOptions,
}

#[derive(Subcommand)]
enum Action {
    /// Start the host and open the page (the default)
    Serve(ServeOptions),
}

pub fn main(registry: Result<Registry, DuplicateName>) -> ExitCode {
    if let Some(code) = crate::shell::supervisor::main() {
        return code;
    }
    crate::shell::close_own_memory();
    let cli = Cli::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    let run = || {
        let (registry, runtime) = (registry?, tokio::runtime::Runtime::new()?);
        let outcome = match cli.action.unwrap_or(Action::Serve(cli.serve)) {
            Action::Serve(options) => runtime.block_on(serve::serve(options, cli.host, registry)),
        };
        // Everything is committed by now. A search still running on a worker thread is not waited for.
        runtime.shutdown_background();
        outcome
    };
    run().unwrap_or_else(|error: anyhow::Error| {
        eprintln!("goalpost: {error:#}");
        ExitCode::FAILURE
    })
}

/// Resolves on Ctrl+C or SIGTERM. It listens from the moment it is made.
fn stop_requested() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
