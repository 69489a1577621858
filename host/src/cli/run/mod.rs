//! `goalpost run`: one prompt or command with no UI, until the session is idle.

mod printer;

use std::{
    io::{self, IsTerminal},
    pin::pin,
    process::ExitCode,
};

use anyhow::Context;
use clap::{Args, CommandFactory, error::ErrorKind};
use futures::{FutureExt, future::Fuse};
use shared::{
    approval::Decision,
    command::Client,
    event::{Event, EventBody, TurnOutcome},
    goal::{GoalAction, Phase},
    ids::SessionId,
    live::HostFrame,
    rpc::{
        ErrorCode, RpcError,
        approval::{AnswerApproval, AnswerQuestion},
        session::{Cancel, GetSession, Prompt},
    },
    state::SessionState,
};

use self::printer::Printer;
use super::{
    Cli, StopSignals,
    attach::{AttachOption, SessionOptions},
    options::HostOptions,
};
use crate::{Registry, client::Connection};

const GOAL_NOT_COMPLETE: u8 = 3;
const NOBODY_TO_ASK: &str = "This run is unattended, so nobody can approve anything. Find another way.";

#[derive(Args)]
pub(super) struct RunOptions {
    /// A prompt or a slash command. With none, or with -, it is read from stdin
    text: Option<String>,
    /// Print the session's events as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    session: SessionOptions,
    #[command(flatten)]
    attach: AttachOption,
}

struct Run<'a> {
    connection: &'a Connection,
    session_id: SessionId,
    state: SessionState,
    printer: Printer,
    failed: bool,
    drives_goal: bool,
}

pub(super) async fn run(
    options: RunOptions,
    host: HostOptions,
    registry: Registry,
) -> anyhow::Result<ExitCode> {
    let text = match options.text.as_deref() {
        None if io::stdin().is_terminal() => {
            Cli::command().error(ErrorKind::MissingRequiredArgument, "give a prompt, or pipe one in").exit()
        }
        None | Some("-") => {
            let piped = io::read_to_string(io::stdin()).context("cannot read the prompt from stdin")?;
            piped.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
        }
        Some(text) => text.into(),
    };
    let signals = StopSignals::listen()?;
    let connection = options.attach.connect(&host, registry).await?;
    let outcome = async {
        let session_id = options.session.open(&connection, &host).await?;
        let state = connection.call(GetSession { session_id: session_id.clone() }).await?.state;
        let printer = Printer::new(options.json);
        let mut run =
            Run { connection: &connection, session_id, state, printer, failed: false, drives_goal: false };
        let watched = run.send_and_watch(text, signals).await;
        run.printer.finish();
        watched?;
        Ok(run.exit_code())
    };
    let outcome = outcome.await;
    connection.close().await;
    outcome
}

impl Run<'_> {
    async fn send_and_watch(&mut self, text: String, mut signals: StopSignals) -> Result<(), RpcError> {
        let (connection, session_id) = (self.connection, self.session_id.clone());
        let mut frames = connection.subscribe(session_id.clone(), self.state.seq);
        let mut sending = pin!(connection.call(Prompt::text(session_id.clone(), text, Client::Run)).fuse());
        let mut cancelling = pin!(Fuse::terminated());
        let (mut answer, mut asked_to_stop) = (None, false);
        loop {
            tokio::select! {
                sent = &mut sending => answer = Some(sent),
                cancelled = &mut cancelling => Result::map(cancelled, drop)?,
                frame = frames.next() => match frame {
                    HostFrame::Events { events, .. } => self.take(events).await?,
                    HostFrame::Refused(refusal) => return Err(refusal),
                    _ => {}
                },
                () = signals.next() => {
                    if std::mem::replace(&mut asked_to_stop, true) {
                        return Err(ErrorCode::Unreachable.with("Stopped without waiting for the session."));
                    }
                    cancelling.set(connection.call(Cancel { session_id: session_id.clone() }).fuse());
                }
            }
            // After a refusal, work that others have going in the session is not waited for.
            if let Some(answer) = &answer
                && connection.has_settled(&session_id, &self.state, answer.is_ok()).await?
            {
                return answer.clone().map(|accepted| self.printer.answered(accepted));
            }
        }
    }

    async fn take(&mut self, events: Vec<Event>) -> Result<(), RpcError> {
        for event in events {
            self.state.apply(&event);
            self.printer.event(&event);
            match &event.body {
                EventBody::GoalChange(change) => {
                    self.drives_goal |= matches!(change.action, GoalAction::Create | GoalAction::Resume);
                }
                EventBody::TurnEnd(outcome) => {
                    let by_goal =
                        self.drives_goal && matches!(outcome, TurnOutcome::Cancelled | TurnOutcome::Stalled);
                    self.failed |=
                        !by_goal && !matches!(outcome, TurnOutcome::Completed | TurnOutcome::Stopped);
                }
                _ => {}
            }
            match self.decline(&event).await {
                Err(error) if error.code != ErrorCode::NotFound => return Err(error),
                _already_answered => {}
            }
        }
        Ok(())
    }

    async fn decline(&self, event: &Event) -> Result<(), RpcError> {
        let (session_id, request) = (self.session_id.clone(), event.seq);
        match event.body {
            EventBody::ApprovalRequest(_) => {
                let denial = AnswerApproval {
                    session_id,
                    request,
                    decision: Decision::Deny,
                    note: Some(NOBODY_TO_ASK.into()),
                };
                self.connection.call(denial).await.map(drop)
            }
            EventBody::QuestionAsk(_) => {
                self.connection.call(AnswerQuestion { session_id, request, answer: None }).await.map(drop)
            }
            _ => Ok(()),
        }
    }

    fn exit_code(&self) -> ExitCode {
        let complete = self.state.goal.current.as_ref().is_some_and(|goal| goal.phase == Phase::Complete);
        match (self.failed, self.drives_goal && !complete) {
            (true, _) => ExitCode::FAILURE,
            (false, true) => GOAL_NOT_COMPLETE.into(),
            (false, false) => ExitCode::SUCCESS,
        }
    }
}
