//! Records a checkpoint around each turn that runs a changing tool. Other turns cost nothing.

use std::{
    collections::HashSet,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use shared::{
    checkpoint::{CheckpointFile, CheckpointStart},
    event::{EventBody, TurnOutcome},
    ids::Seq,
    message::Author,
    rpc::RpcError,
};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{
    CheckpointError, Ledger, close::close, doubt::Work, in_vault, notes::Notes, prune, tree, tree::Source,
};
use crate::{
    agent::{Hook, Turn},
    session::{Session, SessionHandle, now},
    shell::Jobs,
    tools::ToolError,
};

pub(super) struct Recorder;

/// Whoever holds it may open or close the session's checkpoint.
#[derive(Default)]
struct Recording {
    turn: u64,
    /// `None`: that turn has no checkpoint.
    notes: Option<Notes>,
    written: HashSet<PathBuf>,
    /// In Unix milliseconds.
    began: u64,
    /// While it is held, the host remembers when the session's commands ran.
    jobs: Arc<Jobs>,
}

async fn recording(session: &SessionHandle) -> Result<OwnedMutexGuard<Recording>, RpcError> {
    Ok(session.call(|session| session.local::<Arc<Mutex<Recording>>>().clone()).await?.lock_owned().await)
}

#[async_trait::async_trait]
impl Hook for Recorder {
    async fn before_change(&self, turn: &Turn) -> Result<(), RpcError> {
        let session = &turn.owner;
        let mut recording = recording(session).await?;
        let running = session.call(|session| session.state().turn.is_some().then(|| session.state().turns));
        let Some(number) = running.await?.filter(|number| *number != recording.turn) else { return Ok(()) };
        end_checkpoint(session, &recording, true).await?;
        let (began, jobs) = (now().0, session.host().jobs.of(session.id()));
        let taken = in_vault(session, |vault| vault.snapshot().map(|(id, scan)| (id, Notes::of(scan)))).await;
        let notes = taken.as_ref().ok().map(|(_, notes)| notes.clone());
        let log = move |session: &mut Session| match taken {
            Ok((snapshot, notes)) => {
                let notes = session.attach(notes.blob());
                session.append(EventBody::CheckpointStart(CheckpointStart { turn: number, snapshot, notes }));
            }
            Err(error) => give_up(session, number, &error),
        };
        session.call(log).await?;
        *recording = Recording { turn: number, notes, written: HashSet::new(), began, jobs };
        Ok(())
    }

    async fn before_write(&self, turn: &Turn, file: &Path) -> Result<(), ToolError> {
        let session = &turn.owner;
        let mut recording = recording(session).await?;
        let Some(notes) = recording.notes.as_ref().filter(|_| !recording.written.contains(file)) else {
            return Ok(());
        };
        let saved = save(session, notes, file).await.map_err(|error| {
            ToolError::new(format!("The file was not changed, as no copy could be saved first: {error}."))
        })?;
        if let Some(saved) = saved {
            session.call(|session| session.append(EventBody::CheckpointFile(saved))).await?;
        }
        recording.written.insert(file.into());
        Ok(())
    }

    async fn steps_ended(&self, turn: &Turn, _outcome: &TurnOutcome) -> Result<(), RpcError> {
        if turn.session.call(|session| session.state().checkpoints.open.is_some()).await? {
            let recording = recording(&turn.session).await?;
            end_checkpoint(&turn.session, &recording, true).await?;
        }
        Ok(())
    }

    fn turn_ended(&self, session: &mut Session, _source: Author, _outcome: &TurnOutcome) {
        if session.state().checkpoints.open.is_some() || prune::is_due(session.host(), session.workspace()) {
            let session = session.handle();
            // If the host stops first, the next turn or rewind does it.
            tokio::spawn(async move {
                if settle(&session).await.is_ok() && prune::is_due(session.host(), session.workspace()) {
                    prune::attempt(session.host(), session.workspace()).await;
                }
            });
        }
    }
}

/// Ends the checkpoint of a turn that was cut short, if there is one.
pub(super) async fn settle(session: &SessionHandle) -> Result<(), RpcError> {
    let recording = recording(session).await?;
    end_checkpoint(session, &recording, false).await
}

async fn end_checkpoint(
    session: &SessionHandle,
    recording: &Recording,
    even_if_running: bool,
) -> Result<(), RpcError> {
    let open = session.call(|session| session.state().checkpoints.open).await?;
    let Some(open) = open.filter(|open| open.turn_ended || even_if_running) else { return Ok(()) };
    let host = session.host();
    let Some(unended) = Ledger::read(host, session.key(), Seq(open.seq.0 - 1)).await?.open else {
        return Ok(());
    };
    let notes = Notes::load(host, &unended.start.notes).await?;
    let cut_short = open.turn_ended.then_some(open.busy_until);
    let Recording { turn, began, ref jobs, ref written, .. } = *recording;
    let seen = (turn == open.turn).then(|| (jobs.activity.since(began), written.clone()));
    let closed = in_vault(session, move |vault| {
        let work = seen.map(|(commands, written)| Work::new(began, commands, written));
        close(vault, &unended, notes, cut_short, work)
    })
    .await;
    let log = move |session: &mut Session| match closed {
        Ok((end, notes)) => {
            session.attach(notes);
            session.append(EventBody::CheckpointEnd(end));
        }
        Err(error) => give_up(session, open.turn, &error),
    };
    session.call(log).await
}

/// Says so once, until a checkpoint works again.
fn give_up(session: &mut Session, turn: u64, error: &CheckpointError) {
    if session.state().checkpoints.unavailable.is_none() {
        session.append(EventBody::CheckpointUnavailable { turn, reason: error.to_string() });
    }
}

/// `None`: the turn's snapshots cover the file.
async fn save(
    session: &SessionHandle,
    notes: &Notes,
    file: &Path,
) -> Result<Option<CheckpointFile>, CheckpointError> {
    let in_git = |path: &Path| path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
    let inside = file.strip_prefix(session.workspace()).ok().filter(|path| !in_git(path));
    let Some(path) = inside.and_then(Path::to_str).map(String::from) else {
        return Ok(Some(CheckpointFile::Outside { path: file.to_string_lossy().into() }));
    };
    let Ok(metadata) = tokio::fs::symlink_metadata(file).await else {
        return Ok(Some(CheckpointFile::New { path }));
    };
    if !notes.leaves_out(Path::new(&path)) {
        return Ok(None);
    }
    in_vault(session, move |vault| {
        let saved = vault.build(&tree::empty(), [(Path::new(&path), Source::Disk)])?;
        Ok(Some(CheckpointFile::Ignored { path, saved, mode: metadata.mode() }))
    })
    .await
}
