//! Slash commands. They run on the host, at once, with no model turn.

mod dispatch;
mod help;
mod new;
mod prompts;
mod settings;
mod shell;

use std::{collections::BTreeMap, sync::Arc};

use futures::{FutureExt, future::BoxFuture};
use shared::{
    command::{CommandInfo, CommandLine},
    ids::SessionId,
    rpc::{
        RpcError,
        assist::{CompleteCommand, Completions},
        session::{CommandList, ListCommands},
    },
};

pub(crate) use self::dispatch::{Invocation, run};
use crate::{DuplicateName, Host, Registry, session::Session, team::Place};

pub type CommandResult = Result<Success, CommandError>;

#[derive(Default)]
pub struct Success {
    pub text: Option<String>,
    /// The session that the client should now show.
    pub open: Option<SessionId>,
}

impl<T: Into<String>> From<T> for Success {
    fn from(text: T) -> Self {
        Self { text: Some(text.into()), open: None }
    }
}

/// A usage or state error, in words for the person who typed the command.
#[derive(Debug)]
pub struct CommandError(String);

impl CommandError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl<E: std::error::Error> From<E> for CommandError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) enum Started {
    Done(Success),
    Running(BoxFuture<'static, CommandResult>),
}

type Handler = Box<dyn Fn(&mut Session, &str) -> Result<Started, CommandError> + Send + Sync>;

pub struct Command {
    pub(crate) info: CommandInfo,
    handler: Handler,
    exclusive: bool,
    words: fn(&Host) -> Vec<String>,
}

impl Command {
    /// Runs in the session's task: its run, its effects and its result are one commit.
    pub fn immediate(
        name: &str,
        description: &str,
        handler: fn(&mut Session, &str) -> CommandResult,
    ) -> Self {
        Self::new(name, description, Box::new(move |session, args| handler(session, args).map(Started::Done)))
    }

    /// Starts in the session's task, and goes on beside it. A cancel drops the future.
    pub fn spawning<F: Future<Output = CommandResult> + Send + 'static>(
        name: &str,
        description: &str,
        handler: impl Fn(&mut Session, &str) -> Result<F, CommandError> + Send + Sync + 'static,
    ) -> Self {
        let start =
            move |session: &mut Session, args: &str| Ok(Started::Running(handler(session, args)?.boxed()));
        Self::new(name, description, Box::new(start))
    }

    #[must_use]
    pub fn hint(mut self, hint: &str) -> Self {
        self.info.hint = Some(hint.into());
        self
    }

    /// What its first argument may be, and its `--options`, for completion.
    #[must_use]
    pub fn words(self, words: fn(&Host) -> Vec<String>) -> Self {
        Self { words, ..self }
    }

    /// It is refused during a turn, and no turn starts until it is done.
    #[must_use]
    pub fn exclusive(self) -> Self {
        Self { exclusive: true, ..self }
    }

    /// For a command that is sometimes immediate, and sometimes not.
    pub(crate) fn new(name: &str, description: &str, handler: Handler) -> Self {
        Self {
            info: CommandInfo { name: name.into(), description: description.into(), hint: None },
            handler,
            exclusive: false,
            words: |_| Vec::new(),
        }
    }
}

/// The commands that a session has beside the built-in ones.
#[derive(Default)]
pub(crate) struct Catalog {
    pub commands: BTreeMap<String, Command>,
    /// What was meant as a command and is none, and why.
    pub notes: Vec<String>,
}

impl Catalog {
    fn of(place: &Place) -> Self {
        let mut catalog = Self::default();
        place.host.registry.command_finders.iter().for_each(|find| find(place, &mut catalog));
        catalog
    }

    /// With the built-in ones, by name.
    fn listing(&self, host: &Host) -> Vec<CommandInfo> {
        let all: BTreeMap<_, _> = self.commands.iter().chain(&host.registry.commands).collect();
        all.into_values().map(|command| command.info.clone()).collect()
    }
}

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.command(help::command())?;
    registry.command(crate::agent::compaction::command())?;
    registry.command(new::command())?;
    registry.command(shell::command())?;
    prompts::register(registry)?;
    settings::register(registry)?;
    registry.method(complete)?;
    registry.method(list)
}

pub(crate) async fn list(host: Arc<Host>, body: ListCommands) -> Result<CommandList, RpcError> {
    let place = Place::find(host, body.session_id).await?;
    Ok(CommandList { commands: place.look(Catalog::of).await?.listing(&place.host) })
}

async fn complete(host: Arc<Host>, body: CompleteCommand) -> Result<Completions, RpcError> {
    let typed =
        CommandLine::parse(&body.line).and_then(|line| host.registry.commands.get(line.name).zip(line.args));
    let Some((command, args)) = typed else { return Ok(Completions { words: Vec::new() }) };
    let (before, begun) = args.rsplit_once(char::is_whitespace).unwrap_or_default();
    let mut words = (command.words)(&host);
    words.retain(|word| word.starts_with(begun) && (before.trim().is_empty() || begun.starts_with('-')));
    Ok(Completions { words })
}

/// Words for [`Command::words`], given with spaces between them.
pub fn words(all: &str) -> Vec<String> {
    all.split_whitespace().map(Into::into).collect()
}
