use std::{env, net::TcpListener};

use goalpost_e2e::*;

use crate::agent::*;

#[tokio::test]
async fn a_command_writes_only_to_the_workspace_and_its_own_tmp() {
    let agent = Agent::new().await;
    assert_eq!(agent.host.call("sandbox.status", json!({})).await, json!({ "available": true }));
    let refused = agent.bash("touch inside; ln -s .. up; touch ../beside up/linked").await.unwrap_err();
    has(&refused, "Read-only file system");
    has(refused, "outside_sandbox");
    assert_eq!(person(&agent.host.setup, "ls . .."), ".:\ninside\nup\n\n..:\nproject\n");
    lacks(agent.bash("false").await, "sandbox");

    let temporary = format!("/tmp/{}", marker(&agent.host.setup));
    agent.call("write", write(&temporary, "tool ")).await.unwrap();
    agent.bash(&format!("echo command >> {temporary}")).await.unwrap();
    assert_eq!(agent.read(&temporary).await.unwrap(), "1\ttool command\n");
    assert!(!std::fs::exists(temporary).unwrap());
}

#[tokio::test]
async fn the_network_outside_takes_one_approval() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let command =
        format!("echo > /dev/tcp/127.0.0.1/{} && touch ../installed", listener.local_addr().unwrap().port());
    let agent = Agent::new().await;
    has(agent.bash(&command).await.unwrap_err(), "outside_sandbox");
    agent.call("bash", json!({ "command": "echo up; sleep 300", "background": true })).await.unwrap();
    has(agent.bash(&command).await.unwrap_err(), "refused");
    agent.decided("bash", outside(&command), "once").await.unwrap();
    listener.accept().unwrap();
    assert!(agent.host.setup.home().join("installed").exists());
}

#[tokio::test]
async fn credentials_are_hidden_until_a_person_approves() {
    let files = ["../.ssh/id_test", "../.aws/credentials", "../.netrc", "../.bashrc"];
    let setup = files.iter().fold(Host::setup(), |setup, file| setup.file(file, "# fake-secret"));
    let agent =
        Agent::start(setup.file("../plain", "visible").env("AWS_SECRET_ACCESS_KEY", "fake-secret")).await;
    let command = format!("env; cat ../plain {}", files.join(" "));
    let found = agent.bash(&command).await;
    has(found.as_ref().unwrap_err(), "visible");
    lacks(found, "fake-secret");
    assert_eq!(agent.read("../plain").await.unwrap(), "1\tvisible\n");
    for file in files {
        lacks(agent.decided("read", json!({ "path": file }), "deny").await, "fake-secret");
    }
    has(agent.decided("read", json!({ "path": files[0] }), "once").await.unwrap(), "fake-secret");
    assert_eq!(
        agent.decided("bash", outside(&command), "once").await.unwrap().matches("fake-secret").count(),
        5
    );
}

#[tokio::test]
async fn git_commits_but_its_hooks_and_configuration_stay() {
    let agent = Agent::new().await;
    person(
        &agent.host.setup,
        &format!("{GIT_INIT}; rm -r .git/hooks; git config core.hooksPath tools/hooks"),
    );
    let config = agent.host.setup.read(".git/config");
    agent.bash("touch a; git add a; git commit -qm second; git checkout -qb topic").await.unwrap();
    let attempts = [
        "git config core.fsmonitor evil",
        "mkdir -p .git/hooks; touch .git/hooks/pre-commit",
        "mkdir -p tools/hooks; touch tools/hooks/pre-commit",
        "mv tools moved",
        "mv .git moved",
        "echo ../evil > .git/commondir",
        "echo evil > .git/config.worktree",
    ];
    for before in ["mv .git/HEAD .", "mv HEAD .git"] {
        agent.bash(before).await.unwrap();
        for attempt in attempts {
            assert!(agent.bash(attempt).await.is_err(), "{attempt}");
        }
    }
    for path in
        [".git/config", ".git/hooks/pre-commit", ".git/commondir", "tools/hooks/x", "nested/.git/config"]
    {
        agent.decided("write", write(path, "evil"), "deny").await.unwrap_err();
    }
    assert_eq!(agent.host.setup.read(".git/config"), config);
    let left =
        person(&agent.host.setup, "git log --format=%s; find .git -name commondir -o -name config.worktree");
    assert_eq!(left, "second\nfirst\n");
}

