//! The terminal client through tmux, and the ACP server through the protocol's own TypeScript client.

mod acp;
mod editor;
mod everywhere;
mod terminal;
mod tui;

use std::ffi::OsString;

use goalpost_e2e::*;

/// The host's command with `args`, as words for another program to run.
fn command_line(setup: &Setup, args: &[&str]) -> Vec<OsString> {
    let command = setup.command();
    let command = command.as_std();
    let variables = command.get_envs().map(|(name, value)| [name, value.unwrap()].join("=".as_ref()));
    let start = ["env", "-i"].map(OsString::from).into_iter().chain(variables);
    start.chain([command.get_program().into()]).chain(args.iter().map(OsString::from)).collect()
}

fn edit() -> Reply {
    Reply::call("edit", json!({ "path": "count.txt", "old": "one", "new": "two" }))
}

fn claim() -> Reply {
    Reply::call("update_goal", json!({ "status": "complete", "reason": "It says two." }))
}

fn project(model: &ScriptedModel) -> Setup {
    Host::setup().model(model).file("count.txt", "one\n")
}

/// The one session that has been made, blank or not.
async fn only_session(host: &Host) -> Session {
    let find = async || match &host.call("session.list", json!({ "includeBlank": true })).await["sessions"] {
        Value::Array(all) if all.len() == 1 => Ok(host.session(all[0]["sessionId"].as_str().unwrap())),
        other => Err(other.clone()),
    };
    eventually("one session", find).await
}
