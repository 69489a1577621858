//! Git in the sandbox, where it cannot change all that it wants to.

use goalpost_e2e::*;

use crate::agent::*;

const TWO_BRANCHES: &str = "mkdir part hooks; echo 1 | tee part/f hooks/f; git add .; git commit -qm one
    git checkout -qb other; echo 2 | tee part/f hooks/f; git commit -qam two; git checkout -q -";

#[tokio::test]
async fn a_checkout_from_a_subfolder_is_whole_or_does_not_happen() {
    let setup = Host::setup();
    person(&setup, &format!("{GIT_INIT}; {TWO_BRANCHES}"));
    let agent = Agent::start(setup.args(&["--workspace", "part"])).await;
    let state = || person(&agent.host.setup, "git status --porcelain; cat part/f hooks/f");
    has(agent.bash("git status; git log --format=%s").await.unwrap(), "one");
    has(agent.bash("git checkout other").await.unwrap_err(), "outside_sandbox");
    assert_eq!(state(), "1\n1\n");
    agent.decided("bash", outside("git checkout other"), "once").await.unwrap();
    assert_eq!(state(), "2\n2\n");
}

#[tokio::test]
async fn what_git_leaves_half_done_or_unsigned_is_a_failure_with_advice() {
    let agent = Agent::new().await;
    person(&agent.host.setup, &format!("{GIT_INIT}; {TWO_BRANCHES}; git config core.hooksPath hooks"));
    for command in ["git checkout other", "git branch --track topic other; true"] {
        has(agent.bash(command).await.unwrap_err(), "half done");
    }
    agent.bash("echo 'the log says: unable to unlink'").await.unwrap();
    let signed = "git -c gpg.program=false commit -S --allow-empty -m signed";
    has(agent.bash(signed).await.unwrap_err(), "outside_sandbox");
}

#[tokio::test]
async fn another_worktree_cannot_be_pruned() {
    let (agent, away) = (Agent::new().await, Host::setup());
    let tree = away.workspace().display().to_string();
    person(&agent.host.setup, &format!("{GIT_INIT}; git worktree add -q {tree}; git worktree add -q inner"));
    let listing = || person(&agent.host.setup, "find .git/worktrees/project | sort");
    let before = listing();
    agent.bash("git worktree prune; git -C inner commit -q --allow-empty -m second").await.unwrap();
    assert_eq!(listing(), before);
    person(&away, "git status");
}

#[tokio::test]
async fn hooks_that_an_included_file_names_are_guarded() {
    let agent = Agent::start(Host::setup().file(".gitconfig", "[core]\nhooksPath = .githooks\n")).await;
    person(&agent.host.setup, &format!("{GIT_INIT}; git config include.path ../.gitconfig"));
    agent.bash("mkdir -p .githooks; echo true > .githooks/pre-commit").await.unwrap_err();
    assert!(!agent.host.setup.workspace().join(".githooks/pre-commit").exists());
}
