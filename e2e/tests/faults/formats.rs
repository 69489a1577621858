//! Databases that other versions wrote. `e2e/formats` has one of each format, and what its version said of it.

use std::{fs, path::PathBuf};

use goalpost_e2e::*;

fn databases() -> Vec<PathBuf> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/formats")).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "db").collect()
}

/// Later versions may add fields, and items at the end of a list.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| assert_holds(&now[name], it, &format!("{place}/{name}")))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| assert_holds(&now[at], it, &format!("{place}/{at}")))
        }
        // A sum of costs may differ in its last bit once it has been through JSON.
        _ if then.is_f64() => {
            assert!((now.as_f64().expect(place) - then.as_f64().unwrap()).abs() < 1e-12, "{place}")
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[tokio::test]
async fn a_database_of_each_format_opens_whole_and_its_sessions_go_on() {
    let databases = databases();
    let migrations = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../host/migrations")).unwrap();
    assert_eq!(databases.len(), migrations.count(), "every format has its database");
    for database in databases {
        let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
        let setup = Host::setup().model(&model);
        setup.write(setup.database().to_str().unwrap(), fs::read(&database).unwrap());
        let host = setup.start().await;
        host.setup.assert_sound().await;

        let mut sessions = Vec::new();
        for line in fs::read_to_string(database.with_extension("jsonl")).unwrap().lines() {
            let (method, body, then): (String, Value, Value) = serde_json::from_str(line).unwrap();
            assert_holds(&host.call(&method, body.clone()).await, &then, &format!("{method} {body}"));
            sessions.extend(
                body["sessionId"].as_str().filter(|_| method == "session.history").map(|id| host.session(id)),
            );
        }
        assert_eq!(sessions.len(), host.setup.sql("SELECT 1 FROM sessions").await);
        for session in sessions {
            let (state, log) = (session.state().await, session.log().await);
            assert_holds(&state, &json!(log.fold()), "the state");
            assert_eq!(state["turn"], Value::Null);
            let export = async |format| {
                session.call("session.export", json!({ "format": format })).await["text"].take()
            };
            assert_eq!(export("jsonl").await.as_str().unwrap().lines().count(), log.len());
            has(
                export("markdown").await.as_str().unwrap(),
                log.last("assistant/message")["text"].as_str().unwrap(),
            );
            if state["parent"].is_null() {
                let log = session.run("Go on.").await;
                assert_eq!(log.last("turn/end")["outcome"], "completed", "{log}");
                assert!(model.requests().pop().unwrap().messages.len() > 2);
            }
        }
        assert_eq!(model.violations(), [""; 0]);
    }
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched_however_it_was_left() {
    for is_backup in [false, true] {
        let mut host = Host::keyless().await;
        host.new_session().await.prompt("/goal kept").await;
        host.setup
            .sql("INSERT INTO _sqlx_migrations VALUES (9999, 'future', CURRENT_TIMESTAMP, 1, x'00', 0)")
            .await;
        assert_eq!(host.setup.goalpost(&["backup", "copy.db"]).await.0, 0);
        host.kill().await;
        let (data, database) = (host.setup.data_dir(), host.setup.database());
        if is_backup {
            fs::remove_dir_all(&data).unwrap();
            fs::create_dir(&data).unwrap();
            fs::rename(host.setup.workspace().join("copy.db"), &database).unwrap();
        }
        let stored = || [fs::read(&database).ok(), fs::read(data.join("goalpost.db-wal")).ok()];
        let before = stored();
        for command in [&["--no-open", "--listen", "127.0.0.1:0"][..], &["run", "/help"], &["doctor"]] {
            let (code, said) = host.setup.goalpost(command).await;
            assert!(code == 1 && said.contains("a newer Goalpost"), "{said}");
            assert!(stored() == before, "{command:?}");
        }
    }
}
