//! `/undo`, `/rewind` and `/redo`. A rewind that is cut short can be run again, or undone.

use std::collections::{BTreeSet, HashMap};

use shared::{
    checkpoint::{RewindEnd, RewindStart},
    event::EventBody,
    ids::Seq,
};

use super::{
    Ledger, count,
    destination::Destination,
    in_vault,
    net::{Net, NetChange},
    notes::Notes,
    parse_turn,
    record::settle,
    restore::{Failure, OnConflict, Plan},
    tree::{self, Difference},
};
use crate::{
    commands::{Command, CommandError, CommandResult},
    session::{Session, SessionHandle},
    worktree,
};

const OPTIONS: &str = "[--files | --conversation] [--force | --keep]";
const PATHS_SHOWN: usize = 50;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Scope {
    #[default]
    Both,
    Files,
    Conversation,
}

#[derive(Default)]
struct Options {
    turn: Option<u64>,
    scope: Scope,
    on_conflict: OnConflict,
}

pub(super) fn commands() -> [Command; 3] {
    let undo = Command::spawning(
        "undo",
        "Take back the last turn: its files and its conversation",
        |session, args| Ok(rewind(session.handle(), Options::parse(args, None)?)),
    );
    let back = Command::spawning("rewind", "Go back to just before a turn", |session, args| {
        let turns = session.state().turns;
        match Options::parse(args, Some(turns))? {
            Options { turn: None, .. } => Err(CommandError::new(format!(
                "Name a turn: /rewind <turn> {OPTIONS}. This session has {}.",
                count(turns as usize, "turn")
            ))),
            options => Ok(rewind(session.handle(), options)),
        }
    });
    let redo =
        Command::spawning("redo", "Take back the last undo or rewind", |session, args| match Options::parse(
            args, None,
        )? {
            Options { scope: Scope::Conversation, .. } => {
                Err(CommandError::new("/redo has no --conversation."))
            }
            options => Ok(redo(session.handle(), options)),
        });
    let words = |_: &_| crate::commands::words("--files --conversation --force --keep");
    let commands = [
        undo.hint(OPTIONS).words(words),
        back.hint(&format!("<turn> {OPTIONS}")).words(words),
        redo.hint("[--files] [--force | --keep]").words(|_| crate::commands::words("--files --force --keep")),
    ];
    commands.map(Command::exclusive)
}

impl Options {
    /// `turns`: the command takes a turn, and the session has this many.
    fn parse(args: &str, turns: Option<u64>) -> Result<Self, CommandError> {
        let mut options = Self::default();
        for word in args.split_whitespace() {
            let (scope_free, conflict_free) =
                (options.scope == Scope::Both, options.on_conflict == OnConflict::Refuse);
            match (word, turns) {
                ("--files", _) if scope_free => options.scope = Scope::Files,
                ("--conversation", _) if scope_free => options.scope = Scope::Conversation,
                ("--force", _) if conflict_free => options.on_conflict = OnConflict::Overwrite,
                ("--keep", _) if conflict_free => options.on_conflict = OnConflict::Keep,
                (_, Some(turns)) if options.turn.is_none() && !word.starts_with('-') => {
                    options.turn = Some(parse_turn(word, turns)?);
                }
                _ => {
                    return Err(CommandError::new(format!(
                        "Did not expect `{word}`. The options are {OPTIONS}."
                    )));
                }
            }
        }
        Ok(options)
    }
}

async fn rewind(session: SessionHandle, Options { turn, scope, on_conflict }: Options) -> CommandResult {
    settle(&session).await?;
    let ledger = Ledger::read(session.host(), session.key(), Seq(0)).await?;
    let timeline = session.call(|session| session.state().timeline.clone()).await?;
    let last = match scope {
        Scope::Files => ledger.standing(1..=u64::MAX).iter().rfind(|it| it.files > 0).map(|it| it.turn),
        _ => ledger.turns.iter().rfind(|(_, start)| timeline.keeps(**start)).map(|(turn, _)| *turn),
    };
    let turn = turn.or(last).ok_or_else(|| CommandError::new("There is nothing to undo."))?;
    let conversation =
        Some(ledger.start_of(turn)).filter(|start| scope != Scope::Files && timeline.keeps(*start));
    let (checkpoints, gap) = match scope {
        Scope::Conversation => (Vec::new(), None),
        _ => (ledger.standing(turn..=u64::MAX), ledger.gap(&(turn..=u64::MAX))),
    };
    // Without its own changes, a rewind to a turn that is gone would take back only the turns after it.
    let is_gone = !timeline.keeps(ledger.start_of(turn)) && scope == Scope::Both;
    if is_gone || (conversation.is_none() && checkpoints.is_empty()) {
        return Err(CommandError::new(match (scope, gap) {
            (Scope::Files, Some(why)) => format!("There is no checkpoint: {why}."),
            (Scope::Files, None) => format!("No changes to files stand from turn {turn} on."),
            _ => format!(
                "Turn {turn} is no longer in the conversation. /redo takes back a rewind, and \
                 /rewind {turn} --files restores only files."
            ),
        }));
    }
    let undone = checkpoints.iter().map(|checkpoint| checkpoint.turn).collect();
    let outside: BTreeSet<_> = checkpoints.iter().flat_map(|checkpoint| checkpoint.outside.clone()).collect();
    let net = match checkpoints.is_empty() {
        true => Net::new(),
        false => in_vault(&session, move |vault| vault.net(&checkpoints)).await?,
    };
    let mut plan = plan(&session, net, on_conflict, &outside).await?;
    plan.impossible.extend(outside.into_iter().map(|path| (path.into(), "outside the checkpoint".into())));

    let (from, to, notes) = (plan.from.clone(), plan.to.clone(), plan.notes.blob());
    let start = move |session: &mut Session| {
        let notes = session.attach(notes);
        session.append(EventBody::RewindStart(RewindStart { turn, from, to, notes }));
    };
    session.call(start).await?;
    let report = restore(&session, plan, on_conflict).await?;
    let conversation = Destination::find(&session, conversation).await?;
    let end = move |session: &mut Session| {
        let conversation = conversation.map(|destination| destination.go_back(session));
        session.append(EventBody::RewindEnd(RewindEnd { undone, conversation }));
    };
    session.call(end).await?;
    worktree::commit(&session, format!("Rewind to before turn {turn}")).await?;

    let what = match scope {
        Scope::Files => "the files",
        Scope::Both if gap.is_none() => "the files and the conversation",
        _ => "the conversation",
    };
    let gap = gap.map(|why| format!("\nThe files of turns with no checkpoint were not restored: {why}."));
    let gap = gap.unwrap_or_default();
    Ok(format!("Rewound {what} to just before turn {turn}. /redo takes this back.{report}{gap}").into())
}

