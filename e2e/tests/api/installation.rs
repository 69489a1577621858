use goalpost_e2e::*;

/// Whether it succeeded, and all that it printed.
async fn goalpost(setup: &Setup, args: &[&str]) -> (bool, String) {
    let output = setup.command().args(args).output().await.unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn the_doctor_passes_a_sound_installation_and_names_each_fault() {
    let model = ScriptedModel::start([]).await;
    let (healthy, findings) = goalpost(&Host::setup().model(&model), &["doctor"]).await;
    assert!(healthy && findings.lines().count() == 5, "{findings}");

    let damaged = Host::setup();
    std::fs::create_dir_all(damaged.data_dir()).unwrap();
    std::fs::write(damaged.data_dir().join("goalpost.db"), "not a database ".repeat(100)).unwrap();
    for (setup, fault) in [
        (Host::setup().key("modle = 1"), "FAIL config"),
        (Host::setup().env("PATH", ""), "FAIL git"),
        (Host::setup().env("PATH", ""), "FAIL sandbox"),
        (Host::setup().model(&model).table("api_key_env = \"UNSET\""), "FAIL provider"),
        (damaged, "FAIL database"),
    ] {
        let (healthy, findings) = goalpost(&setup, &["doctor"]).await;
        assert!(!healthy && findings.contains(fault), "{findings}");
    }
}

#[tokio::test]
async fn a_backup_of_a_running_host_opens_whole_and_overwrites_nothing() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    session.prompt("/goal keep me").await;
    assert!(goalpost(&host.setup, &["backup", "copy.db"]).await.0);
    assert!(goalpost(&host.setup, &["backup", "copy.db"]).await.1.contains("exists"));

    let restored = Host::setup();
    std::fs::create_dir_all(restored.data_dir()).unwrap();
    std::fs::copy(host.setup.workspace().join("copy.db"), restored.data_dir().join("goalpost.db")).unwrap();
    assert_eq!(restored.start().await.session(&session.id).log().await, session.log().await);
}

#[tokio::test]
async fn the_binary_names_its_version_completes_and_refuses_a_misplaced_flag() {
    let setup = Host::setup();
    assert_eq!(goalpost(&setup, &["--version"]).await.1, format!("goalpost {}\n", env!("CARGO_PKG_VERSION")));
    assert!(goalpost(&setup, &["completions", "bash"]).await.1.contains("--allow-host"));
    assert!(goalpost(&setup, &["--no-open", "run", "/help"]).await.1.contains("after the subcommand"));
}

#[tokio::test]
async fn in_a_container_commands_run_unasked_and_cannot_reach_the_hosts_secrets() {
    let look = "echo made > made.txt; cat ~/.local/share/goalpost/token; echo x >> ~/.config/goalpost/config.toml; \
        cat /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ; env";
    let model =
        ScriptedModel::start([Reply::call("bash", json!({ "command": look })), Reply::text("ok")]).await;
    let setup =
        Host::setup().model(&model).env("GOALPOST_CONTAINER", "true").env("OPENAI_API_KEY", "sk-secret");
    let host = setup.start().await;
    let log = host.new_session().await.run("go").await;
    let seen = log.results()[0];
    assert_eq!(
        (host.setup.read("made.txt").as_str(), seen.matches("Permission denied").count()),
        ("made\n", 3),
        "{seen}"
    );
    assert!(!seen.contains(&host.token) && !seen.contains("sk-secret"));
}
