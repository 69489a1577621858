//! Checkpoints, rewinds, forks and worktrees.

mod changes;
mod deletion;
mod fork;
mod interruptions;
mod rewind;
mod worktree;

use std::{path::Path, process::Command};

use goalpost_e2e::*;

/// It runs a prompt `$ COMMAND` in bash, writes `> PATH CONTENT`, edits `old` on `~ PATH NEW`, and answers anything else.
/// After a call whose prompt ends with `# hang` it never finishes.
async fn obedient_model() -> ScriptedModel {
    let mut hang = false;
    ScriptedModel::responding(move |seen| {
        let text = seen.last_text();
        let hung = std::mem::replace(&mut hang, text.ends_with("# hang"));
        if let Some(command) = text.strip_prefix("$ ") {
            Reply::call("bash", json!({ "command": command }))
        } else if let Some((path, content)) = text.strip_prefix("> ").and_then(|text| text.split_once(' ')) {
            Reply::call("write", json!({ "path": path, "content": content }))
        } else if let Some((path, content)) = text.strip_prefix("~ ").and_then(|text| text.split_once(' ')) {
            Reply::call("edit", json!({ "path": path, "old": "old", "new": content }))
        } else if hung {
            Reply::text("hanging").hold(&Gate::new())
        } else {
            Reply::text("ok")
        }
    })
    .await
}

/// `script` prepares the workspace.
async fn start(script: &str) -> (ScriptedModel, Host, Session) {
    let model = obedient_model().await;
    let host = Host::setup().key("permissions = \"full\"").model(&model).start().await;
    sh(&host, script);
    let session = host.new_session().await;
    (model, host, session)
}

/// As the person, in the workspace.
fn sh(host: &Host, script: &str) -> String {
    sh_in(host, &host.setup.workspace(), script)
}

fn sh_in(host: &Host, folder: &Path, script: &str) -> String {
    let git = "git() { command git -c user.name=Test -c user.email=test@example.com \"$@\"; }";
    let mut shell = Command::new("bash");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", host.setup.home());
    let output = shell.current_dir(folder).arg("-ec").arg(format!("{git}\n{script}")).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}

/// Every name, type, mode, link target and byte in the workspace, its `.git` included.
fn fingerprint(host: &Host) -> String {
    sh(
        host,
        "find . -exec ls -dl {} + | cut -c1-10 | sort | uniq -c; find . | sort; find . -type l -exec readlink {} + | sort; find . -type f -exec cksum {} + | sort",
    )
}

async fn refusal(session: &Session, command: &str) -> String {
    let refusal = session.try_prompt(command).await.expect_err(command);
    assert_eq!(refusal.code, "command-error", "{refusal:?}");
    refusal.message
}

/// The session that the command opens.
async fn opened(host: &Host, session: &Session, command: &str) -> Session {
    host.session(session.try_prompt(command).await.unwrap()["command"]["open"].as_str().unwrap())
}