async fn redo(session: SessionHandle, Options { scope, on_conflict, .. }: Options) -> CommandResult {
    let mut ledger = Ledger::read(session.host(), session.key(), Seq(0)).await?;
    let rewind = ledger.rewinds.pop().ok_or_else(|| CommandError::new("There is no rewind to take back."))?;
    let conversation = rewind.end.conversation.filter(|_| scope != Scope::Files);
    if conversation.is_some() && ledger.turns.values().any(|start| *start > rewind.seq) {
        return Err(CommandError::new(
            "The conversation has gone on since that rewind. /redo --files brings back only its files.",
        ));
    }
    let RewindStart { turn, from, to, notes } = rewind.start;
    let differences = match from == to {
        true => Vec::new(),
        false => in_vault(&session, move |vault| vault.differences(&from, &to)).await?,
    };
    let step =
        |Difference { path, old, new }| (path, NetChange { old, new, notes: notes.clone(), shared: false });
    let plan =
        plan(&session, differences.into_iter().map(step).collect(), on_conflict, &BTreeSet::new()).await?;
    let report = restore(&session, plan, on_conflict).await?;
    let conversation = Destination::find(&session, conversation).await?;
    let end = move |session: &mut Session| {
        if let Some(destination) = conversation {
            destination.go_back(session);
        }
        session.append(EventBody::RewindUndo {});
    };
    session.call(end).await?;
    worktree::commit(&session, format!("Take back the rewind to before turn {turn}")).await?;
    Ok(format!("Took back the rewind to just before turn {turn}.{report}").into())
}

async fn plan(
    session: &SessionHandle,
    steps: Net,
    on_conflict: OnConflict,
    outside: &BTreeSet<String>,
) -> Result<Plan, CommandError> {
    // A conversation can be rewound where there is no vault.
    if steps.is_empty() {
        let (from, to, notes) = (tree::empty(), tree::empty(), Notes::default());
        return Ok(Plan { steps, conflicts: Vec::new(), impossible: Vec::new(), from, to, notes });
    }
    let plan = in_vault(session, move |vault| vault.plan(steps, on_conflict)).await?;
    if on_conflict == OnConflict::Refuse && !plan.conflicts.is_empty() {
        let files = list("Changed since", plan.conflicts.iter().map(|path| path.display()))
            + &list("In no checkpoint, so a file above may be the only copy", outside.iter());
        return Err(CommandError::new(format!(
            "Nothing was done, as it could overwrite other work.{files}\n\
             Add --keep to leave those files as they are, or --force to overwrite them."
        )));
    }
    Ok(plan)
}

/// Returns what happened to each file, in words.
async fn restore(
    session: &SessionHandle,
    plan: Plan,
    on_conflict: OnConflict,
) -> Result<String, CommandError> {
    let Plan { steps, conflicts, mut impossible, .. } = plan;
    let mut notes = HashMap::new();
    for id in steps.values().map(|step| &step.notes).collect::<BTreeSet<_>>() {
        notes.insert(id.clone(), Notes::load(session.host(), id).await?);
    }
    let paths = |were_there: bool| -> BTreeSet<_> {
        let steps = steps.iter().filter(|(_, step)| step.old.is_some() == were_there);
        steps.map(|(path, _)| path.clone()).collect()
    };
    let (mut restored, mut removed) = (paths(true), paths(false));
    if !steps.is_empty() {
        impossible.extend(in_vault(session, move |vault| vault.restore(&steps, &notes)).await?);
    }
    for (path, _) in &impossible {
        restored.remove(path);
        removed.remove(path);
    }
    let conflict = if on_conflict == OnConflict::Keep {
        "Kept as they are"
    } else {
        "Overwritten, though changed since"
    };
    let failure = |(path, why): &Failure| format!("{} ({why})", path.display());
    Ok(list("Restored", restored.iter().map(|path| path.display()))
        + &list("Removed", removed.iter().map(|path| path.display()))
        + &list(conflict, conflicts.iter().map(|path| path.display()))
        + &list("Could not restore", impossible.iter().map(failure)))
}

fn list(title: &str, paths: impl ExactSizeIterator<Item = impl std::fmt::Display>) -> String {
    let total = paths.len();
    let lines: String = paths.take(PATHS_SHOWN).map(|path| format!("\n  {path}")).collect();
    match total {
        0 => String::new(),
        1..=PATHS_SHOWN => format!("\n{title}:{lines}"),
        _ => format!("\n{title}:{lines}\n  and {} more", total - PATHS_SHOWN),
    }
}
