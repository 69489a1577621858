//! `/fork`: a new session that starts as a copy of this one's conversation.

use shared::{
    command::{CommandDone, CommandKind},
    event::{Event, EventBody},
    ids::{Seq, SessionId},
    live::HostFrame,
    rpc::RpcError,
    state::SessionState,
};

use crate::{
    DuplicateName, Registry,
    checkpoint::{Ledger, parse_turn},
    commands::{Command, Success},
    session::{SessionHandle, now},
    store::{Append, Fork, Write},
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
    let host = source.host();
    let mut state = SessionState::default();
    while state.seq.next() < cut {
        let events = host.store.events_after(source.key(), state.seq).await?;
        events.iter().take_while(|event| event.seq < cut).for_each(|event| state.apply(event));
    }
    let (id, until) = (SessionId::from(crate::random_id()), state.seq);
    let mut closing = Append::default();
    for body in leave_behind(&state).into_iter().chain([EventBody::SessionFork { from: source.id().clone() }])
    {
        let event = Event { seq: state.seq.next(), time: now(), body };
        state.apply(&event);
        closing.events.push(event);
    }
    host.store.write(Write::Fork(Fork { id: id.clone(), source: source.key(), until, closing })).await?;
    let session = host.store.record(&id).await?.key;
    host.store.write(Write::Append { session, append: Append::default(), state: Box::new(state) }).await?;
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
