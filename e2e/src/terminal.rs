//! `goalpost tui` in a tmux server of its own.

use std::{ffi::OsString, fs, path::PathBuf, process::Command};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::{Setup, eventually};

/// Runs the client, then says how it ended and whether it left the terminal's modes as they were.
const WRAPPER: &str = r#"before=$(stty -g); sh -c 'echo $$ >"$0"; exec "$@"' "$0" "$@"; code=$?
[ "$before" = "$(stty -g)" ] && echo "exited $code, modes restored"; exec cat"#;

pub struct Terminal {
    folder: TempDir,
}

impl Terminal {
    pub async fn open(setup: &Setup, args: &[&str]) -> Self {
        let terminal = Self { folder: tempfile::tempdir().unwrap() };
        let mut tmux = terminal.command();
        tmux.args(["new-session", "-d", "-x", "100", "-y", "40", "sh", "-c", WRAPPER])
            .arg(terminal.pid_file());
        let started = tmux
            .args(command_line(setup, &[&["tui"], args].concat()))
            .current_dir(setup.workspace())
            .status();
        assert!(started.expect("tmux is installed").success());
        terminal.shows("╰─").await;
        terminal
    }

    pub fn tmux(&self, args: &[&str]) -> String {
        let output = self.command().args(args).output().unwrap();
        assert!(output.status.success(), "tmux {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Keys by tmux's names for them.
    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    pub fn write(&self, text: &str) {
        self.press(&["-l", "--", text]);
    }

    pub fn send(&self, text: &str) {
        self.write(text);
        self.press(&["Enter"]);
    }

    pub fn paste(&self, text: &str) {
        self.tmux(&["set-buffer", text]);
        self.tmux(&["paste-buffer", "-p"]);
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    pub async fn until(&self, what: &str, holds: impl Fn(&str) -> bool) -> String {
        eventually(what, async || {
            Some(self.screen()).filter(|screen| holds(screen)).ok_or_else(|| self.screen())
        })
        .await
    }

    pub async fn shows(&self, text: &str) -> String {
        self.until(text, |screen| screen.contains(text)).await
    }

    pub async fn lacks(&self, text: &str) -> String {
        self.until(&format!("no {text}"), |screen| !screen.contains(text)).await
    }

    pub async fn has_draft(&self, draft: &str) -> String {
        self.until(&format!("the draft {draft:?}"), |screen| {
            let rows =
                screen.lines().skip_while(|row| !row.starts_with('╭')).filter(|row| row.starts_with('│'));
            rows.map(|row| row.trim_matches(['│', '›', ' '])).eq(draft.lines())
        })
        .await
    }

    /// Waits for a clean exit that left the terminal as it was found.
    pub async fn exited(&self) -> String {
        self.exited_with(0).await
    }

    pub async fn exited_with(&self, code: u8) -> String {
        let screen = self.shows(&format!("exited {code}, modes restored")).await;
        let modes = self.tmux(&["display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}"]);
        assert_eq!(modes.trim(), "0 0 1");
        screen
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(fs::read_to_string(self.pid_file()).unwrap().trim().parse().unwrap()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    fn pid_file(&self) -> PathBuf {
        self.folder.path().join("pid")
    }

    fn command(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.env("LC_ALL", "C.UTF-8")
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.folder.path().join("tmux"));
        tmux
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

/// The host's command with `args`, as words for another program to run.
pub fn command_line(setup: &Setup, args: &[&str]) -> Vec<OsString> {
    let command = setup.command();
    let command = command.as_std();
    let variables = command.get_envs().map(|(name, value)| [name, value.unwrap()].join("=".as_ref()));
    let start = ["env", "-i"].map(OsString::from).into_iter().chain(variables);
    start.chain([command.get_program().into()]).chain(args.iter().map(OsString::from)).collect()
}
