use goalpost_e2e::*;

use crate::agent::*;

fn project() -> Setup {
    let files =
        [".gitignore", "b.rs", "src/a.rs", "src/deep/c.txt", ".hidden/d.rs", "built/e.rs", ".git/f.rs"];
    let setup = files.iter().fold(Host::setup(), |setup, file| setup.file(file, "built/\r\nneedle\r\n"));
    setup.file(".gitignore", "built/\n").file("data.bin", b"\0needle")
}

#[tokio::test]
async fn grep_is_sorted_and_skips_what_git_ignores() {
    let agent = Agent::start(project()).await;
    person(&agent.host.setup, "mkfifo pipe");
    let grep = async |args| agent.call("grep", args).await;
    let all = ".hidden/d.rs:2:needle\nb.rs:2:needle\nsrc/a.rs:2:needle\nsrc/deep/c.txt:2:needle";
    assert_eq!(grep(json!({ "pattern": "^needle$" })).await.unwrap(), all);
    assert_eq!(
        grep(json!({ "pattern": "(?i)NEED", "path": "src", "glob": "*.rs" })).await.unwrap(),
        "src/a.rs:2:needle"
    );
    assert_eq!(
        grep(json!({ "pattern": "needle", "path": "built/e.rs" })).await.unwrap(),
        "built/e.rs:2:needle"
    );
    assert_eq!(grep(json!({ "pattern": "absent" })).await.unwrap(), "No line matches.");
    has(grep(json!({ "pattern": "(" })).await.unwrap_err(), "not valid");
    has(grep(json!({ "pattern": "x", "path": "pipe" })).await.unwrap_err(), "no regular file");
}

#[tokio::test]
async fn glob_takes_relative_and_absolute_patterns() {
    let agent = Agent::start(project()).await;
    let absolute = format!("{}/src/*", agent.host.setup.workspace().display());
    let cases = [
        ("**/*.rs", ".hidden/d.rs\nb.rs\nsrc/a.rs"),
        ("*.rs", "b.rs"),
        ("./src/**/*.{txt,md}", "src/deep/c.txt"),
        ("built/*", "built/e.rs"),
        (&absolute, "src/a.rs\nsrc/deep/"),
    ];
    for (pattern, listed) in cases {
        assert_eq!(agent.call("glob", json!({ "pattern": pattern })).await.unwrap(), listed);
    }
}

#[tokio::test]
async fn many_matches_give_the_first_in_order_and_their_count() {
    let setup =
        (0..300).fold(Host::setup(), |setup, number| setup.file(&format!("{number:03}"), "x\nx\nx\n"));
    let found = Agent::start(setup).await.call("grep", json!({ "pattern": "x" })).await.unwrap();
    assert!(found.starts_with("000:1:x\n"), "{found}");
    has(found, "\n066:2:x\n[The first 200 of 900 matches.");
}

#[tokio::test]
async fn a_search_of_the_home_folder_reveals_nothing_closed() {
    let setup = Host::setup().file("../.ssh/id_test", "fake-key").file("notes", "fake-note");
    person(&setup, "ln -s ../.ssh keys; ln -s ../.ssh/id_test key");
    let agent = Agent::start(setup.args(&["--workspace", ".."])).await;
    let pattern = format!("fake-|base_url|{}", agent.host.token);
    assert_eq!(agent.call("grep", json!({ "pattern": pattern })).await.unwrap(), "project/notes:1:fake-note");
    let listed = agent.call("glob", json!({ "pattern": "**" })).await;
    has(listed.as_ref().unwrap(), "project/notes");
    for name in ["id_test", "goalpost"] {
        lacks(listed.clone(), name);
    }
    has(agent.call("glob", json!({ "pattern": ".local/share/goalpost/*" })).await.unwrap_err(), "closed");
    agent.decided("grep", json!({ "pattern": "fake", "path": "project/keys" }), "deny").await.unwrap_err();
}

#[tokio::test]
async fn greps_glob_starts_at_the_folder_and_can_exclude() {
    let agent = Agent::start(project().file(".gitignore", "built/\nb.rs")).await;
    let cases = [
        (".", "!*.rs", "src/deep/c.txt:2:needle"),
        (".", "!src/", ".hidden/d.rs:2:needle"),
        (".", "*.rs", ".hidden/d.rs:2:needle\nsrc/a.rs:2:needle"),
        (".", "./src/*.rs", "src/a.rs:2:needle"),
        (".", "project/**", "No line matches."),
        ("src", "deep/*", "src/deep/c.txt:2:needle"),
        ("src/a.rs", "*.rs", "src/a.rs:2:needle"),
    ];
    for (path, glob, found) in cases {
        let args = json!({ "pattern": "needle", "path": path, "glob": glob });
        assert_eq!(agent.call("grep", args).await.unwrap(), found, "{glob}");
    }
}

#[tokio::test]
async fn ignore_rules_above_the_repository_do_not_count() {
    let setup = Host::setup().file("../.gitignore", "*").file("src/a", "needle");
    person(&setup, "git init -q");
    let agent = Agent::start(setup).await;
    assert_eq!(agent.call("grep", json!({ "pattern": "needle" })).await.unwrap(), "src/a:1:needle");
    assert_eq!(agent.call("glob", json!({ "pattern": "src/*" })).await.unwrap(), "src/a");
    agent.bash("rm src/a").await.unwrap();
    has(agent.session.prompt("/undo").await, "Restored:\n  src/a");
}

#[tokio::test]
async fn a_search_sees_the_sessions_own_tmp_and_what_only_other_tools_ignore() {
    let agent = Agent::start(Host::setup().file(".ignore", "vendor").file("vendor/a", "needle")).await;
    has(agent.call("grep", json!({ "pattern": "needle" })).await.unwrap(), "vendor/a");
    agent.bash("echo needle > /tmp/found-by-glob.log").await.unwrap();
    assert_eq!(
        agent.call("glob", json!({ "pattern": "/tmp/*.log" })).await.unwrap(),
        "/tmp/found-by-glob.log"
    );
}
