//! Sessions in a git worktree and branch of their own, so that several can work on one repository.

mod repository;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use shared::{
    event::{EventBody, TurnOutcome},
    ids::SessionId,
    message::Author,
    rpc::{ErrorCode, RpcError},
    worktree::Worktree,
};
use tokio::sync::Mutex;

use crate::{
    DuplicateName, Host, Registry,
    agent::{Hook, Turn},
    commands::{Command, Success},
    host::{defect, off_thread},
    session::{Session, SessionHandle},
};

const RANDOM_NAME_CHARS: usize = 8;

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.hook(Committer);
    let description = "Start a session in a git worktree and branch of its own";
    let command = Command::spawning("worktree", description, |session, args| {
        let (host, workspace) = (session.host().clone(), session.workspace().to_owned());
        let name = Some(args.trim().to_owned()).filter(|name| !name.is_empty());
        Ok(async move {
            // In a task of its own, so that a cancel leaves no worktree without a session.
            let (id, worktree) = tokio::spawn(create(host, workspace, name)).await??;
            Ok(Success { text: Some(instructions(&worktree)), open: Some(id) })
        })
    });
    registry.command(command.hint("[name]"))
}

/// Beside the data folder, as the model cannot see into that.
pub(crate) fn home(data: &Path) -> PathBuf {
    let mut home = data.as_os_str().to_owned();
    home.push("-worktrees");
    home.into()
}

pub(crate) async fn create(
    host: Arc<Host>,
    workspace: PathBuf,
    name: Option<String>,
) -> Result<(SessionId, Worktree), RpcError> {
    let name = name.unwrap_or_else(|| crate::random_id()[..RANDOM_NAME_CHARS].into());
    let home = home(host.data.path());
    let added = off_thread(move || repository::add(&workspace, &home, &name)).await?;
    let (worktree, workspace) =
        added.map_err(|error| ErrorCode::BadRequest.with(format!("Cannot make a worktree: {error}.")))?;
    let id = host.create_session(workspace, false).await?;
    let event = EventBody::WorktreeAdd(worktree.clone());
    host.session(&id).await?.call(|session| session.append(event)).await?;
    Ok((id, worktree))
}

fn instructions(Worktree { branch, root, origin, .. }: &Worktree) -> String {
    let quoted = |path: &Path| crate::shell::quote(&path.to_string_lossy());
    let git = format!("git -C {}", quoted(origin));
    format!(
        "The new session works in {}, on the branch {branch}. It starts from the last commit, without your \
         uncommitted changes. Each turn's changes are committed to the branch.\n\
         To merge:  {git} merge {branch}\n\
         To remove: {git} worktree remove {} && {git} branch -d {branch}",
        root.display(),
        quoted(root),
    )
}

/// Commits whatever has changed in the session's worktree, if it has one.
pub(crate) async fn commit(session: &SessionHandle, subject: String) -> Result<(), RpcError> {
    let found = session.call(|session| {
        let commits = session.local::<Commits>().one_at_a_time.clone();
        session.state().worktree.clone().map(|worktree| (worktree, commits))
    });
    let Some((worktree, commits)) = found.await? else { return Ok(()) };
    let session = session.clone();
    // In a task of its own, so that a cancel leaves no commit unlogged.
    let task = tokio::spawn(async move {
        let _alone = commits.lock().await;
        let outcome = off_thread(move || repository::commit(&worktree, &subject)).await?;
        let event = match outcome {
            Ok((None, filtered)) if filtered.is_empty() => return Ok(()),
            Ok((commit, filtered)) => EventBody::WorktreeCommit { commit, filtered },
            Err(error) => EventBody::WorktreeFailure { reason: error.to_string() },
        };
        session.call(|session| session.append(event)).await.map(drop)
    });
    task.await.map_err(|_| defect())?
}

#[derive(Default)]
struct Commits {
    /// The running turn has run a changing tool.
    due: bool,
    one_at_a_time: Arc<Mutex<()>>,
}

/// The subject of the commit that is due, if one is.
fn take_due(session: &mut Session) -> Option<String> {
    let due = std::mem::take(&mut session.local::<Commits>().due);
    let state = session.state();
    (due && state.worktree.is_some())
        .then(|| format!("{} (turn {})", state.title.replace('\0', " "), state.turns))
}

struct Committer;

#[async_trait::async_trait]
impl Hook for Committer {
    async fn before_change(&self, turn: &Turn) -> Result<(), RpcError> {
        turn.owner.call(|session| session.local::<Commits>().due = true).await
    }

    async fn steps_ended(&self, turn: &Turn, _outcome: &TurnOutcome) -> Result<(), RpcError> {
        match turn.session.call(take_due).await? {
            Some(subject) => commit(&turn.session, subject).await,
            None => Ok(()),
        }
    }

    fn turn_ended(&self, session: &mut Session, _source: Author, outcome: &TurnOutcome) {
        // After a crash nothing remembers what the turn ran.
        session.local::<Commits>().due |= *outcome == TurnOutcome::Interrupted;
        if let Some(subject) = take_due(session) {
            let session = session.handle();
            tokio::spawn(async move { commit(&session, subject).await });
        }
    }
}
