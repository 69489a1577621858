//! Commands that outlast their call. They end when they are stopped, or with the host.

use std::{
    collections::{BTreeMap, HashMap},
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use shared::ids::{Seq, SessionId};
use tokio::{sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{Exit, Permit, ShellError, activity::Activity, launch::Started, output::Clipped};
use crate::{
    Host,
    commands::{Command, CommandError},
    sandbox::{Network, Sandbox},
    text::printable,
};

const MAX_RUNNING: usize = 8;

/// On the host, because a job goes on after its idle session has left memory.
#[derive(Default)]
pub(crate) struct AllJobs(Mutex<HashMap<SessionId, Arc<Jobs>>>);

#[derive(Default)]
pub(crate) struct Jobs {
    /// By the `tool/call` that started each, so that no number is reused after a restart.
    by_call: Mutex<BTreeMap<Seq, Job>>,
    network: tokio::sync::Mutex<Weak<Network>>,
    /// Of its jobs, and of its other commands too.
    pub activity: Activity,
}

#[derive(Clone)]
pub(crate) struct Job {
    command: String,
    progress: watch::Sender<Progress>,
    stop: CancellationToken,
}

#[derive(Default)]
struct Progress {
    unread: Clipped,
    ended: Option<Result<Exit, ShellError>>,
}

#[derive(Debug, thiserror::Error)]
#[error("There is no job {wanted}. Jobs end when Goalpost does.\n{listing}")]
pub(crate) struct NoSuchJob {
    wanted: Seq,
    listing: String,
}

impl AllJobs {
    pub fn of(&self, session: &SessionId) -> Arc<Jobs> {
        let mut all = lock(&self.0);
        all.retain(|_, jobs| Arc::strong_count(jobs) > 1 || !lock(&jobs.by_call).is_empty());
        all.entry(session.clone()).or_default().clone()
    }

    /// Stops a session's jobs, and forgets them.
    pub async fn end(&self, session: &SessionId) {
        let Some(jobs) = lock(&self.0).remove(session) else { return };
        let jobs = std::mem::take(&mut *lock(&jobs.by_call));
        futures::future::join_all(jobs.values().map(Job::stop)).await;
    }
}

impl Jobs {
    /// Returns the job's number.
    pub async fn start(&self, call: Seq, permit: &Permit<'_>) -> Result<Seq, ShellError> {
        if lock(&self.by_call).values().filter(|job| job.is_running()).count() >= MAX_RUNNING {
            return Err(ShellError::Start(format!("{MAX_RUNNING} jobs are running. Stop one first.")));
        }
        let Started { process, network, active } = permit.start(true).await?;
        let job =
            Job { command: permit.command.into(), progress: Default::default(), stop: Default::default() };
        let mut jobs = lock(&self.by_call);
        // A child session counts its calls apart from its owner.
        let number = jobs.last_key_value().map_or(call, |(last, _)| call.max(last.next()));
        jobs.insert(number, job.clone());
        tokio::spawn(async move {
            let keep = |bytes: &[u8]| job.progress.send_modify(|progress| progress.unread.push(bytes));
            let ended = process.pump(job.stop.cancelled(), keep).await;
            drop((network, active));
            job.progress.send_modify(|progress| progress.ended = Some(ended));
        });
        Ok(number)
    }

    pub fn get(&self, wanted: Seq) -> Result<Job, NoSuchJob> {
        let job = lock(&self.by_call).get(&wanted).cloned();
        job.ok_or_else(|| NoSuchJob { wanted, listing: self.listing() })
    }

    pub fn listing(&self) -> String {
        let line = |(number, job): (&Seq, &Job)| format!("Job {number}, {}: {}", job.status(), job.command);
        let lines: Vec<_> = lock(&self.by_call).iter().map(line).collect();
        if lines.is_empty() { "This session has no jobs.".into() } else { printable(&lines.join("\n")) }
    }

    /// The network that a running job holds. With `open`, a new one if there is none.
    pub(super) async fn network(
        &self,
        sandbox: &Sandbox,
        host: &Host,
        open: bool,
    ) -> io::Result<Option<Arc<Network>>> {
        let mut held = self.network.lock().await;
        let mut network = held.upgrade();
        if open && network.is_none() {
            network = Network::open(sandbox, host).await?.map(Arc::new);
            *held = network.as_ref().map(Arc::downgrade).unwrap_or_default();
        }
        Ok(network)
    }
}

impl Job {
    /// The output since the last read, and the status. It waits up to `patience` for either to bring news.
    pub async fn read(&self, patience: Duration) -> String {
        let mut changes = self.progress.subscribe();
        let news = changes.wait_for(|progress| progress.ended.is_some() || !progress.unread.is_empty());
        let _ = timeout(patience, news).await.is_ok();
        let (status, mut output) = (self.status(), String::new());
        self.progress.send_modify(|progress| output = progress.unread.take());
        super::with_note(output, &status)
    }

    pub async fn stop(&self) {
        self.stop.cancel();
        let _ = self.progress.subscribe().wait_for(|progress| progress.ended.is_some()).await;
    }

    pub fn is_running(&self) -> bool {
        self.progress.borrow().ended.is_none()
    }

    fn status(&self) -> String {
        match &self.progress.borrow().ended {
            None => "running".into(),
            Some(Ok(Exit::TimedOut)) => "stopped".into(),
            Some(Ok(exit)) => exit.to_string(),
            Some(Err(error)) => error.to_string(),
        }
    }
}

pub(super) fn command() -> Command {
    let command = Command::spawning("jobs", "List or stop background commands", |session, args| {
        let jobs = session.host().jobs.of(session.handle().id());
        let to_stop = match args.split_whitespace().collect::<Vec<_>>()[..] {
            [] => None,
            ["stop", number] if let Ok(number) = number.parse() => Some(jobs.get(Seq(number))?),
            _ => return Err(CommandError::new("Usage: /jobs, or /jobs stop N")),
        };
        Ok(async move {
            if let Some(job) = to_stop {
                job.stop().await;
            }
            Ok(jobs.listing().into())
        })
    });
    command.hint("[stop N]")
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
