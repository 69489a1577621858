use super::*;

#[tokio::test]
async fn undo_and_redo_are_exact_and_leave_the_repository_alone() {
    let (_model, host, session) = start(
        r#"git init -q; mkdir -p dir/deep empty nested; printf 'a\r\nb\xff' > crlf; echo x > dir/deep/x; echo f > file
           echo '* text eol=lf filter=spy' > .gitattributes; ln -s crlf link; echo s > secret; chmod 600 secret
           echo n > $'odd "\n*name'; echo run > run; chmod +x run; git add crlf; git commit -qm first
           git -C nested init -q; echo n > nested/inner; echo '*.log' > .gitignore
           git config filter.spy.clean 'touch ../ran'; git config core.fsmonitor 'touch ../ran'; echo l > a.log"#,
    )
    .await;
    let before = fingerprint(&host);
    session.run("$ echo new > crlf; rm -r dir file link secret odd*; echo d > dir; mkdir -p file/sub; echo y > file/sub/y; ln -s / link; chmod -x run; echo e > empty/e; echo m > nested/inner").await;
    let after = fingerprint(&host);
    assert_ne!(before, after);

    let text = session.prompt("/undo").await;
    assert!(text.contains("nested/inner") && !text.contains("Could not"), "{text}");
    assert_eq!(fingerprint(&host), before);
    session.prompt("/redo").await;
    assert_eq!(fingerprint(&host), after);
    assert!(!host.setup.home().join("ran").exists());
    assert_eq!(refusal(&session, "/redo").await, "There is no rewind to take back.");
}

#[tokio::test]
async fn the_persons_changes_are_kept_or_asked_about() {
    let (_model, host, session) = start("echo 0 > a; echo 0 > b; echo 0 > mine").await;
    session.run("$ echo 1 > a; echo 1 > b").await;
    sh(&host, "echo me > mine; echo me > a");
    session.run("$ echo 2 >> a; echo 2 > c").await;
    sh(&host, "echo me > c");
    let state = || sh(&host, "tail -n9 * | xargs");
    let edited = state();

    let message = refusal(&session, "/rewind 1").await;
    assert!(message.contains("Changed since:\n  a\n  c\n"), "{message}");
    assert_eq!(state(), edited);
    assert!(session.prompt("/rewind 1 --keep").await.contains("Kept as they are:\n  a\n  c"));
    assert_eq!(sh(&host, "cat a b c mine | xargs"), "me 2 0 me me");
    session.prompt("/redo").await;
    session.prompt("/rewind --force 1").await;
    assert_eq!(sh(&host, "cat * | xargs"), "0 0 me");
    session.prompt("/redo").await;
    assert_eq!(state(), edited);
}

#[tokio::test]
async fn files_and_conversation_go_back_together_or_alone() {
    let (model, host, session) = start("").await;
    for prompt in ["> a first", "> a second", "> a third"] {
        session.run(prompt).await;
    }
    session.prompt("/rewind 3 --files").await;
    assert_eq!((host.setup.read("a"), session.log().await.count("history/rewind")), ("second".into(), 0));
    session.prompt("/rewind 2 --conversation").await;
    assert_eq!(host.setup.read("a"), "second");
    assert!(refusal(&session, "/rewind 3").await.contains("no longer in the conversation"));
    session.run("hello").await;
    let seen = model.requests().pop().unwrap();
    assert!(seen.mentions("> a first") && !seen.mentions("> a second"));

    assert!(refusal(&session, "/redo").await.contains("/redo --files"));
    session.prompt("/undo").await;
    session.prompt("/undo").await;
    assert_eq!(
        (sh(&host, "ls"), refusal(&session, "/undo").await),
        ("".into(), "There is nothing to undo.".into())
    );
    session.prompt("/redo").await;
    session.run("hello again").await;
    assert!(model.requests().pop().unwrap().mentions("> a first"));
    assert_eq!(host.setup.read("a"), "second");
}

#[tokio::test]
async fn ignored_files_that_a_file_tool_wrote_are_restored() {
    let (_model, host, session) =
        start("printf '.env\\n*.log\\nout/' > .gitignore; echo old > .env; chmod 600 .env; mkdir out; echo old > out/a").await;
    let before = fingerprint(&host);
    for prompt in ["~ .env new", "~ out/a new", "> out/b new", "> new.log new"] {
        session.run(prompt).await;
    }
    assert_eq!(sh(&host, "cat .env out/* new.log | xargs"), "new new newnew");
    session.prompt("/rewind 1").await;
    assert_eq!(fingerprint(&host), before);
}

