//! A full disk, and a database that is read-only, damaged or failing.

use std::{fs, io::Write, os::unix::fs::FileExt, path::Path};

use futures::future::join_all;
use goalpost_e2e::*;

use crate::bystander::Bystander;

const SERVE: &[&str] = &["--no-open", "--listen", "127.0.0.1:0"];
const FAIL_AT_STEP_END: &str = "CREATE TRIGGER broken BEFORE INSERT ON events WHEN new.body LIKE '%step/end%'
    BEGIN SELECT RAISE(ROLLBACK, 'worn out'); END";

/// Starts the host with these mounts of bubblewrap's, which hold for root as for anybody.
fn mount(setup: &mut Setup, mounts: &[&str]) {
    let bubblewrap =
        ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
    setup.wrapper = bubblewrap.iter().chain(mounts).map(ToString::to_string).collect();
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
fn assert_storage_refusal(refusal: Refusal, cause: &str) {
    assert_eq!((refusal.status, refusal.code.as_str()), (503, "storage"), "{refusal:?}");
    has(refusal.message, cause);
}

#[tokio::test]
async fn a_full_disk_is_named_and_work_goes_on_once_there_is_room() {
    let (bystander, gate) = (Bystander::default(), Gate::new());
    let answer = Reply::default().hold(&gate).then_text("Paid for, and so kept.");
    let model = bystander.model(move |_| answer.clone()).await;
    let mut setup = Host::setup().model(&model);
    let data = setup.data_dir();
    fs::create_dir_all(&data).unwrap();
    // Its log cannot be written either.
    mount(
        &mut setup,
        &["--size", "4194304", "--tmpfs", text(&data), "sh", "-c", "exec \"$@\" 2>/dev/full", "sh"],
    );
    let mut host = setup.start().await;
    let mut views =
        host.setup.processes().into_iter().map(|it| it.join("root").join(data.strip_prefix("/").unwrap()));
    let disk =
        views.find(|folder| folder.join("goalpost.db").exists()).expect("the small disk can be reached");

    let (other, idle, working) =
        (bystander.begin(&host).await, host.new_session().await, host.new_session().await);
    idle.prompt("/goal kept").await;
    working.prompt("go").await;
    working.prompt("queued").await;
    working.logged("request/header").await;
    let mut socket = host.socket().await;
    socket.send(json!({ "subscribe": working.id })).await;
    fs::File::create(disk.join("filler")).unwrap().write_all(&vec![0; 4 << 20]).unwrap_err();

    assert_storage_refusal(idle.try_prompt("/goal edit lost").await.unwrap_err(), "The disk is full");
    assert_storage_refusal(host.try_call("session.create", json!({})).await.unwrap_err(), "The disk is full");
    assert_eq!(idle.goal().await["objective"], "kept");
    gate.open();
    has(socket.next_of("refused").await["message"].as_str().unwrap(), "The disk is full");

    fs::remove_file(disk.join("filler")).unwrap();
    socket.events_through("turn/end").await;
    let log = working.log().await;
    assert_eq!(log.last("assistant/message")["text"], "Paid for, and so kept.");
    assert_eq!(log.last("request/usage")["usage"]["estimated"], true);
    has(log.last("turn/end")["message"].as_str().unwrap(), "The disk is full");
    assert_eq!(working.state().await["queue"][0]["content"][0]["text"], "queued");
    idle.prompt("/goal edit changed").await;
    bystander.finish(&other).await;
    assert!(host.listed().await.iter().all(|listed| listed["running"] == false));

    for file in ["goalpost.db", "goalpost.db-wal", "token"] {
        fs::copy(disk.join(file), data.join(file)).unwrap();
    }
    host.kill().await;
    host.setup.until_no_process().await;
    host.setup.wrapper.clear();
    host.restart().await;
    host.setup.assert_sound().await;
    assert_eq!((working.log().await, &idle.goal().await["objective"]), (log, &json!("changed")));
}

#[tokio::test]
async fn a_start_on_a_full_disk_names_the_folder_and_the_cause() {
    let mut setup = Host::setup();
    let data = setup.data_dir();
    fs::create_dir_all(&data).unwrap();
    mount(&mut setup, &["--size", "8192", "--tmpfs", text(&data)]);
    let (code, said) = setup.goalpost(SERVE).await;
    assert!(code == 1 && said.contains(text(&data)) && said.contains("The disk is full"), "{said}");
}

#[tokio::test]
async fn a_write_that_does_not_fit_in_the_workspace_leaves_the_file_as_it_was() {
    let write = |path| json!({ "path": path, "content": "x".repeat(100_000) });
    let calls = Reply::call("write", write("alone")).and_call("write", write("linked"));
    let model = ScriptedModel::start([calls, Reply::text("ok")]).await;
    let mut setup = Host::setup().key("permissions = \"full\"").model(&model);
    let workspace = setup.workspace();
    mount(&mut setup, &["--size", "65536", "--tmpfs", text(&workspace), "--chdir", text(&workspace)]);
    let host = setup.start().await;
    let session = host.new_session().await;
    session.prompt("/shell echo old | tee alone linked; ln linked twin").await;
    let log = session.run("go").await;
    assert_eq!(log.results().iter().filter(|result| result.contains("No space left")).count(), 2, "{log}");
    assert_eq!(
        session.prompt("/shell ls -A; cat *").await,
        "$ ls -A; cat *\nalone\nlinked\ntwin\nold\nold\nold"
    );
}

#[tokio::test]
async fn a_read_only_database_is_read_and_copied_and_refuses_writes() {
    let mut host = Host::keyless().await;
    let session = host.new_session().await;
    session.prompt("/goal kept").await;
    let (log, data, database) = (session.log().await, host.setup.data_dir(), host.setup.database());
    host.terminate().await;
    let before = fs::read(&database).unwrap();

    mount(&mut host.setup, &["--ro-bind", text(&data), text(&data)]);
    let (code, said) = host.setup.goalpost(SERVE).await;
    assert!(code == 1 && said.contains(text(&data)) && said.contains("Read-only file system"), "{said}");

    mount(&mut host.setup, &["--ro-bind", text(&database), text(&database)]);
    host.restart().await;
    assert_storage_refusal(
        session.try_prompt("/goal edit lost").await.unwrap_err(),
        "The database is read-only",
    );
    assert_eq!(session.log().await, log);
    assert_eq!(host.setup.goalpost(&["backup", "copy.db"]).await.0, 0);
    assert!(fs::read(&database).unwrap() == before);
}

#[tokio::test]
async fn a_file_that_is_no_database_or_is_cut_short_is_refused_untouched() {
    let mut host = Host::keyless().await;
    host.new_session().await.prompt("/goal kept").await;
    host.terminate().await;
    let whole = fs::read(host.setup.database()).unwrap();
    for damaged in ["not a database ".repeat(100).as_bytes(), &whole[..whole.len() / 2]] {
        fs::write(host.setup.database(), damaged).unwrap();
        for command in [SERVE, &["run", "/help"], &["backup", "copy.db"], &["doctor"]] {
            let (code, said) = host.setup.goalpost(command).await;
            assert!(
                code == 1 && said.contains("is damaged") && said.contains(text(&host.setup.data_dir())),
                "{said}"
            );
            assert!(fs::read(host.setup.database()).unwrap() == damaged, "{command:?}");
        }
        assert!(!host.setup.workspace().join("copy.db").exists());
    }
}

#[tokio::test]
async fn damage_to_one_session_is_named_and_spares_the_others() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let mut host = Host::with(&model).await;
    let (torn, garbled, sound) =
        (host.new_session().await, host.new_session().await, host.new_session().await);
    torn.run(&format!("first {}", "#".repeat(100_000))).await;
    garbled.run("/goal --rounds 1 second").await;
    let log = sound.run("/goal --rounds 1 third").await;
    host.terminate().await;
    host.setup.sql("UPDATE events SET body = '{\"type' WHERE session = 2 AND seq = 1").await;
    has(
        host.setup.goalpost(&["doctor"]).await.1,
        &format!("event 1 of session {} cannot be read", garbled.id),
    );
    host.setup.sql("UPDATE sessions SET state = '{\"seq' WHERE key = 3").await;
    // A page in the middle of the long message, as a disk loses one.
    let pages = fs::read(host.setup.database()).unwrap();
    let lost = pages.chunks(4096).enumerate().filter(|(_, page)| page[4..].iter().all(|byte| *byte == b'#'));
    let file = fs::File::options().write(true).open(host.setup.database()).unwrap();
    lost.for_each(|(number, _)| file.write_all_at(&[0; 4096], number as u64 * 4096).unwrap());

    host.restart().await;
    for session in [&torn, &garbled] {
        let refusal = session.try_call("session.history", json!({})).await.unwrap_err();
        assert_storage_refusal(refusal, "The database is damaged");
    }
    assert_eq!((sound.log().await, host.listed().await.len()), (log, 3));
    assert_eq!(host.call("goal.list", json!({})).await["goals"].as_array().unwrap().len(), 2);
    assert_eq!(sound.run("go on").await.last("turn/end")["outcome"], "completed");
    has(host.setup.goalpost(&["doctor"]).await.1, "FAIL database");
    garbled.call("session.delete", json!({})).await;
}

