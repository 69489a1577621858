use std::fs;

use goalpost_e2e::*;

use crate::agent::*;

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "path": path, "old": old, "new": new })
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[tokio::test]
async fn an_edit_keeps_every_other_byte() {
    let agent = Agent::new().await;
    let cases: [(&[u8], &[u8]); 5] = [
        (b"one\r\ntwo\r\nend", b"one\r\nnew\r\n2\r\nend"),
        (b"\xef\xbb\xbfone\ntwo\n", b"\xef\xbb\xbfone\nnew\n2\n"),
        (b"caf\xe9\none\ntwo\n\xa3", b"caf\xe9\none\nnew\n2\n\xa3"),
        (b"a\r\none\ntwo\nb\r\n", b"a\r\none\nnew\n2\nb\r\n"),
        (&utf16("\u{feff}é😀\r\none\r\ntwo"), &utf16("\u{feff}é😀\r\none\r\nnew\r\n2")),
    ];
    for (before, after) in cases {
        agent.host.setup.write("a.txt", before);
        has(agent.read("a.txt").await.unwrap(), "\tone\n");
        agent.call("edit", edit("a.txt", "one\ntwo", "one\nnew\n2")).await.unwrap();
        assert_eq!(fs::read(agent.host.setup.workspace().join("a.txt")).unwrap(), after);
    }
}

#[tokio::test]
async fn an_edit_that_is_unclear_changes_nothing_and_says_how_to_go_on() {
    let agent = Agent::start(Host::setup().file("a.txt", "x\nx\n")).await;
    has(agent.call("edit", edit("a.txt", "x", "y")).await.unwrap_err(), "occurs 2 times");
    has(agent.call("edit", edit("a.txt", "z", "y")).await.unwrap_err(), "Read the file");
    has(agent.call("edit", edit("b.txt", "x", "y")).await.unwrap_err(), "no file b.txt");
    agent.call("edit", json!({ "path": "a.txt", "old": "x", "new": "y", "all": true })).await.unwrap();
    let diff = "--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n-x\n-x\n+y\n+y\n";
    assert_eq!(agent.session.log().await.last("tool/result")["diff"], diff);
}

#[tokio::test]
async fn the_persons_change_is_not_overwritten_even_after_an_edit_or_a_restart() {
    let mut agent = Agent::start(Host::setup().file("a.txt", "one\n")).await;
    agent.read("a.txt").await.unwrap();
    agent.host.setup.write("a.txt", "one\nmine\n");
    has(agent.call("write", write("a.txt", "new")).await.unwrap_err(), "changed since you read it");
    agent.call("edit", edit("a.txt", "one", "two")).await.unwrap();
    agent.host.restart().await;
    has(agent.call("write", write("./a.txt", "new")).await.unwrap_err(), "changed since you read it");
    assert_eq!(agent.host.setup.read("a.txt"), "two\nmine\n");
    agent.read("a.txt").await.unwrap();
    agent.call("edit", edit("a.txt", "two", "three")).await.unwrap();
    agent.call("write", write("a.txt", "new")).await.unwrap();
    assert_eq!(agent.host.setup.read("a.txt"), "new");
}

#[tokio::test]
async fn a_change_keeps_the_mode_and_both_kinds_of_link() {
    let agent = Agent::start(Host::setup().file("run.sh", "old").file("one", "older")).await;
    person(&agent.host.setup, "chmod 750 run.sh; ln -s run.sh soft; ln one twin");
    for path in ["soft", "one", "deep/er/file"] {
        agent.call("write", write(path, "new")).await.unwrap();
    }
    let seen =
        person(&agent.host.setup, "stat -c %a run.sh; readlink soft; cat run.sh twin deep/er/file; ls -A");
    assert_eq!(seen, "750\nrun.sh\nnewnewnewdeep\none\nrun.sh\nsoft\ntwin\n");
}

#[tokio::test]
async fn a_write_through_a_link_that_leaves_the_workspace_asks_with_the_real_path() {
    let agent = Agent::new().await;
    person(&agent.host.setup, "mkdir ../other; ln -s ../other folder; ln -s ../other/new dangling");
    let real = agent.host.setup.home().join("other/new");
    for path in ["folder/new", "dangling", "missing/../../other/new", "~/other/new"] {
        let request = agent.asking("write", write(path, "x")).await;
        assert_eq!(
            (&request["action"]["path"], &request["cause"]["kind"]),
            (&json!(real), &json!("outside-workspace"))
        );
        agent.answer(&request, "deny").await;
        agent.end().await.unwrap_err();
    }
    assert!(!real.exists());
    agent.decided("write", write("dangling", "x"), "once").await.unwrap();
    assert_eq!(fs::read_to_string(real).unwrap(), "x");
}

#[tokio::test]
async fn what_is_no_text_file_is_named_and_never_waited_for() {
    let agent = Agent::start(Host::setup().file("a.bin", b"a\0b").args(&["--permissions", "full"])).await;
    person(&agent.host.setup, "mkfifo pipe; ln -s loop loop; truncate -s 65M huge");
    let causes = [
        ("pipe", "pipe"),
        ("/dev/zero", "device"),
        (".", "folder"),
        ("loop", "form a loop"),
        ("huge", "64 MiB"),
    ];
    for (path, cause) in causes {
        has(agent.read(path).await.unwrap_err(), cause);
        has(agent.call("write", write(path, "x")).await.unwrap_err(), cause);
    }
    has(agent.read("a.bin").await.unwrap_err(), "binary");
}

#[tokio::test]
async fn a_long_file_is_read_in_parts() {
    let text = format!("{}\n{}", "é".repeat(5_000), "line\n".repeat(2_500));
    let agent = Agent::start(Host::setup().file("long", text)).await;
    let first = agent.read("long").await.unwrap();
    has(&first, "8000 more bytes");
    assert!(first.ends_with("2000\tline\n[Lines 1-2000 of 2501. Continue with offset 2001.]"));
    assert_eq!(agent.call("read", json!({ "path": "long", "offset": 2501 })).await.unwrap(), "2501\tline\n");
    has(agent.call("read", json!({ "path": "long", "offset": 2502 })).await.unwrap_err(), "2501 lines");
}

#[tokio::test]
async fn an_image_reaches_the_model_as_an_image() {
    let agent = Agent::start(Host::setup().file("shot", b"\x89PNG\r\n\x1a\n")).await;
    has(agent.read("shot").await.unwrap(), "image/png");
    let sent = agent.model.request(1).await.messages;
    assert_eq!(sent.into_iter().flat_map(|message| message.images).collect::<Vec<_>>(), ["iVBORw0KGgo="]);
}

#[tokio::test]
async fn a_write_keeps_the_files_form_or_is_refused() {
    let agent = Agent::new().await;
    let cases: [(&[u8], Option<&[u8]>); 5] = [
        (b"a\r\nb\r\n", Some(b"x\r\ny\r\n")),
        (b"\xef\xbb\xbfa\n", Some(b"\xef\xbb\xbfx\ny\n")),
        (b"a\r\nb\n", Some(b"x\ny\n")),
        (b"caf\xe9\n", None),
        (&utf16("\u{feff}a\n"), None),
    ];
    for (before, after) in cases {
        agent.host.setup.write("a.txt", before);
        agent.read("a.txt").await.unwrap();
        let outcome = agent.call("write", write("a.txt", "x\ny\n")).await;
        assert_eq!(outcome.is_err_and(|refusal| refusal.contains("Use edit")), after.is_none());
        assert_eq!(fs::read(agent.host.setup.workspace().join("a.txt")).unwrap(), after.unwrap_or(before));
    }
}
