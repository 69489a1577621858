//! The process between the host and a command. It outlives a killed host just long enough to
//! end everything that the command started.
//!
//! Its stdin brings the [`Launch`] and then stays open for as long as the command is wanted.
//! Its stdout is the command's output, and its stderr reports how the command ended.
//! A command that converses also gets the rest of stdin, and its stderr comes before the report's line.

use std::{
    ffi::OsString,
    io::{self, Read, Write},
    os::{fd::AsFd, unix::process::CommandExt},
    path::PathBuf,
    process::{Child, ChildStdin, Command, ExitCode, Stdio},
    sync::mpsc,
    thread,
};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, setsid, wait};
use serde::{Deserialize, Serialize};

use super::Exit;
use crate::sandbox::{join_network, landlock, placeholder::Placeholder, watch::Watch};

pub(super) const ARGUMENT: &str = "--supervise";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub argv: Vec<OsString>,
    /// The process whose network the command joins.
    pub network_of: Option<u32>,
    pub placeholders: Vec<Placeholder>,
    /// Paths for Landlock to close.
    pub hidden: Vec<PathBuf>,
    /// The command is ended if one of these is replaced or appears.
    pub watched: Vec<PathBuf>,
    /// It speaks a protocol on its stdin and stdout.
    pub converses: bool,
}

/// The error is why the command could not start.
pub(super) type Report = Result<Exit, String>;

/// `None`: this process was not started as a supervisor.
pub(crate) fn main() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|argument| argument == ARGUMENT)?;
    let report: Report = supervise().map_err(|error| error.to_string());
    let _ = write!(io::stderr(), "\n{}", serde_json::to_string(&report).unwrap_or_default());
    Some(ExitCode::SUCCESS)
}

fn supervise() -> io::Result<Exit> {
    // With no terminal, a password prompt fails at once, and the person's Ctrl+C reaches only the host.
    setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let launch: Launch = serde_json::from_str(&line)?;
    let _held = launch.placeholders.iter().map(Placeholder::hold).collect::<io::Result<Vec<_>>>()?;
    launch.network_of.map(join_network).transpose()?;
    if !launch.hidden.is_empty() {
        landlock::hide(&launch.hidden)?;
    }
    let (watch, (lose, lost)) = (Watch::new(&launch.watched), mpsc::channel());
    let mut child = start(&launch)?;
    let (command, input) = (Pid::from_child(&child), child.stdin.take());
    thread::spawn(move || {
        relay_stdin(input);
        let _ = kill_process(command, Signal::KILL);
    });
    thread::spawn(move || {
        if let Some(path) = watch.wait() {
            let _ = lose.send(path);
            let _ = kill_process(command, Signal::KILL);
        }
    });
    let exit = wait_for(command);
    let _ = kill_process_group(command, Signal::KILL);
    end_orphans();
    if let Ok(path) = lost.try_recv() {
        let _ = writeln!(
            io::stdout(),
            "\n[Goalpost ended this command: {} was replaced or created, and its sandbox no longer protected \
             that. Run it again.]",
            path.display()
        );
    }
    exit
}

/// Until it closes. Another thread writes, so that a command that does not read cannot hide the host's end.
fn relay_stdin(input: Option<ChildStdin>) {
    let (chunks, to_write) = mpsc::channel::<Vec<u8>>();
    if let Some(mut input) = input {
        thread::spawn(move || to_write.iter().try_for_each(|chunk| input.write_all(&chunk)));
    }
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = io::stdin().read(&mut buffer) {
        let _ = chunks.send(buffer[..length].into());
    }
}

fn start(launch: &Launch) -> io::Result<Child> {
    let (program, arguments) = launch.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let (input, errors) = if launch.converses {
        (Stdio::piped(), Stdio::inherit())
    } else {
        (Stdio::null(), io::stdout().as_fd().try_clone_to_owned()?.into())
    };
    let child = Command::new(program).args(arguments).stdin(input).stderr(errors).process_group(0).spawn();
    let named = |error| io::Error::other(format!("{}: {error}", program.display()));
    child.map_err(named)
}

fn wait_for(command: Pid) -> io::Result<Exit> {
    loop {
        if let Some((_, status)) = wait(WaitOptions::empty())?.filter(|(pid, _)| *pid == command) {
            let code = Exit::Code(status.exit_status().unwrap_or_default());
            return Ok(status.terminating_signal().map_or(code, Exit::Signal));
        }
    }
}

/// Linux hands every orphan to this process, even one that left the command's group.
fn end_orphans() {
    while wait(WaitOptions::NOHANG).is_ok() {
        let killed = children().filter(|child| kill_process(*child, Signal::KILL).is_ok()).count();
        if killed == 0 {
            return;
        }
        for _ in 0..killed {
            let _ = wait(WaitOptions::empty());
        }
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let own = std::process::id().to_string();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        (stat.rsplit_once(") ")?.1.split(' ').nth(1)? == own).then_some(pid)
    })
}
