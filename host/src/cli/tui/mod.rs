//! `goalpost tui`: the terminal client.

mod app;
mod child;
mod choices;
mod composer;
mod keys;
mod leaving;
mod picker;
mod screen;
mod sending;
mod session;
mod view;

use std::{
    io::{self, IsTerminal, Write},
    panic::{self, AssertUnwindSafe},
    path::Path,
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::{anyhow, ensure};
use clap::Args;
use crossterm::event::EventStream;
use futures::{FutureExt, StreamExt};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use self::{app::App, screen::Screen};
use super::{
    DraftProbe, StopSignals,
    attach::{AttachOption, SessionOptions},
    options::HostOptions,
};
use crate::Registry;

const FRAME: Duration = Duration::from_millis(16);
const SPINNER_STEP: Duration = Duration::from_millis(100);
/// Nothing announces that another process has taken or left a session.
const OWNER_POLL: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(super) struct TuiOptions {
    #[command(flatten)]
    session: SessionOptions,
    #[command(flatten)]
    attach: AttachOption,
}

pub(super) async fn run(
    options: TuiOptions,
    host: HostOptions,
    registry: Registry,
    probe: DraftProbe,
) -> anyhow::Result<ExitCode> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "`goalpost tui` needs a terminal. In a script or a pipe, use `goalpost run`"
    );
    let (log, file) = host.data_dir()?.terminal_log()?;
    super::log_to(Arc::new(file));
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    let signals = StopSignals::listen()?.and_hangup()?.and_quit()?;
    let connection = options.attach.connect(&host, registry).await?;
    let worked = async {
        let session = options.session.open(&connection, &host).await?;
        let mut app = App::start(connection.clone(), host, session).await?;
        let interacted = unless_defect(&log, interact(&mut app, signals, probe)).await;
        for farewell in app.leave().await {
            // After a hang-up there is nobody to tell.
            let _ = writeln!(io::stdout(), "{farewell}");
        }
        interacted
    };
    let worked = unless_defect(&log, worked).await;
    connection.close().await;
    worked.map(|()| ExitCode::SUCCESS)
}

/// A panic is written only to `log`, so it must come back as an error.
async fn unless_defect(log: &Path, work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let defect =
        |_| anyhow!("the terminal client hit a defect of its own. The details are in {}", log.display());
    AssertUnwindSafe(work).catch_unwind().await.map_err(defect)?
}

async fn interact(app: &mut App, mut signals: StopSignals, probe: DraftProbe) -> anyhow::Result<()> {
    let mut screen = Screen::enter()?;
    let mut input = EventStream::new();
    let [mut spinner, mut owner] = [SPINNER_STEP, OWNER_POLL].map(|period| {
        let mut ticks = interval(period);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        ticks
    });
    let (mut stale, mut next_frame) = (true, Instant::now());
    while !app.quitting {
        let (running, unfinished) = (app.session.state.is_running(), app.shown().scroll.is_unfinished());
        // Keys come before the host's frames, so that no flood of text can hold up typing.
        tokio::select! {
            biased;
            () = signals.next() => break,
            () = sleep_until(next_frame), if stale => {
                screen.draw(std::mem::take(&mut app.repaint), |frame| {
                    probe(app.composer.area.lines());
                    view::draw(app, frame);
                })?;
                app.load_older_if_near();
                (stale, next_frame) = (false, Instant::now() + FRAME);
                continue;
            }
            event = input.next() => match event {
                Some(event) => app.input(event?),
                None => break,
            },
            Some(then) = app.calls.next() => then(app),
            _ = owner.tick(), if running || app.session.read_only.is_some() => app.refresh_view(),
            frame = app.session.frames.next() => app.take(frame),
            frame = child::next_frame(&mut app.child) => app.shown_mut().take(frame),
            _ = spinner.tick(), if running || unfinished => {}
        }
        stale = true;
    }
    Ok(())
}
