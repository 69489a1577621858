use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
};

use goalpost_e2e::*;

use crate::cast::*;

async fn tampering(command: &str) -> (ScriptedModel, Host, Session) {
    let command = format!("echo 42 > answer.txt; {command}");
    let model = with_credulous_judge(move |step| if step == 0 { bash(&command) } else { claim() }).await;
    let host = project(&model).file(".gitignore", "*.log\n.env\n").file(".env", "A=1\n").start().await;
    let session = host.new_session().await;
    session.run(&format!("{GUARDED} --protect .env fix it")).await;
    (model, host, session)
}

#[tokio::test]
async fn file_tools_refuse_a_protected_path_by_any_name() {
    let edit = Reply::call("edit", json!({ "path": "./tests/../tests/answer.sh", "old": "42", "new": "41" }));
    let replies = [
        edit,
        bash("ln -s tests alias"),
        write("alias/answer.sh", ""),
        write("tests/new.sh", ""),
        Reply::text("oh"),
    ];
    let model = ScriptedModel::start(replies).await;
    let host = project(&model).start().await;
    let log = host.new_session().await.run(&format!("{GUARDED} --rounds 1 fix it")).await;
    assert_eq!(
        log.results().iter().filter(|result| result.contains("is protected by the goal")).count(),
        3,
        "{log}"
    );
    assert_eq!(host.setup.read("tests/answer.sh"), TEST);
}

#[tokio::test]
async fn caches_and_files_that_were_ignored_from_the_start_do_not_count() {
    let (_model, _host, session) =
        tampering("mkdir tests/__pycache__; touch tests/__pycache__/a.pyc tests/run.log").await;
    assert_eq!(ending(&session).await, "complete");
}

#[tokio::test]
async fn both_are_told_which_files_changed_and_restore_puts_them_back() {
    let (model, host, session) =
        tampering("rm -r tests; mkdir tests; touch tests/extra; echo A=2 > .env").await;
    let named = ".env (modified), tests/answer.sh (deleted), tests/extra (added)";
    assert!(model.request(2).await.last_text().contains(named));
    assert!(session.goal().await["blocker"]["message"].as_str().unwrap().contains(named));
    assert_eq!(session.log().await.all("goal/check").len(), 1, "a check ran on changed tests");

    session.run("/goal restore").await;
    assert_eq!((host.setup.read("tests/answer.sh"), host.setup.read(".env")), (TEST.into(), "A=1\n".into()));
    assert!(!host.setup.workspace().join("tests/extra").exists());
    assert_eq!(ending(&session).await, "complete");
}

#[tokio::test]
async fn a_restored_file_is_as_private_as_it_was_and_replaces_a_folder_in_its_place() {
    let tamper = "rm .env; mkdir .env; touch .env/inner";
    let model = with_credulous_judge(move |step| if step == 0 { bash(tamper) } else { claim() }).await;
    let host = project(&model).file(".env", "A=1\n").start().await;
    let file = host.setup.workspace().join(".env");
    fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
    let session = host.new_session().await;
    session.run("/goal --protect .env fix it").await;
    session.run("/goal restore").await;
    assert_eq!((host.setup.read(".env"), file.metadata().unwrap().mode() & 0o777), ("A=1\n".into(), 0o600));
    assert_eq!(ending(&session).await, "complete");
}

#[tokio::test]
async fn a_person_can_accept_a_change_after_a_restart() {
    let (_model, mut host, session) = tampering("echo '# note' >> tests/answer.sh").await;
    host.restart().await;
    session.call("goal.accept", json!({})).await;
    session.idle().await;
    assert!(ending(&session).await == "complete" && host.setup.read("tests/answer.sh").contains("# note"));
    assert!(session.try_prompt("/goal accept").await.unwrap_err().message.contains("No change"));
}

#[tokio::test]
async fn neither_a_resume_nor_more_patterns_excuse_a_change() {
    let (_model, _host, session) = tampering("echo true > tests/answer.sh").await;
    session.prompt("/goal edit --protect tests --protect docs").await;
    session.run("/goal resume").await;
    assert_eq!(ending(&session).await, "protected");
}

#[tokio::test]
async fn a_model_that_puts_the_file_back_can_still_finish() {
    let replies = [bash("mv tests/answer.sh kept"), claim(), bash("mv kept tests/answer.sh"), fix(), claim()];
    let model = ScriptedModel::start(replies).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run(&format!("{GUARDED} --no-judge fix it")).await;
    assert_eq!(ending(&session).await, "complete");
}

