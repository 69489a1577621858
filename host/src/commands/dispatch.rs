//! One run of a command. However it ends, its `command/run` gets one `command/done`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use shared::{
    command::{Client, CommandDone, CommandKind, CommandRun, is_valid_name},
    event::EventBody,
    ids::{InvocationId, RequestId},
    rpc::{
        ErrorCode, RpcError,
        session::{Accepted, CommandAnswer},
    },
};
use tokio::sync::oneshot;

use super::{Catalog, Command, CommandError, CommandResult, Started, Success};
use crate::{
    host::defect,
    session::{Ended, INTERRUPTED_COMMAND, Session, SessionHandle},
    team::Place,
};

const NAME_CHARS_SHOWN: usize = 60;

pub struct Invocation {
    pub name: String,
    pub args: Option<String>,
    pub source: Client,
    pub request: Option<RequestId>,
}

type Answer = Result<Accepted, RpcError>;

pub async fn run(session: &SessionHandle, invocation: Invocation) -> Answer {
    let name = &invocation.name;
    // A built-in command never waits for the disk.
    let found = if is_valid_name(name) && !session.host().registry.commands.contains_key(name) {
        Place::of(session).look(Catalog::of).await?.commands.remove(name)
    } else {
        None
    };
    let (answer, answered) = oneshot::channel();
    session.call(|session| start(session, invocation, found, answer)).await?;
    answered.await.unwrap_or_else(|_| Err(defect()))
}

fn start(
    session: &mut Session,
    invocation: Invocation,
    found: Option<Command>,
    answer: oneshot::Sender<Answer>,
) {
    let Invocation { name, args, source, request } = invocation;
    if let Err(refusal) = session.refuse_if_child() {
        return drop(answer.send(Err(refusal)));
    }
    let host = session.host().clone();
    let Some(command) = host.registry.commands.get(&name).or(found.as_ref()) else {
        let name: String = name.chars().take(NAME_CHARS_SHOWN).collect();
        let unknown =
            ErrorCode::UnknownCommand.with(format!("Unknown command: /{name}. /help lists the commands."));
        return drop(answer.send(Err(unknown)));
    };
    session.client = source;
    let id = InvocationId::from(crate::random_id());
    session.append(EventBody::CommandRun(CommandRun {
        invocation_id: id.clone(),
        name,
        args: args.clone(),
        source,
    }));
    let reserved = command.exclusive && session.reserve();
    let started = catch_unwind(AssertUnwindSafe(|| {
        if command.exclusive && !reserved {
            return Err(CommandError::new("The session is busy. Wait for it, or stop it first."));
        }
        (command.handler)(session, args.as_deref().unwrap_or_default())
    }));
    let finish = move |session: &mut Session, ended| {
        if reserved {
            session.end_reservation();
        }
        finish(session, id, request, ended)
    };
    let ended = match started {
        Ok(Ok(Started::Running(work))) => {
            return session.spawn(work, finish, |committed| drop(answer.send(committed.flatten())));
        }
        Ok(Ok(Started::Done(success))) => Ended::Finished(Ok(success)),
        Ok(Err(error)) => Ended::Finished(Err(error)),
        Err(_) => Ended::Panicked,
    };
    let _ = answer.send(finish(session, ended));
}

fn finish(
    session: &mut Session,
    invocation_id: InvocationId,
    request: Option<RequestId>,
    ended: Ended<CommandResult>,
) -> Answer {
    let outcome = match ended {
        Ended::Finished(result) => {
            result.map_err(|CommandError(message)| ErrorCode::CommandError.with(message))
        }
        Ended::Cancelled => Err(ErrorCode::CommandError.with("Cancelled.")),
        Ended::Interrupted => Err(ErrorCode::CommandError.with(INTERRUPTED_COMMAND)),
        Ended::Panicked => Err(defect()),
    };
    let (kind, text) = match &outcome {
        Ok(success) => (CommandKind::Success, success.text.clone()),
        Err(error) => (CommandKind::Error, Some(error.message.clone())),
    };
    session.append(EventBody::CommandDone(CommandDone { invocation_id, kind, text }));
    outcome.map(|Success { text, open }| session.accept(request, Some(CommandAnswer { kind, text, open })))
}
