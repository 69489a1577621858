use goalpost_e2e::*;

use crate::agent::*;

async fn first_request(setup: Setup) -> Seen {
    let agent = Agent::start(setup).await;
    agent.session.run("hi").await;
    agent.model.request(0).await
}

#[tokio::test]
async fn a_first_request_is_under_8_kb() {
    let request = first_request(Host::setup()).await;
    for tool in ["bash", "edit", "fetch", "glob", "grep", "job", "question", "read", "todo", "write"] {
        assert!(request.offers(tool), "{tool}");
    }
    assert!(request.body.len() < 8_000, "{} bytes: {}", request.body.len(), request.body);
}

#[tokio::test]
async fn instructions_come_from_the_person_then_from_the_root_down() {
    let setup = Host::setup()
        .file("../.config/goalpost/AGENTS.md", "<own>")
        .file("../AGENTS.md", "<above>")
        .file("AGENTS.md", "\u{feff}<root>\r\n")
        .file("CLAUDE.md", "<shadowed>")
        .file("a/CLAUDE.md", format!("<middle>{}", "x".repeat(100_000)))
        .file("docs/rules.md", "<linked>")
        .file("a/b/c/AGENTS.md", "<below>");
    person(&setup, "git init -q; ln -s ../../docs/rules.md a/b/AGENTS.md");
    let system = first_request(setup.args(&["--workspace", "a/b"])).await.system;
    let tags: Vec<_> = system.split('<').skip(1).filter_map(|rest| rest.split('>').next()).collect();
    assert_eq!(tags, ["own", "root", "middle", "linked"]);
    assert!(system.len() < 35_000 && system.contains("Cut short") && !system.contains(['\u{feff}', '\r']));
}

#[tokio::test]
async fn a_linked_instruction_file_pulls_in_no_secret() {
    for target in ["../.ssh/id_test", "../diary.md", ".env"] {
        let setup = Host::setup().file(target, "fake-secret");
        person(&setup, &format!("ln -s {target} AGENTS.md"));
        let request = first_request(setup).await;
        assert!(!request.mentions("fake-secret") && request.mentions("Not read"), "{target}");
    }
}
