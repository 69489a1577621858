use goalpost_e2e::*;

use crate::rig::*;

fn skill(name: &str, description: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: >\n  {description}\nmetadata:\n  version: 1\n---\nSteps of {name}."
    )
}

#[tokio::test]
async fn a_skill_is_listed_in_a_line_and_read_on_demand() {
    let own = "../.config/goalpost/skills/release";
    let setup = Host::setup()
        .file(
            ".claude/skills/pdf/SKILL.md",
            format!("\u{feff}{}", skill("pdf", "Fills forms")).replace('\n', "\r\n"),
        )
        .file(".goalpost/skills/bare/SKILL.md", "No front matter")
        .file(&format!("{own}/SKILL.md"), skill("release", "Cuts a release"))
        .file(&format!("{own}/notes/list.txt"), "The checklist")
        .file("../private/SKILL.md", skill("private", "fake-secret"))
        .file("../.ssh/id_test", "fake-secret");
    link(&setup, ".goalpost/skills/outside", setup.home().join("private"));
    link(&setup, ".claude/skills/pdf/key", setup.home().join(".ssh/id_test"));
    let rig = Rig::start(setup).await;
    let first = rig.next_request("hi").await.body;
    has(&first, "- pdf: Fills forms\\n- release: Cuts a release");
    lacks(&first, "Steps of");
    has(rig.call("skill", json!({ "name": "pdf" })).await, "Steps of pdf.");
    has(rig.call("skill", json!({ "name": "release" })).await, "notes/list.txt");
    assert_eq!(
        rig.call("skill", json!({ "name": "release", "file": "notes/list.txt" })).await,
        "The checklist"
    );
    for (name, file) in
        [("release", "../../config.toml"), ("pdf", "key"), ("pdf", "../../../../.ssh/id_test")]
    {
        has(rig.call("skill", json!({ "name": name, "file": file })).await, "no such file");
    }
    assert!(rig.model.requests().iter().all(|request| !request.body.contains("fake-secret")));
    let listed = rig.session.prompt("/skills").await;
    has(&listed, "skills/bare: not offered: its front matter has no description");
    has(&listed, "skills/outside: not offered: it links to");
}

#[tokio::test]
async fn the_list_is_bounded_and_absent_when_there_is_no_skill() {
    let rig = Rig::start(Host::setup()).await;
    assert!(!rig.next_request("hi").await.offers("skill"));
    for name in (0..150).map(|number| format!("s{number}")) {
        rig.host
            .setup
            .write(&format!(".goalpost/skills/{name}/SKILL.md"), skill(&name, &"long ".repeat(900)));
    }
    let request = rig.next_request("hi").await;
    assert!(request.offers("skill") && request.body.len() < 19_000, "{} bytes", request.body.len());
    has(rig.session.prompt("/skills").await, "more than 100 skills");
}

#[tokio::test]
async fn a_long_skill_is_read_in_parts() {
    let text = format!("{}\n{}The last step.", skill("long", "Goes on"), "A step.\n".repeat(8000));
    let rig = Rig::start(Host::setup().file(".goalpost/skills/long/SKILL.md", text)).await;
    let start = rig.call("skill", json!({ "name": "long" })).await;
    let offset: usize = start.rsplit_once("offset ").unwrap().1.trim_end_matches(".]").parse().unwrap();
    has(rig.call("skill", json!({ "name": "long", "offset": offset })).await, "The last step.");
}
