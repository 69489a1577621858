//! `/fork`: a new session that starts as a copy of this one's conversation.

use shared::{
    command::{CommandDone, CommandKind},
    event::{Event, EventBody},
    ids::{Seq, SessionId},
    live::HostFrame,
    rpc::{ErrorCode, RpcError},
    state::SessionState,
};

use crate::{
    DuplicateName, Registry,
    checkpoint::{Ledger, parse_turn},
    commands::{Command, Success},
    session::{SessionHandle, now},
    store::{Append, Piece, Write},
};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    let description = "Copy the conversation, up to just before a turn, into a new session";
    let command = Command::spawning("fork", description, |session, args| {
        let state = session.state();
        let turn = match args.trim() {
            "" => state.turn.is_some().then_some(state.turns),
            word => Some(parse_turn(word, state.turns)?),
        };
        let (source, this_command) = (session.handle(), state.seq);
        Ok(async move {
            let (cut, place) = match turn {
                Some(turn) => {
                    let ledger = Ledger::read(source.host(), source.key(), Seq(0)).await?;
                    (ledger.start_of(turn), format!(" from just before turn {turn}"))
                }
                None => (this_command, String::new()),
            };
            let text = format!("Forked the conversation{place}. Both sessions work on the same files.");
            Ok(Success { text: Some(text), open: Some(fork(&source, cut).await?) })
        })
    });
    registry.command(command.hint("[turn]"))
}

/// Copies the events before `cut`, where no turn is running. They keep their numbers, as they name each other by them.
async fn fork(source: &SessionHandle, cut: Seq) -> Result<SessionId, RpcError> {
    let (host, key, id) = (source.host(), source.key(), SessionId::from(crate::random_id()));
    let write = |piece| host.store.write(Write::Hidden(piece));
    let lock = host.data.lock_hidden(&id);
    let in_use =
        lock.map_err(|error| ErrorCode::Storage.with(format!("Cannot lock the session: {error}")))?;
    let (mut state, mut piece) = (SessionState::default(), Piece::Begin { id: id.clone(), source: key });
    // Each piece is written while the next is read.
    while state.seq.next() < cut {
        let ((), mut events) = tokio::try_join!(write(piece), host.store.events_after(key, state.seq))?;
        events.retain(|event| event.seq < cut);
        events.iter().for_each(|event| state.apply(event));
        piece = Piece::Copy { id: id.clone(), source: key, events };
    }
    write(piece).await?;
    let mut closing = Append::default();
    for body in leave_behind(&state).into_iter().chain([EventBody::SessionFork { from: source.id().clone() }])
    {
        let event = Event { seq: state.seq.next(), time: now(), body };
        state.apply(&event);
        closing.events.push(event);
    }
    let reveal = Piece::Reveal { id: id.clone(), source: key, closing, state: Box::new(state) };
    let writer = host.clone();
    // Its own task, so that a cancel cannot free the lock, and let a sweep begin, before the write is through.
    let revealed = tokio::spawn(async move {
        let _in_use = in_use;
        writer.store.write(Write::Hidden(reveal)).await
    });
    revealed.await.map_err(|_| crate::host::defect())??;
    // Opening it runs the hooks.
    let fork = host.session(&id).await?;
    let state = fork.call(|session| session.state().clone()).await?;
    host.feeds.announce(HostFrame::Summary(host.store.record(&id).await?.summary(&state)));
    Ok(id)
}

/// Waiting prompts and running commands stay with the original.
fn leave_behind(state: &SessionState) -> Vec<EventBody> {
    let prompts = state.queue.iter().map(|prompt| EventBody::QueueRemove { queued: prompt.seq });
    let commands = state.commands.iter().map(|id| {
        let text = Some("It ran in the session that this one was forked from.".into());
        EventBody::CommandDone(CommandDone { invocation_id: id.clone(), kind: CommandKind::Error, text })
    });
    prompts.chain(commands).collect()
}
