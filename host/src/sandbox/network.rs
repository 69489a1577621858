//! A loopback network that a session's commands share, so that one can reach another's dev server.

use std::io;

use super::{IS_MACOS, Sandbox};
use crate::{
    Host,
    shell::{Launch, Process},
};

const HOLDER: [&str; 8] =
    ["--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "/bin/sh", "-c", "echo $$; kill -STOP $$"];

/// It lasts as long as the stopped process that holds its namespace.
pub(crate) struct Network {
    _holder: Process,
    pid: u32,
}

impl Network {
    /// `None`: commands use the machine's own loopback.
    pub async fn open(sandbox: &Sandbox, host: &Host) -> io::Result<Option<Self>> {
        if IS_MACOS {
            return Ok(None);
        }
        let argv = [sandbox.program.clone().into()].into_iter().chain(HOLDER.map(Into::into)).collect();
        let mut holder =
            Process::start(Process::supervisor(host)?, &Launch { argv, ..Launch::default() }).await?;
        let line = holder.first_line().await?;
        let pid =
            line.trim().parse().map_err(|_| io::Error::other(format!("no network for jobs: {line}")))?;
        Ok(Some(Self { _holder: holder, pid }))
    }

    pub(super) fn pid(&self) -> u32 {
        self.pid
    }
}

/// Moves this process, which must have one thread, into the holder's network.
#[cfg(target_os = "linux")]
pub(crate) fn join_network(holder: u32) -> io::Result<()> {
    use std::{fs::File, os::fd::AsFd};

    let [user, net] = ["user", "net"].map(|kind| File::open(format!("/proc/{holder}/ns/{kind}")));
    for namespace in [user?, net?] {
        rustix::thread::move_into_link_name_space(namespace.as_fd(), None)?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn join_network(_holder: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