#[tokio::test]
async fn a_failed_commit_leaves_nothing_behind_and_fails_no_other_write() {
    let host = Host::keyless().await;
    let sessions = join_all((0..12).map(|_| host.new_session())).await;
    let trigger = "CREATE TRIGGER broken BEFORE INSERT ON events WHEN new.body LIKE '%lost%'
        BEGIN SELECT RAISE(ROLLBACK, 'worn out'); END";
    host.setup.sql(trigger).await;
    // All at once, so that they share transactions.
    let prompts = sessions.iter().zip([false, true].into_iter().cycle()).map(async |(session, fails)| {
        for _ in 0..10 {
            match fails {
                true => {
                    assert_storage_refusal(session.try_prompt("/goal lost").await.unwrap_err(), "worn out")
                }
                false => has(session.prompt("/goal").await, "No goal"),
            }
        }
        session.prompt("/goal kept").await;
        assert_eq!(session.log().await.len(), if fails { 3 } else { 23 });
    });
    join_all(prompts).await;
}

#[tokio::test]
async fn run_reports_a_commit_that_fails_in_mid_turn_and_the_turn_is_closed_unasked() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let host = Host::with(&model).await;
    host.setup.sql(FAIL_AT_STEP_END).await;
    for command in [&["run", "go"][..], &["run", "--attach", "go"]] {
        let (code, said) = host.setup.goalpost(command).await;
        assert!(code == 1 && said.contains("worn out"), "{said}");
    }
    host.setup.sql("DROP TRIGGER broken").await;
    let closed = async || host.listed().await.iter().filter(|listed| listed["running"] == false).count() == 2;
    until("both turns to be closed", closed).await;
}

/// A kill leaves the system's cache intact, so no other test would notice a commit that does not reach the disk.
#[tokio::test]
async fn the_connection_that_writes_events_syncs_every_commit() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    let tell =
        "CREATE TRIGGER tell BEFORE INSERT ON events WHEN (SELECT synchronous FROM pragma_synchronous) = 2
        BEGIN SELECT RAISE(ABORT, 'fully synchronous'); END";
    host.setup.sql(tell).await;
    has(session.try_prompt("/help").await.unwrap_err().message, "fully synchronous");
}
