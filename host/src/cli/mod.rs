//! The command line.

mod acp;
mod attach;
mod backup;
mod browser;
mod demo;
mod doctor;
mod options;
mod run;
mod serve;
mod tui;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use shared::terminal::inert;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt::MakeWriter,
    prelude::*,
};

use self::{options::HostOptions, run::RunOptions, serve::ServeOptions};
use crate::{DuplicateName, Registry};

/// A local coding agent that works until its goal is provably met.
#[derive(Parser)]
#[command(name = "goalpost", version, args_override_self = true)]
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
    /// Work in the terminal
    Tui(tui::TuiOptions),
    /// Serve an editor over the Agent Client Protocol, on stdin and stdout
    Acp(attach::AttachOption),
    /// Play a goal on a scratch project, with a scripted model and no key
    Demo(ServeOptions),
    /// Check the configuration, the database, git, the sandbox and the provider
    Doctor,
    /// Copy every session into a new file, even while a host runs
    Backup { file: PathBuf },
    /// Print the JSON Schema of the RPC
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Sees the lines of the terminal's draft while each frame is drawn, which lets a test cause a defect there.
pub type DraftProbe = fn(&[String]);

pub fn main(registry: Result<Registry, DuplicateName>) -> ExitCode {
    main_with_probe(registry, |_| {})
}

pub fn main_with_probe(registry: Result<Registry, DuplicateName>, probe: DraftProbe) -> ExitCode {
    if let Some(code) = crate::shell::supervisor::main() {
        return code;
    }
    crate::secrets::close_own_memory();
    let matches = Cli::command().get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.host.subcommand = matches.subcommand_name().unwrap_or("serve").into();
    if cli.action.is_some() && cli.serve != ServeOptions::default() {
        let misplaced =
            "--listen, --no-open, --allow-host and --without go after the subcommand, serve or demo";
        Cli::command().error(ErrorKind::ArgumentConflict, misplaced).exit();
    }
    // The terminal client draws where stderr goes, so it logs to a file.
    if !matches!(cli.action, Some(Action::Tui(_))) {
        log_to(std::io::stderr);
    }
    let run = || {
        let (registry, runtime) = (registry?, tokio::runtime::Runtime::new()?);
        let outcome = match cli.action.unwrap_or(Action::Serve(cli.serve)) {
            Action::Serve(options) => runtime.block_on(serve::serve(options, cli.host, registry)),
            Action::Demo(options) => runtime.block_on(demo::demo(options, cli.host, registry)),
            Action::Doctor => runtime.block_on(doctor::doctor(cli.host, registry)),
            Action::Backup { file } => runtime.block_on(backup::backup(file, cli.host)),
            Action::Schema => {
                writeln!(std::io::stdout(), "{:#}", registry.schema())?;
                Ok(ExitCode::SUCCESS)
            }
            Action::Completions { shell } => {
                clap_complete::generate(shell, &mut Cli::command(), "goalpost", &mut std::io::stdout());
                Ok(ExitCode::SUCCESS)
            }
            Action::Run(options) => runtime.block_on(run::run(options, cli.host, registry)),
            Action::Tui(options) => runtime.block_on(tui::run(options, cli.host, registry, probe)),
            Action::Acp(options) => runtime.block_on(acp::serve(options, cli.host, registry)),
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

fn log_to(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    // The MCP library logs servers' addresses, which may hold keys.
    let wanted = Targets::new().with_default(LevelFilter::INFO).with_target("rmcp", LevelFilter::OFF);
    // It would report a log that cannot be written on stderr, and panic if that is on the same full disk.
    let log = tracing_subscriber::fmt().with_writer(writer).with_target(false).log_internal_errors(false);
    log.finish().with(wanted).init();
}

/// Ctrl+C and SIGTERM, which no longer end the process once this is made.
struct StopSignals(Vec<Signal>);

impl StopSignals {
    fn listen() -> std::io::Result<Self> {
        Ok(Self(vec![signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    /// Only for a process that is no use without its terminal: listening would undo `nohup`.
    fn and_hangup(mut self) -> std::io::Result<Self> {
        self.0.push(signal(SignalKind::hangup())?);
        Ok(self)
    }

    /// For a process that must put its terminal back in order.
    fn and_quit(mut self) -> std::io::Result<Self> {
        self.0.push(signal(SignalKind::quit())?);
        Ok(self)
    }

    async fn next(&mut self) {
        futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}
