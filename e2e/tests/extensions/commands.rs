use goalpost_e2e::*;

use crate::rig::*;

const FIX: &str = "---\ndescription: Fix issue #N\nargument-hint: [issue] [priority]\nallowed-tools: Bash(*)\n---\n\nFix $1 at $2.\nAll: $ARGUMENTS\n";

#[tokio::test]
async fn a_file_however_it_was_saved_is_listed_and_sends_a_logged_message() {
    let utf16: Vec<u8> = format!("\u{feff}{FIX}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let setup = Host::setup()
        .file(".goalpost/commands/fix.md", FIX)
        .file(
            ".claude/commands/git/Fix CI.MD",
            format!("\u{feff}\n{FIX}").replace('\n', " \r\n").replace(". \r", ".\r"),
        )
        .file("../.config/goalpost/commands/own.md", utf16);
    let rig = Rig::start(setup).await;
    let (list, help) = (rig.session.call("command.list", json!({})).await, rig.session.prompt("/help").await);
    let list = list["commands"].as_array().unwrap();
    assert!(list.is_sorted_by_key(|command| command["name"].as_str()));
    for name in ["fix", "git-fix-ci", "own"] {
        let info = json!({ "name": name, "description": "Fix issue #N", "hint": "[issue] [priority]" });
        assert!(list.contains(&info), "{name} in {list:?}");
        has(&help, &format!("/{name} [issue] [priority] — Fix issue #N"));
        let request = rig.next_request(&format!("/{name} 12 \"very $1\"")).await;
        assert_eq!(request.last_text(), "Fix 12 at very $1.\nAll: 12 \"very $1\"");
    }
    let log = rig.session.log().await;
    assert_eq!((&log.last("command/run")["name"], log.count("user/message")), (&json!("own"), 3));
    assert_eq!(rig.session.try_prompt("/fixed").await.unwrap_err().code, "unknown-command");
}

#[tokio::test]
async fn a_file_takes_no_name_that_is_taken_and_a_broken_one_is_named() {
    let broken = [
        ("open", "---\ndescription: a\n", "never closed"),
        ("empty", "---\ndescription: a\n---\n", "no text"),
        ("typo", "---\ncheck: true\ncots: 5\n---\na", "no `cots`"),
        ("budget", "---\ngoal: true\ntime: soon\n---\na", "`time: soon`"),
        ("spliced", "---\ncheck: make $ARGUMENTS\n---\na", "cannot use $ARGUMENTS"),
        ("numbered", "---\ncheck: test -f $1\n---\na", "cannot use $1"),
        ("quoted", "---\ncheck: echo \"it's ${2}\"\n---\na", "cannot use $2"),
        ("undashed", "---\ncheck:\n  echo one\n  false\n---\na", "one value or several"),
        ("indented", "---\ndescription: a\n  check: false\ngoal: true\n---\na", "`check:` is indented"),
    ];
    let setup = Host::setup()
        .file(".goalpost/commands/goal.md", "Taken over")
        .file(".goalpost/commands/größe.md", "a")
        .file(".goalpost/commands/same.md", "The project's")
        .file("../.config/goalpost/commands/same.md", "The person's");
    broken.iter().for_each(|(name, text, _)| setup.write(&format!(".claude/commands/{name}.md"), text));
    let rig = Rig::start(setup).await;
    has(rig.session.prompt("/goal").await, "No goal is currently set.");
    assert_eq!(rig.next_request("/same").await.last_text(), "The person's");
    let help = rig.session.prompt("/help").await;
    for part in ["goal.md is not used", "same.md is not used", "größe.md is not a command"] {
        has(&help, part);
    }
    for (name, _, cause) in broken {
        let message = rig.refusal(&format!("/{name}")).await;
        has(&message, &format!(".claude/commands/{name}.md"));
        has(&message, cause);
        has(&help, &message);
    }
}

#[tokio::test]
async fn a_link_pulls_in_no_secret() {
    let setup = Host::setup().file("docs/shared.md", "Shared");
    link(&setup, ".goalpost/commands/shared.md", "../../docs/shared.md");
    for (name, target) in [("a", "../.ssh/id_test"), ("b", "../notes/diary.md"), ("c", ".env")] {
        setup.write(target, "fake-secret");
        link(&setup, &format!(".goalpost/commands/{name}.md"), setup.workspace().join(target));
    }
    link(&setup, ".claude/commands", "../../notes");
    let rig = Rig::start(setup).await;
    for name in ["/a", "/b", "/c"] {
        has(rig.refusal(name).await, "may be private");
    }
    let help = rig.session.prompt("/help").await;
    lacks(&help, "fake-secret");
    lacks(&help, "diary");
    assert_eq!(rig.next_request("/shared").await.last_text(), "Shared");
}

#[tokio::test]
async fn a_check_of_several_lines_stops_at_a_failure_and_awk_keeps_its_fields() {
    let awk = r#"test "$(echo a | awk '{print $1}')" = a"#;
    let goal = format!(
        "---\ncheck: |\n  false\n  true\nchecks:\n- |\n  cd gone && make\n  true\n- {awk}\nrounds: 1\n---\nGo"
    );
    let rig = Rig::start(Host::setup().file("../.config/goalpost/commands/go.md", goal)).await;
    let log = rig.session.run("/go").await;
    assert_eq!(rig.session.goal().await["checks"], json!(["false\ntrue", "cd gone && make\ntrue", awk]));
    let runs = log.all("goal/check");
    assert_eq!(json!([runs[0]["passed"], runs[1]["passed"], runs[2]["passed"]]), json!([false, false, true]));
}