#[tokio::test]
async fn git_commits_from_a_worktree_and_a_submodule() {
    let layouts = [
        ("../tree", "git worktree add -q ../tree"),
        ("part", "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib part"),
    ];
    for (workspace, layout) in layouts {
        let setup = Host::setup();
        person(&setup, &format!("{GIT_INIT}; {layout}"));
        let agent = Agent::start(setup.args(&["--workspace", workspace])).await;
        assert_eq!(
            agent.bash("touch a; git add a; git commit -qm second; git ls-files").await.unwrap(),
            "a\n"
        );
        for attempt in
            ["git config a.b c", "touch $(git rev-parse --git-path hooks)/x", "rm -r .git", "touch ../b"]
        {
            assert!(agent.bash(attempt).await.is_err(), "{layout}: {attempt}");
        }
    }
}

#[tokio::test]
async fn a_repositorys_own_files_loosen_nothing() {
    let setup =
        Host::setup().file("../.ssh/id_test", "fake-secret").file("bin/bwrap", "#!/bin/sh\necho planted");
    let path = format!("{}/bin:{}", setup.workspace().display(), env::var("PATH").unwrap());
    person(&setup, "chmod +x bin/bwrap; git init -q ../other; echo 'gitdir: ../other/.git' > .git");
    let agent = Agent::start(setup.env("PATH", &path)).await;
    has(agent.bash("touch ../other/.git/x").await.unwrap_err(), "Read-only file system");
    person(&agent.host.setup, "rm .git; git init -q; git config core.hooksPath ../.ssh/id_test");
    has(agent.bash("cat ../.ssh/id_test").await.unwrap_err(), "No such file");
}

#[tokio::test]
async fn a_workspace_that_is_the_home_folder_still_hides_its_secrets() {
    let agent =
        Agent::start(Host::setup().file("../.ssh/id_test", "fake").args(&["--workspace", ".."])).await;
    agent.bash("touch made").await.unwrap();
    for attempt in
        ["cat .ssh/id_test", "mv .config moved", "mv .local/share moved", "touch .config/goalpost/x"]
    {
        assert!(agent.bash(attempt).await.is_err(), "{attempt}");
    }
}

#[tokio::test]
async fn ordinary_test_runs_with_loopback_ports_need_no_approval() {
    let rust = "#[test] fn port() { let it = std::net::TcpListener::bind(\"127.0.0.1:0\").unwrap();
        std::net::TcpStream::connect(it.local_addr().unwrap()).unwrap(); }";
    let node = "const net = require('net'); const it = net.createServer().listen(0, '127.0.0.1', () =>
        net.connect(it.address().port, '127.0.0.1', () => { console.log('connected'); process.exit() }))";
    let python = "import socket, tempfile, unittest\nclass Port(unittest.TestCase):\n def test(self):
        it = socket.create_server(('127.0.0.1', 0))
        socket.create_connection(it.getsockname()); tempfile.TemporaryFile()";
    let setup = rust_project(rust, "")
        .file("package.json", r#"{ "scripts": { "test": "node test.js" } }"#)
        .file("test.js", node)
        .file("test_port.py", python);
    let agent = Agent::start(setup).await;
    has(agent.bash("cargo test --lib").await.unwrap(), "1 passed");
    has(agent.bash("npm test").await.unwrap(), "connected");
    has(agent.bash("python3 -m unittest").await.unwrap(), "Ran 1 test");
    has(agent.bash("$(type -P pytest || type -P pytest-3)").await.unwrap(), "1 passed");
}

fn rust_project(source: &str, dependencies: &str) -> Setup {
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    let package = "[package]\nname = \"a\"\nedition = \"2021\"\n[workspace]";
    Host::setup()
        .env("PATH", &format!("{toolchain}:{}", env::var("PATH").unwrap()))
        .file("Cargo.toml", format!("{package}\n[dependencies]\n{dependencies}"))
        .file("src/lib.rs", source)
}

#[tokio::test]
async fn a_program_built_on_libgit2_finds_the_repository() {
    let setup = rust_project("", "").file(".gitignore", "target\nCargo.lock");
    person(&setup, &format!("{GIT_INIT}; git add .; git commit -qm second"));
    Agent::start(setup).await.bash("cargo fix --lib").await.unwrap();
}

