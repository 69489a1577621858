//! The command line.

mod attach;
mod options;
mod run;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use shared::terminal::inert;
use tokio::signal::unix::{Signal, SignalKind, signal};

use self::{options::HostOptions, run::RunOptions, serve::ServeOptions};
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
    /// Run one prompt or command with no UI, until the session is idle
    Run(RunOptions),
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
            Action::Run(options) => runtime.block_on(run::run(options, cli.host, registry)),
        };
        // Everything is committed by now. A search still running on a worker thread is not waited for.
        runtime.shutdown_background();
        outcome
    };
    run().unwrap_or_else(|error: anyhow::Error| {
        eprintln!("goalpost: {}", inert(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

/// Ctrl+C and SIGTERM, which no longer end the process once this is made.
struct StopSignals([Signal; 2]);

impl StopSignals {
    fn listen() -> std::io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
