//! Keys appear in no event, log, export or child's environment.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use goalpost_e2e::*;

/// Every secret here starts with it.
const SECRET: &str = "hush-";

fn with_secrets(model: &ScriptedModel) -> Setup {
    let setup = Host::setup().model(model).table("api_key_env = \"OWN_KEY\"").env("ORDINARY", "kept");
    let variables = ["OWN_KEY", "ANTHROPIC_API_KEY", "GOALPOST_TOKEN"];
    variables.into_iter().fold(setup, |setup, name| setup.env(name, &format!("{SECRET}{name}")))
}

/// The host finds this shell script under each of these names.
fn with_programs(setup: Setup, names: &[&str], script: &str) -> Setup {
    let folder = setup.home().join("bin");
    for name in names {
        setup.write(&format!("../bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    setup.env("PATH", &format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
}

#[tokio::test]
async fn no_key_is_stored_logged_or_exported_even_when_a_provider_echoes_it() {
    let model = ScriptedModel::responding(|seen| {
        let echo = format!("Bad credentials: {}", seen.headers["authorization"].to_str().unwrap());
        let job = json!({ "command": "env", "background": true });
        match seen.index % 4 {
            0 => Reply::call("bash", json!({ "command": "env" })).and_call("bash", job),
            1 => Reply::status(500, echo),
            2 => Reply::text("half").then_error(echo),
            _ => Reply::status(401, echo),
        }
    })
    .await;
    let host = with_secrets(&model).start().await;
    let pasted =
        json!({ "provider": "deepseek", "key": format!("{SECRET}pasted"), "baseUrl": model.base_url() });
    host.call("provider.connect", pasted).await;
    let session = host.new_session().await;
    for prompt in
        ["/shell env", "/goal --check 'env; false' ship", "/goal clear", "/model deepseek/any", "go"]
    {
        session.run(prompt).await;
    }
    let log = session.log().await;
    assert_eq!(
        log.all("turn/end").iter().filter(|end| end.to_string().contains("Bad credentials")).count(),
        2,
        "{log}"
    );
    for kind in ["command/done", "goal/check", "tool/result"] {
        has(json!(log.all(kind)).to_string(), "ORDINARY=kept");
    }

    let mut shown = vec![host.setup.log(), host.setup.goalpost(&["doctor"]).await.1];
    shown.push(host.setup.goalpost(&["run", "--json", "go"]).await.1);
    shown.extend(model.requests().into_iter().map(|request| request.body));
    for format in ["markdown", "jsonl"] {
        shown.push(session.call("session.export", json!({ "format": format })).await.to_string());
    }
    for method in ["host.info", "provider.list", "session.get", "goal.list"] {
        shown.push(session.call(method, json!({})).await.to_string());
    }
    for file in ["goalpost.db", "goalpost.db-wal"] {
        shown.push(String::from_utf8_lossy(&fs::read(host.setup.data_dir().join(file)).unwrap()).into());
    }
    for text in shown {
        assert!(!text.contains(SECRET), "{text:.3000}");
    }
}

#[tokio::test]
async fn neither_the_browser_nor_git_inherits_a_key() {
    let model = ScriptedModel::start([]).await;
    let setup = with_secrets(&model);
    let report = setup.workspace().join("environment");
    let setup = with_programs(
        setup,
        &["xdg-open", "git"],
        &format!("env > {0}.new; mv {0}.new {0}", report.display()),
    );
    let mut started = Vec::new();
    // The second `serve` joins the first.
    for command in [&["--listen", "127.0.0.1:0"][..], &["--listen", "127.0.0.1:0"], &["doctor"]] {
        started.push(setup.command().args(command).stdout(Stdio::null()).spawn().unwrap());
        let environment = eventually("the program to run", async || fs::read_to_string(&report)).await;
        assert!(environment.contains("PATH=") && !environment.contains(SECRET), "{environment}");
        fs::remove_file(&report).unwrap();
    }
}

#[tokio::test]
async fn the_git_that_takes_checkpoints_inherits_no_key() {
    let model = ScriptedModel::start([
        Reply::call("write", json!({ "path": "a", "content": "" })),
        Reply::text("ok"),
    ])
    .await;
    let (setup, path) = (with_secrets(&model), std::env::var("PATH").unwrap());
    let report = setup.home().join("environment");
    let script = format!("env >> {}\nPATH='{path}' exec git \"$@\"", report.display());
    let host = with_programs(setup, &["git"], &script).start().await;
    assert_eq!(host.new_session().await.run("go").await.last("checkpoint/end")["files"], 1);
    let environment = fs::read_to_string(report).unwrap();
    assert!(environment.contains("PATH=") && !environment.contains(SECRET), "{environment}");
}

#[tokio::test]
async fn the_browser_is_started_with_a_link_that_works_once_and_not_with_the_token() {
    let setup = Host::setup();
    let report = setup.workspace().join("link");
    let script = format!("printf %s \"$1\" > {0}.new; mv {0}.new {0}", report.display());
    let host = with_programs(setup, &["xdg-open"], &script).start().await;
    assert!(host.setup.command().output().await.unwrap().status.success());
    let link = eventually("the opener to run", async || fs::read_to_string(&report)).await;
    assert!(!link.contains(&host.token), "{link}");

    let http =
        reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let http = http.build().unwrap();
    let first = http.get(&link).send().await.unwrap();
    let page = first.headers()["location"].to_str().unwrap();
    assert!(page.starts_with("/s/") && page.ends_with(&format!("#token={}", host.token)), "{page}");
    assert_eq!(http.get(&link).send().await.unwrap().status(), 401);
}

#[tokio::test]
async fn an_attached_client_sends_nothing_to_whatever_takes_a_killed_hosts_port() {
    let mut host = Host::keyless().await;
    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    host.kill().await;
    terminal.shows("Reconnecting").await;
    let successor = tokio::net::TcpListener::bind(&host.address).await.unwrap();
    terminal.send("/help");
    let refused = terminal.until("a refusal", |screen| screen.matches("cannot be reached").count() == 2);
    tokio::select! {
        _ = successor.accept() => panic!("the client called the old address"),
        _ = refused => {}
    }
}
