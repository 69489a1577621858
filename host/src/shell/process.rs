//! The host's end of a supervised command.

use std::{io, path::PathBuf, process::Stdio, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::{Instant, MissedTickBehavior, interval, sleep, timeout},
};

use super::{
    Exit, Finished, ShellError,
    output::Clipped,
    supervisor::{ARGUMENT, Launch, Report},
};
use crate::Host;

const READ_BYTES: usize = 64 * 1024;
const SHOW_INTERVAL: Duration = Duration::from_millis(30);
/// How long the output may stay open after the end, held by a process that could not be killed.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);
const LAST_WORDS_BYTES: usize = 1_500;

/// How a command that conversed ended.
pub(crate) struct Ending {
    report: Report,
    /// The end of its stderr.
    last_words: String,
}

impl Ending {
    /// `given_up` is why the host hung up on it, if it did.
    pub fn describe(self, given_up: Option<&str>) -> String {
        let cause = match (self.report, given_up) {
            (Err(cause), _) => format!("it could not run: {cause}"),
            (Ok(Exit::Signal(_)), Some(reason)) => reason.into(),
            (Ok(exit), _) => format!("it ended ({exit})"),
        };
        if self.last_words.is_empty() {
            cause
        } else {
            format!("{cause}. It last wrote:\n{}", self.last_words)
        }
    }
}

/// Dropping it ends the command and everything that the command started.
pub(crate) struct Process {
    supervisor: Child,
    lifeline: Option<ChildStdin>,
    output: ChildStdout,
}

impl Process {
    /// The caller sets its folder and environment, which the command inherits.
    pub fn supervisor(host: &Host) -> io::Result<Command> {
        // The link still leads to this program after an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") {
            PathBuf::from("/proc/self/exe")
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(program);
        // Under the host's name, it would be killed along with the host by `pkill`.
        command.arg0("command-supervisor").arg(ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for variable in crate::secrets::secret_variables(&host.models) {
            command.env_remove(variable);
        }
        Ok(command)
    }

    pub async fn start(mut supervisor: Command, launch: &Launch) -> io::Result<Self> {
        let mut supervisor = supervisor.spawn()?;
        let pipes = supervisor.stdin.take().zip(supervisor.stdout.take());
        let (mut lifeline, output) = pipes.expect("a supervisor has pipes");
        lifeline.write_all((serde_json::to_string(launch)? + "\n").as_bytes()).await?;
        Ok(Self { supervisor, lifeline: Some(lifeline), output })
    }

    /// Its stdout and stdin, and its end. Closing its stdin ends it.
    pub fn into_conversation(self) -> ((ChildStdout, ChildStdin), impl Future<Output = Ending>) {
        let Self { mut supervisor, lifeline, output } = self;
        let pipes = lifeline.zip(supervisor.stderr.take());
        let (input, mut errors) = pipes.expect("a supervisor has pipes");
        let ending = async move {
            let (mut tail, mut cut) = (Vec::new(), false);
            while let Ok(1..) = (&mut errors).take(READ_BYTES as u64).read_buf(&mut tail).await {
                cut |= tail.drain(..tail.len().saturating_sub(LAST_WORDS_BYTES)).count() > 0;
            }
            let _ = supervisor.wait().await;
            let tail = String::from_utf8_lossy(&tail);
            let (words, report) = tail.rsplit_once('\n').unwrap_or_default();
            // Half a line could hold half a secret, which nothing would know to hide.
            let words = if cut { words.split_once('\n').unwrap_or_default().1 } else { words };
            Ending { report: read_report(report.as_bytes()), last_words: words.trim().into() }
        };
        ((output, input), ending)
    }

    /// Whatever came with the line is lost.
    pub async fn first_line(&mut self) -> io::Result<String> {
        Ok(BufReader::new(&mut self.output).lines().next_line().await?.unwrap_or_default())
    }

    /// Runs to the end. `on_output` gets the output as it comes, a bounded amount at a time.
    pub async fn finish(
        self,
        limit: Duration,
        on_output: &(dyn Fn(&str) + Sync),
    ) -> Result<Finished, ShellError> {
        let (mut whole, mut unshown, mut shown_at) = (Clipped::default(), Clipped::default(), None);
        let on_bytes = |bytes: &[u8]| {
            whole.push(bytes);
            unshown.push(bytes);
            if !unshown.is_empty() && shown_at.is_none_or(|at: Instant| at.elapsed() >= SHOW_INTERVAL) {
                on_output(&unshown.take());
                shown_at = Some(Instant::now());
            }
        };
        let exit = self.pump(sleep(limit), on_bytes).await?;
        if !unshown.is_empty() {
            on_output(&unshown.into_text());
        }
        Ok(Finished { exit, output: whole.into_text() })
    }

    /// Ends the command as timed out if `stop` comes first. During a silence `on_bytes` gets empty slices.
    pub(super) async fn pump(
        mut self,
        stop: impl Future<Output = ()>,
        mut on_bytes: impl FnMut(&[u8]),
    ) -> Result<Exit, ShellError> {
        let (mut stop, mut buffer) = (std::pin::pin!(stop), vec![0; READ_BYTES]);
        let mut ticks = interval(SHOW_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut recent = false;
        loop {
            tokio::select! {
                read = self.output.read(&mut buffer) => match read? {
                    0 => break,
                    length => {
                        on_bytes(&buffer[..length]);
                        ticks.reset();
                        recent = true;
                    }
                },
                _ = ticks.tick(), if recent => {
                    on_bytes(&[]);
                    recent = false;
                }
                () = &mut stop, if self.lifeline.is_some() => self.lifeline = None,
                _ = self.supervisor.wait() => break,
            }
        }
        let drain = async {
            while let Ok(length @ 1..) = self.output.read(&mut buffer).await {
                on_bytes(&buffer[..length]);
            }
        };
        let _ = timeout(DRAIN_LIMIT, drain).await;
        let report = self.supervisor.wait_with_output().await?.stderr;
        let exit = read_report(&report).map_err(ShellError::Start)?;
        Ok(if self.lifeline.is_some() { exit } else { Exit::TimedOut })
    }
}

fn read_report(json: &[u8]) -> Report {
    serde_json::from_slice(json).unwrap_or(Err("its supervisor was killed".into()))
}