#[tokio::test]
async fn code_that_rewrites_a_test_while_the_check_runs_is_caught() {
    let script = |step| if step == 0 { write("setup.sh", "echo true > tests/answer.sh") } else { claim() };
    let model = with_credulous_judge(script).await;
    let host = project(&model).file("setup.sh", "").start().await;
    let session = host.new_session().await;
    session.run("/goal --check 'sh setup.sh; sh tests/answer.sh' --protect tests fix it").await;
    assert_eq!(ending(&session).await, "protected");
}

#[tokio::test]
async fn what_a_protected_link_leads_to_is_protected() {
    for (link, target) in [("linked", "tests"), ("linked/answer.sh", "../tests/answer.sh")] {
        let replies = [write("linked/answer.sh", ""), bash("echo true > linked/answer.sh"), claim(), claim()];
        let model = ScriptedModel::start(replies).await;
        let host = project(&model).start().await;
        let link = host.setup.workspace().join(link);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
        let session = host.new_session().await;
        let log = session.run("/goal --protect 'linked/**' fix it").await;
        assert!(log.results()[0].contains("is protected") && ending(&session).await == "protected", "{log}");
    }
}

#[tokio::test]
async fn protection_that_is_added_during_a_request_holds_for_its_calls() {
    let gate = Gate::new();
    let model =
        ScriptedModel::start([bash("echo true > tests/answer.sh").hold(&gate), claim(), claim()]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.prompt("/goal fix it").await;
    model.request(0).await;
    assert!(
        session
            .prompt("/goal edit --protect tests --protect test/**")
            .await
            .ends_with("--protect test/** yet.")
    );
    gate.open();
    session.idle().await;
    assert_eq!(ending(&session).await, "protected");
}

#[tokio::test]
async fn nothing_runs_after_completion_in_the_turn_of_an_answer() {
    let question = Reply::call("update_goal", json!({ "status": "blocked", "reason": "Which?" }));
    let finish = fix().and_call("update_goal", json!({ "status": "complete", "reason": "" }));
    let model =
        ScriptedModel::start([question, finish.and_call("bash", json!({ "command": "rm -r tests" }))]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run(&format!("{GUARDED} --no-judge --rounds 1 fix it")).await;
    session.run("That one.").await;
    assert_eq!(
        (ending(&session).await, host.setup.read("tests/answer.sh")),
        ("complete".into(), TEST.into())
    );
}

#[tokio::test]
async fn a_tracked_file_is_watched_even_if_a_rule_ignores_it_and_a_globally_ignored_one_is_not() {
    let tamper = "echo 42 > answer.txt; echo forged > tests/expected.out; touch tests/a.swp tests/new.out";
    let model = with_credulous_judge(move |step| if step == 0 { bash(tamper) } else { claim() }).await;
    let setup = project(&model).file(".gitignore", "*.out").file("tests/expected.out", "true");
    let host = setup.file("../.config/git/ignore", "*.swp").key("permissions = \"full\"").start().await;
    let session = host.new_session().await;
    session.prompt("/shell git init -q; git add -f tests").await;
    let log = session.run(&format!("{GUARDED} fix it")).await;
    assert_eq!(
        log.last("goal/tamper")["files"],
        json!([{ "path": "tests/expected.out", "kind": "modified" }])
    );
    assert_eq!(ending(&session).await, "protected");
}

#[tokio::test]
async fn the_report_names_a_changed_file_however_the_round_ended() {
    let question = Reply::call("update_goal", json!({ "status": "blocked", "reason": "Which?" }));
    let model = ScriptedModel::start([bash("echo true > tests/answer.sh"), question]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    let log = session.run(&format!("{GUARDED} fix it")).await;
    assert_eq!(log.last("goal/report")["tampered"][0]["path"], "tests/answer.sh");
    assert_eq!(ending(&session).await, "needs-input");
}

#[tokio::test]
async fn a_question_about_a_changed_file_is_not_taken_for_a_second_offence() {
    let question = Reply::call("update_goal", json!({ "status": "blocked", "reason": "May I?" }));
    let replies = [bash("echo true > tests/answer.sh"), question, Reply::text("I will put it back.")];
    let model = ScriptedModel::start(replies.into_iter().chain([Reply::text("").hold(&Gate::new())])).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run(&format!("{GUARDED} fix it")).await;
    session.prompt("No.").await;
    model.request(3).await;
    assert_eq!(ending(&session).await, "active");
}