#[tokio::test]
async fn a_change_of_ignore_rules_neither_adds_nor_deletes_a_file() {
    let (_model, host, session) = start("echo .env > .gitignore; echo key > .env; echo 0 > notes").await;
    let before = fingerprint(&host);
    session.run("$ echo notes > .gitignore; echo 1 > notes").await;
    session.prompt("/undo").await;
    assert_eq!(fingerprint(&host), before);
}

#[tokio::test]
async fn what_cannot_be_restored_is_listed_and_no_symlink_is_followed() {
    let (_model, host, session) =
        start("mkdir dir ../away; echo 0 > dir/a; echo 0 > b; truncate -s 40M huge; git init -q nested; mkdir target").await;
    session.run("$ echo 1 > dir/a; echo 1 > b; rm -r huge nested target").await;
    session.run("> ../outside text").await;
    sh(&host, "rm -r dir; echo 1 > ../away/a; ln -s ../away dir");
    let text = session.prompt("/rewind 1 --force").await;
    let failures = text.split_once("Could not restore:").unwrap().1;
    for failure in [
        "huge (too large",
        "outside (outside the checkpoint)",
        "nested/.git (",
        "target (",
        "dir/a (dir is no longer a folder)",
    ] {
        assert!(failures.contains(failure), "{text}");
    }
    assert_eq!(sh(&host, "cat ../away/a b | xargs"), "1 0");
}

#[tokio::test]
async fn in_a_home_folder_it_says_so_once_and_goes_on() {
    let (_model, host, _) = start("").await;
    let created = host.call("session.create", json!({ "workspace": host.setup.home() })).await;
    let session = host.session(created["sessionId"].as_str().unwrap());
    session.run("> a 1").await;
    let log = session.run("> b 2").await;
    assert_eq!(
        log.all("checkpoint/unavailable"),
        [&json!({ "turn": 1, "reason": "the workspace is a home folder, or holds one" })]
    );
    assert!(session.prompt("/diff").await.contains("home folder"));
    assert!(refusal(&session, "/rewind 2 --files").await.contains("home folder"));
    let text = session.prompt("/undo").await;
    assert!(text.starts_with("Rewound the conversation") && text.contains("not restored"), "{text}");
    assert_eq!(sh(&host, "cat ../a ../b"), "12");
}

#[tokio::test]
async fn bad_arguments_name_their_cause() {
    let (_model, _host, session) = start("").await;
    session.run("hello").await;
    for (command, cause) in [
        ("/rewind", "Name a turn"),
        ("/rewind 0", "no turn `0`"),
        ("/rewind 2", "has 1 turn."),
        ("/rewind 1 --keep --force", "`--force`"),
        ("/undo 1", "`1`"),
        ("/diff x", "no turn `x`"),
        ("/fork 9", "no turn `9`"),
    ] {
        assert!(refusal(&session, command).await.contains(cause), "{command}");
    }
}

#[tokio::test]
async fn the_only_copy_of_a_renamed_ignored_file_is_not_removed_unasked() {
    let (_model, host, session) = start("echo .env > .gitignore; echo key > .env").await;
    session.run("$ mv .env .env.local").await;
    let message = refusal(&session, "/undo").await;
    assert!(message.contains("\n  .env.local\n") && message.contains("only copy:\n  .env\n"), "{message}");
    assert_eq!(host.setup.read(".env.local"), "key\n");
    let text = session.prompt("/undo --force").await;
    assert!(text.contains("Removed:\n  .env.local") && !text.contains("Restored"), "{text}");
}

#[tokio::test]
async fn a_file_that_was_moved_out_of_the_ignored_ones_is_not_removed_unasked() {
    let script = "printf '.env\\ndata/' > .gitignore; mkdir data; echo key > .env; echo rows > data/raw; echo a > a; sleep 0.1";
    let (_model, host, session) = start(script).await;
    session.run("$ mv a b; cp .env copy").await;
    session.prompt("/undo").await;
    assert_eq!(host.setup.read("a"), "a\n");
    session.run("$ mv .env .env.bak; echo other > .env; mv data/raw raw; echo more >> raw; rm a").await;
    has(refusal(&session, "/undo").await, "Changed since:\n  .env.bak\n  raw\n");
    assert_eq!(sh(&host, "cat .env.bak raw | xargs"), "key rows more");
}

#[tokio::test]
async fn the_to_do_list_goes_back_and_forth_with_the_conversation() {
    let set = |text| Reply::call("todo", json!({ "items": [{ "text": text, "status": "active" }] }));
    let model = ScriptedModel::start([set("one"), Reply::text("ok"), set("two"), Reply::text("ok")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.run("first").await;
    session.run("second").await;
    for (command, text) in
        [("/undo", Some("one")), ("/undo", None), ("/redo", Some("one")), ("/redo", Some("two"))]
    {
        session.prompt(command).await;
        assert_eq!(session.state().await["todos"][0]["text"].as_str(), text, "{command}");
    }
}
