//! The git program, run so that nothing a repository configures can start another program.

use std::{
    env,
    ffi::OsStr,
    io::{self, BufWriter, Write},
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
    thread,
};

const INERT: [&str; 3] = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "protocol.allow=never"];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("the git program is not installed")]
    Missing,
    #[error("git failed: {0}")]
    Failed(String),
    #[error("cannot run git: {0}")]
    Io(#[from] io::Error),
}

pub(crate) struct Git(Command);

impl Git {
    /// It sees neither the host's environment nor the user's or the system's configuration.
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        // A relative entry would find a `git` among the repository's own files.
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()));
        command.env_clear().env("PATH", path.unwrap_or_default());
        command
            .envs(["GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM", "GIT_NO_LAZY_FETCH"].map(|name| (name, "1")));
        // An empty list of protocols outranks whatever the repository allows.
        command.env("GIT_ALLOW_PROTOCOL", "");
        // In a group of its own, a Ctrl+C for the host does not stop it half way.
        command.process_group(0).arg("-C").arg(folder);
        Self(command).settings(&INERT)
    }

    /// They must come before the subcommand.
    pub fn settings(self, settings: &[&str]) -> Self {
        self.args(settings.iter().flat_map(|setting| ["-c", setting]))
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub fn output(self) -> Result<Vec<u8>, GitError> {
        self.exchange(|_| Ok(()), u64::MAX)
    }

    /// Stops git once it has printed `limit` bytes.
    pub fn exchange(
        mut self,
        input: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send,
        limit: u64,
    ) -> Result<Vec<u8>, GitError> {
        let spawned = self.0.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = match spawned {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(GitError::Missing),
            child => child?,
        };
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three are piped") };
        let mut output = Vec::new();
        let (written, read, complaint) = thread::scope(|scope| {
            let written = scope.spawn(move || {
                let mut stdin = BufWriter::new(stdin);
                input(&mut stdin).and_then(|()| stdin.flush())
            });
            let complaint = scope.spawn(move || io::read_to_string(stderr).unwrap_or_default());
            let read = io::copy(&mut io::Read::take(stdout, limit), &mut output);
            (written.join().expect("writing does not panic"), read, complaint.join().unwrap_or_default())
        });
        if !child.wait()?.success() && (output.len() as u64) < limit {
            return Err(GitError::Failed(complaint.trim().into()));
        }
        written.and(read)?;
        Ok(output)
    }
}

/// The records of output that was asked for with `-z`.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