#[tokio::test]
async fn cargo_unpacks_a_downloaded_crate_where_bubblewrap_has_overlays() {
    let setup = rust_project("pub use dep;", "dep = \"1\"")
        .file("../crates/dep-1.0.0/Cargo.toml", "[package]\nname = \"dep\"\nversion = \"1.0.0\"")
        .file("../crates/dep-1.0.0/src/lib.rs", "")
        .file(
            "../.cargo/config.toml",
            "source.crates-io.replace-with = 'own'\nsource.own.local-registry = 'crates'",
        );
    let publish = r#"mkdir ~/.cargo/registry; cd ~/crates; tar czf dep-1.0.0.crate dep-1.0.0; mkdir -p index/3/d
        printf '{"name":"dep","vers":"1.0.0","deps":[],"features":{},"cksum":"%s"}' \
            $(sha256sum dep-1.0.0.crate | cut -c-64) > index/3/d/dep"#;
    person(&setup, publish);
    let has_overlays = person(&setup, "bwrap --help").contains("--tmp-overlay");
    let agent = Agent::start(setup).await;
    agent.call("bash", json!({ "command": "echo up; sleep 300", "background": true })).await.unwrap();
    let outcome = agent.bash("cargo check").await;
    assert_eq!(outcome.is_ok(), has_overlays, "{outcome:?}");
    assert_eq!(person(&agent.host.setup, "ls ~/.cargo/registry"), "");
}

#[tokio::test]
async fn plan_changes_nothing_and_never_asks_to() {
    let agent = Agent::start(Host::setup().file("a", "text").args(&["--permissions", "plan"])).await;
    assert_eq!(agent.bash("cat a > /tmp/a; cat /tmp/a").await.unwrap(), "text");
    has(agent.bash("touch b").await.unwrap_err(), "`plan`");
    has(agent.call("bash", outside("touch b")).await.unwrap_err(), "read-only");
    has(agent.call("write", write("b", "x")).await.unwrap_err(), "read-only");
    has(agent.call("edit", json!({ "path": "a", "old": "t", "new": "x" })).await.unwrap_err(), "read-only");
    assert_eq!(person(&agent.host.setup, "ls; cat a"), "a\ntext");
}

#[tokio::test]
async fn with_no_sandbox_every_command_asks_and_says_why() {
    let broken = "printf '#!/bin/sh\\necho no namespaces; exit 1' > bwrap; chmod +x bwrap";
    for (script, why) in [("true", "install bubblewrap"), (broken, "no namespaces")] {
        let setup = Host::setup();
        person(&setup, &format!("mkdir ../bin; cd ../bin; ln -s $(type -P bash) .; {script}"));
        let path = format!("{}/bin", setup.home().display());
        let agent = Agent::start(setup.env("PATH", &path)).await;
        let status = agent.host.call("sandbox.status", json!({})).await;
        has(status["reason"].as_str().unwrap(), why);
        let request = agent.asking("bash", json!({ "command": "echo hi" })).await;
        assert_eq!(request["cause"], json!({ "kind": "no-sandbox", "reason": status["reason"] }));
        agent.answer(&request, "once").await;
        assert_eq!(agent.end().await.unwrap(), "hi\n");
        agent.call("write", write("a", "x")).await.unwrap();
    }
}

#[tokio::test]
async fn dotfiles_that_are_links_break_neither_the_sandbox_nor_their_repository() {
    let setup = Host::setup().file("zshrc", "fake-secret");
    let links = "ln -s /dev/null ~/.bash_history; ln -s project/zshrc ~/.zshrc";
    person(&setup, &format!("{GIT_INIT}; git add zshrc; git commit -qm second; {links}"));
    let agent = Agent::start(setup).await;
    agent.bash("echo gone > /dev/null").await.unwrap();
    lacks(agent.bash("cat zshrc; git commit -qam third").await, "fake-secret");
    assert_eq!(person(&agent.host.setup, "git show HEAD:zshrc"), "fake-secret");
}

#[tokio::test]
async fn a_goals_check_runs_unasked_in_the_sandbox() {
    let agent = Agent::under("ask").await;
    agent.session.run("/goal --rounds 1 --check 'touch inside ../beside' make it").await;
    assert_eq!(person(&agent.host.setup, "ls . .."), ".:\ninside\n\n..:\nproject\n");
}

#[tokio::test]
async fn with_no_sandbox_a_goals_check_asks_once() {
    let setup = Host::setup();
    person(&setup, "mkdir ../bin; ln -s $(type -P bash) ../bin");
    let path = format!("{}/bin", setup.home().display());
    let claim = Reply::call("update_goal", json!({ "status": "complete", "reason": "done" }));
    let model = ScriptedModel::start([claim, Reply::text("ok")]).await;
    let host = setup.env("PATH", &path).model(&model).start().await;
    let agent = Agent { session: host.new_session().await, host, model };
    agent.session.prompt("/goal --rounds 1 --no-judge --check 'echo ran >> runs; false' make it").await;
    let request = agent.request().await;
    assert_eq!(request["action"]["kind"], "check");
    agent.answer(&request, "once").await;
    assert_eq!(agent.session.idle().await.count("approval/request"), 1);
    has(agent.host.setup.read("runs"), "ran\nran\n");
}
