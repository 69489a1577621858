//! The terminal client through tmux, and the ACP server through the protocol's own TypeScript client.

mod acp;
mod editor;
mod everywhere;
mod tui;

use goalpost_e2e::*;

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
