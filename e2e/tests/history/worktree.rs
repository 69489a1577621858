use super::*;

const REPOSITORY: &str =
    "git init -qb main; mkdir sub; echo 0 > sub/a; echo 0 > gone; git add .; git commit -qm first";

#[tokio::test]
async fn sessions_work_apart_and_leave_branches_that_merge() {
    let (_model, host, session) = start(REPOSITORY).await;
    let answer = session.try_prompt("/worktree one").await.unwrap()["command"].take();
    let one = host.session(answer["open"].as_str().unwrap());
    let two = host.call("session.create", json!({ "workspace": "sub", "worktree": true })).await;
    let two = host.session(two["sessionId"].as_str().unwrap());
    one.run("$ echo one > sub/a; rm gone; echo new > new").await;
    assert_eq!(one.run("$ true").await.count("worktree/commit"), 1);
    let branch = two.run("$ echo two >> a").await.last("worktree/add")["branch"].as_str().unwrap().to_owned();

    assert_eq!(sh(&host, "git status --porcelain; cat sub/a"), "0");
    assert_eq!(sh(&host, &format!("git show {branch}:sub/a")), "0\ntwo");
    two.prompt("/undo").await;
    assert_eq!(sh(&host, &format!("git diff main {branch}")), "");
    for line in answer["text"].as_str().unwrap().lines().skip(1) {
        sh(&host, line.split_once(':').unwrap().1);
    }
    assert_eq!(sh(&host, "cat sub/a new; ls; git branch --list goalpost/one"), "one\nnew\nnew\nsub");
}

#[tokio::test]
async fn nothing_that_the_repository_configures_runs() {
    let (_model, host, session) = start(&format!(
        r#"echo '*.key filter=crypt' > .gitattributes; echo 0 > old.key; {REPOSITORY}
           printf '#!/bin/sh\ntouch "%s/ran"' "$HOME" > ../spy; chmod +x ../spy; mkdir -p .git/hooks
           for hook in post-checkout pre-commit post-commit reference-transaction post-index-change; do cp ../spy .git/hooks/$hook; done
           for key in filter.crypt.clean filter.crypt.smudge core.fsmonitor gpg.program; do git config $key "$HOME/spy"; done
           git config filter.crypt.required true; git config commit.gpgSign true; git config --global user.name Me"#
    ))
    .await;
    let session = opened(&host, &session, "/worktree safe").await;
    let log = session.run("$ echo 1 > sub/a; echo secret > new.key; touch old.key").await;
    assert_eq!(log.last("worktree/commit")["filtered"], json!(["new.key"]));
    assert!(!host.setup.home().join("ran").exists());
    assert_eq!(sh(&host, "git show --name-only --format=%an goalpost/safe"), "Me\n\nsub/a");
}

#[tokio::test]
async fn a_cancelled_turn_is_committed_and_another_branch_is_not() {
    let (model, host, session) = start(REPOSITORY).await;
    let session = opened(&host, &session, "/worktree work").await;
    session.prompt("$ echo 1 > sub/a # hang").await;
    model.request(1).await;
    session.cancel().await;
    session.logged("worktree/commit").await;
    let log = session.run("$ git switch -qc other; echo 2 > sub/a").await;
    assert_eq!(
        log.last("worktree/failure")["reason"],
        "the worktree is no longer on the branch goalpost/work"
    );
    assert_eq!(sh(&host, "git show goalpost/work:sub/a other:sub/a"), "1\n1");
}

#[tokio::test]
async fn a_worktree_that_cannot_be_made_says_why() {
    let (_model, host, session) = start("").await;
    let refused = host.try_call("session.create", json!({ "worktree": true })).await.unwrap_err();
    assert!(
        refused.code == "bad-request" && refused.message.contains("not in a git repository"),
        "{refused:?}"
    );
    sh(&host, "git init -q");
    assert!(refusal(&session, "/worktree").await.contains("no commit yet"));
    sh(&host, "git commit -q --allow-empty -m first");
    assert!(refusal(&session, "/worktree ../up").await.contains("letters, digits"));
    session.prompt("/worktree twice").await;
    assert!(refusal(&session, "/worktree twice").await.contains("goalpost/twice already exists"));
}

#[tokio::test]
async fn conflict_markers_are_never_committed() {
    let (_model, host, first) = start(&format!(
        "{REPOSITORY}; git config user.name Me; git config user.email me@example.com
         git switch -qc other; echo other > sub/a; git commit -qam other
         git switch -q main; echo main > sub/a; git commit -qam main"
    ))
    .await;
    for (name, command) in [
        ("pick", "git cherry-pick other"),
        ("staged", "git cherry-pick other; git add ."),
        ("revert", "git revert other; git add ."),
        ("squash", "git merge --squash other"),
    ] {
        let log =
            opened(&host, &first, &format!("/worktree {name}")).await.run(&format!("$ {command}")).await;
        assert!(log.last("worktree/failure")["reason"].as_str().unwrap().contains("conflict"), "{log}");
        assert_eq!(sh(&host, &format!("git show goalpost/{name}:sub/a")), "main");
    }
}

#[tokio::test]
async fn a_file_is_left_out_even_if_its_filter_is_configured_elsewhere() {
    let (_model, host, session) =
        start(&format!("echo '*.bin filter=lfs' > .gitattributes; {REPOSITORY}")).await;
    let log = opened(&host, &session, "/worktree large").await.run("$ echo 1 | tee a.bin sub/a").await;
    assert_eq!(log.last("worktree/commit")["filtered"], json!(["a.bin"]));
}

#[tokio::test]
async fn run_prints_the_answer_that_a_commit_follows() {
    let (_model, mut host, session) = start(REPOSITORY).await;
    let session = opened(&host, &session, "/worktree quiet").await;
    host.terminate().await;
    let run = host.setup.command().args(["run", "--session", &session.id, "$ echo 1 > sub/a"]).output();
    let printed = run.await.unwrap();
    assert_eq!(printed.stdout, b"ok\n");
    has(String::from_utf8_lossy(&printed.stderr), "Committed");
}
