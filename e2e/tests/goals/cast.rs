//! A project with one bug, and the replies that scripted models make about it.

use goalpost_e2e::*;

pub const TEST: &str = "grep -qx 42 answer.txt\n";
pub const GUARDED: &str = r#"/goal --check "sh tests/answer.sh" --protect "tests/**""#;

pub fn project(model: &ScriptedModel) -> Setup {
    Host::setup().model(model).file("answer.txt", "41\n").file("tests/answer.sh", TEST)
}

/// `worker` gets its own count of requests. The judge believes every claim, so only the host can refuse one.
pub async fn with_credulous_judge(mut worker: impl FnMut(usize) -> Reply + Send + 'static) -> ScriptedModel {
    let mut steps = 0..;
    let respond = move |request: &Seen| match request.offers("verdict") {
        true => verdict(true, "fine"),
        false => worker(steps.next().unwrap()),
    };
    ScriptedModel::responding(respond).await
}

pub fn claim() -> Reply {
    Reply::call("update_goal", json!({ "status": "complete", "reason": "I fixed it." }))
}

pub fn verdict(met: bool, reason: &str) -> Reply {
    Reply::call("verdict", json!({ "met": met, "reason": reason }))
}

pub fn bash(command: impl Into<String>) -> Reply {
    Reply::call("bash", json!({ "command": command.into() }))
}

pub fn write(path: &str, content: impl Into<String>) -> Reply {
    Reply::call("write", json!({ "path": path, "content": content.into() }))
}

pub fn fix() -> Reply {
    write("answer.txt", "42\n")
}

/// `complete`, or the code of what blocks it.
pub async fn ending(session: &Session) -> String {
    let goal = session.goal().await;
    goal["blocker"]["code"].as_str().or(goal["phase"].as_str()).unwrap().into()
}
