use std::fs;

use goalpost_e2e::*;

use crate::agent::*;

/// With the sandbox and without.
const LEVELS: [&str; 2] = ["workspace", "full"];

/// Three processes: one in the background, one in a session of its own, and one that is waited for.
fn tree(marker: &str) -> String {
    let sleep = format!("exec -a {marker} sleep 300");
    format!("({sleep}) & (setsid bash -c 'trap \"\" TERM HUP; {sleep}' &); ({sleep})")
}

#[tokio::test]
async fn nothing_waits_for_a_keyboard_or_a_stray_child() {
    for level in LEVELS {
        let agent = Agent::under(level).await;
        let marker = marker(&agent.host.setup);
        person(&agent.host.setup, &format!("{GIT_INIT}; touch a; git add a"));
        assert_eq!(agent.bash(&format!("(exec -a {marker} sleep 300) & echo hi")).await.unwrap(), "hi\n");
        until_marked(&marker, 0).await;
        assert_eq!(agent.bash("cat").await.unwrap(), "[no output]");
        has(agent.bash("git commit").await.unwrap_err(), "empty commit message");
        assert_eq!(
            agent.bash("echo out; echo err >&2; exit 3").await.unwrap_err(),
            "out\nerr\n[exit code 3]"
        );
    }
}

#[tokio::test]
async fn a_time_out_a_cancel_and_the_hosts_death_each_end_the_whole_tree() {
    for level in LEVELS {
        let mut agent = Agent::under(level).await;
        let marker = marker(&agent.host.setup);
        let command = tree(&marker);
        let limited = agent.call("bash", json!({ "command": command, "timeout_seconds": 1 })).await;
        has(limited.unwrap_err(), "timed out after 1 s");
        until_marked(&marker, 0).await;

        agent.begin("bash", json!({ "command": command })).await;
        until_marked(&marker, 3).await;
        agent.session.cancel().await;
        until_marked(&marker, 0).await;

        agent.call("bash", json!({ "command": command, "background": true })).await.unwrap();
        agent.begin("bash", json!({ "command": command })).await;
        until_marked(&marker, 6).await;
        agent.host.kill().await;
        until_marked(&marker, 0).await;
    }
}

#[tokio::test]
async fn two_gigabytes_of_output_leave_a_head_a_tail_and_a_notice() {
    let agent = Agent::new().await;
    let output = agent.bash("echo first; yes | head -c 2G; echo last").await.unwrap();
    assert!(output.starts_with("first\ny\n") && output.ends_with("y\nlast\n") && output.len() < 25_000);
    has(output, "[2147459659 bytes omitted.");
    let status = fs::read_to_string(format!("/proc/{}/status", agent.host.pid())).unwrap();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()).unwrap();
    assert!(peak.parse::<u64>().unwrap() < 200_000, "the host took {peak} kB");
}

#[tokio::test]
async fn output_is_shown_while_the_command_runs_and_cannot_drive_a_terminal() {
    let agent = Agent::new().await;
    let mut socket = agent.host.socket().await;
    socket.send(json!({ "subscribe": agent.session.id })).await;
    let command = r"printf '\e[31mred\e[0m \e]0;title\a\e[2J \xff\r\n'; until [ -e go ]; do sleep 0.01; done";
    agent.begin("bash", json!({ "command": command })).await;
    let shown = loop {
        let delta = socket.next_of("delta").await;
        if delta["channel"] == "output" {
            break delta;
        }
    };
    agent.host.setup.write("go", "");
    assert_eq!(shown["text"], "red ␛]0;title␇␛[2J \u{fffd}\n");
    assert_eq!(shown["text"], agent.end().await.unwrap());
}

#[tokio::test]
async fn no_command_finds_a_providers_key_or_the_token() {
    let provider = "[providers.own]\napi = \"openai-chat\"\nbase_url = \"http://127.0.0.1:1/v1\"\napi_key_env = \"OWN_KEY\"";
    let variables = ["OPENAI_API_KEY", "OWN_KEY", "GOALPOST_TOKEN"];
    let setup = variables.iter().fold(Host::setup(), |setup, name| setup.env(name, "hush-0123456789abcdef"));
    let setup = setup.env("ORDINARY", "kept").table(provider).file("../.local/share/goalpost/token", "hush");
    let mut agent = Agent::start(setup).await;
    let hunt = "mv ~/.local ~/moved; umount ~/.local/share/goalpost
        env; cat /proc/*/environ | tr '\\0' '\\n'; cat ~/{.local,moved}/share/goalpost/token ~/.config/goalpost/*; true";
    for found in
        [agent.bash(hunt).await, agent.decided("bash", outside(hunt), "once").await, agent.bash(hunt).await]
    {
        has(found.as_ref().unwrap(), "ORDINARY=kept");
        lacks(found.clone(), "hush");
        lacks(found, "base_url");
    }
    agent.host.restart_with(&["--permissions", "full"]).await;
    lacks(agent.bash("env; cat /proc/$PPID/environ").await, "hush");
    for path in ["~/.local/share/goalpost/token", "~/.config/goalpost/config.toml", "/proc/self/environ"] {
        has(agent.read(path).await.unwrap_err(), "no approval opens it");
        has(agent.call("write", write(path, "x")).await.unwrap_err(), "no approval opens it");
    }
}
