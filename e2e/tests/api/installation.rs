use goalpost_e2e::*;

#[tokio::test]
async fn the_doctor_passes_a_sound_installation_and_names_each_fault() {
    let model = ScriptedModel::start([]).await;
    let (code, findings) = Host::setup().model(&model).goalpost(&["doctor"]).await;
    assert!(code == 0 && findings.lines().count() == 5, "{findings}");

    for (setup, fault) in [
        (Host::setup().key("modle = 1"), "FAIL config"),
        (Host::setup().env("PATH", ""), "FAIL git"),
        (Host::setup().env("PATH", ""), "FAIL sandbox"),
        (Host::setup().model(&model).table("api_key_env = \"UNSET\""), "FAIL provider"),
    ] {
        let (code, findings) = setup.goalpost(&["doctor"]).await;
        assert!(code == 1 && findings.contains(fault), "{findings}");
    }
}

#[tokio::test]
async fn a_backup_of_a_host_that_is_writing_opens_whole_and_overwrites_nothing() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    session.prompt("/goal keep me").await;
    let writing = async {
        loop {
            session.prompt("/goal").await;
        }
    };
    let (code, said) = tokio::select! { ended = host.setup.goalpost(&["backup", "copy.db"]) => ended, () = writing => unreachable!() };
    assert_eq!(code, 0, "{said}");
    has(host.setup.goalpost(&["backup", "copy.db"]).await.1, "exists");

    let restored = Host::setup();
    has(restored.goalpost(&["backup", "copy.db"]).await.1, "there is no");
    std::fs::copy(host.setup.workspace().join("copy.db"), restored.database()).unwrap();
    let restored = restored.start().await;
    restored.setup.assert_sound().await;
    let copy = restored.session(&session.id);
    assert!(session.log().await.starts_with(&copy.log().await));
    assert_eq!(copy.goal().await["objective"], "keep me");
}

#[tokio::test]
async fn the_binary_names_its_version_completes_and_refuses_a_misplaced_flag() {
    let setup = Host::setup();
    assert_eq!(setup.goalpost(&["--version"]).await.1, format!("goalpost {}\n", env!("CARGO_PKG_VERSION")));
    assert!(setup.goalpost(&["completions", "bash"]).await.1.contains("--allow-host"));
    assert!(setup.goalpost(&["--no-open", "run", "/help"]).await.1.contains("after the subcommand"));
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
