use std::{fs, os::unix::fs::PermissionsExt};

use goalpost_e2e::*;

async fn refusal(setup: &Setup, args: &[&str]) -> String {
    let (code, said) = setup.goalpost(&[&["serve", "--no-open"], args].concat()).await;
    assert_eq!(code, 1, "{said}");
    said
}

#[tokio::test]
async fn the_token_is_private_and_kept_unless_the_environment_sets_it() {
    let mut host = Host::keyless().await;
    let token = host.token.clone();
    host.restart().await;
    assert!(host.token == token && token.len() == 32);
    for file in ["token", "goalpost.db", "goalpost.db-wal"] {
        assert_eq!(
            fs::metadata(host.setup.data_dir().join(file)).unwrap().permissions().mode() & 0o077,
            0,
            "{file}"
        );
    }
    assert_eq!(Host::setup().env("GOALPOST_TOKEN", "mine").start().await.token, "mine");
}

#[tokio::test]
async fn a_second_serve_hands_its_workspace_to_the_first() {
    let host = Host::setup().file("other/file", "").start().await;
    let output = host.setup.command().args(["--no-open", "--workspace", "other"]).output().await.unwrap();
    assert!(output.status.success());
    assert!(
        String::from_utf8(output.stdout).unwrap().contains(&host.url(&format!("/#token={}", host.token)))
    );
    let all = host.call("session.list", json!({ "includeBlank": true })).await;
    assert_eq!(all["sessions"][0]["workspace"], json!(host.setup.workspace().join("other")));
}

#[tokio::test]
async fn bad_configuration_fails_at_start_and_names_its_place() {
    for (line, cause) in [
        ("model = \"smollm2\"", "line 2: `smollm2` is not a model name"),
        ("model = \"nowhere/b\"", "nowhere"),
        ("permissions = \"yolo\"", "line 2: unknown variant `yolo`"),
        ("goal.rounds = 0", "goal.rounds must be more than zero"),
    ] {
        let message = refusal(&Host::setup().key("# mine").key(line), &["--listen", "127.0.0.1:0"]).await;
        assert!(message.contains(cause), "{message}");
    }
    assert!(refusal(&Host::setup(), &["--config", "gone.toml"]).await.contains("gone.toml"));
}

#[tokio::test]
async fn a_port_in_use_is_named() {
    let first = Host::keyless().await;
    let message = refusal(&Host::setup(), &["--listen", &first.address]).await;
    assert!(message.contains(&first.address) && message.contains("in use"), "{message}");
    first.new_session().await.prompt("/help").await;
}
