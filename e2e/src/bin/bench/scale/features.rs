//! What is timed on each input.

use std::fs;

use futures::future::{join, join_all};
use goalpost_e2e::*;

use super::trial::{Interface::*, Trial};
use crate::{
    Driven, FEWEST_SAMPLES, answers,
    inputs::{self, EASY_GOAL, LONG_GOAL, MCP_SERVER, NOTES, TABLE, ending},
    kept_alive, middle, peak_memory, text, timed,
};

const CLIENTS: usize = 10;

pub(super) async fn of_long_session(trial: &mut Trial) {
    let session = trial.session.clone();
    let body = |mut fields: Value| {
        fields["sessionId"] = json!(session);
        fields
    };
    let newest = ending("Change 0");
    start_up(trial).await;
    trial.call("Open", "session.open", body(json!({})), &newest).await;
    trial
        .repeat("Open", Tui, async |trial| {
            trial.in_terminal(async |terminal| drop(terminal.shows(&newest).await)).await.0
        })
        .await;
    trial.call("The oldest page", "session.history", body(json!({ "before": 200 })), "turn/start").await;
    trial.call("Search", "session.search", json!({ "query": "finished" }), "excerpt").await;
    trial.call("Changed files", "session.changes", body(json!({})), NOTES).await;
    trial.call("Export as Markdown", "session.export", body(json!({ "format": "markdown" })), &newest).await;
    trial.call("Export as JSON Lines", "session.export", body(json!({ "format": "jsonl" })), &newest).await;
    undo(trial, NOTES).await;
    let load = trial.turn_everywhere("One more turn", "Change 1").await;
    trial.record("Open, which replays it all", Acp, load);
    trial.command_in_clients("Changed files", "/diff", "of the notes on Change", None).await;
    trial.command_in_clients("Undo", "/undo", "Rewound the files", None).await;
    trial.command_in_clients("Compact", "/compact", "Compacted", None).await;
    trial
        .command_in_clients("Rewind to the start", "/rewind 2 --force", "Rewound the files", Some("/redo"))
        .await;
    approval(trial).await;
    let compacted = trial.command("/compact", "Compacted").await;
    trial.record("Compact", Rpc, compacted);
    let rewind = trial.command("/rewind 2 --force", "Rewound the files and the conversation").await;
    trial.record("Rewind to the start", Rpc, rewind);
    back_up(trial).await;
    fork_and_delete(trial).await;
    trial.command_in_clients("Fork", "/fork", "Forked", None).await;
}

/// The original stays, so every sample meets the same database.
async fn fork_and_delete(trial: &mut Trial) {
    let (session, mut forks, mut deletions) = (trial.session.clone(), Vec::new(), Vec::new());
    for _ in 0..FEWEST_SAMPLES {
        let mut copy = String::new();
        let fork = async |api: &Api| {
            copy = text(&api.session(&session).try_prompt("/fork").await.unwrap()["command"]["open"]);
        };
        forks.push(trial.beside_a_writer(fork).await);
        deletions.push(trial.beside_a_writer(async |api| delete(&api.session(&copy)).await).await);
    }
    for (feature, samples) in [("Fork", forks), ("Delete", deletions)] {
        let ((times, peaks), waits): ((Vec<_>, Vec<_>), Vec<_>) = samples.into_iter().unzip();
        let peak = peaks.into_iter().fold(0.0, f64::max);
        trial.record(feature, Rpc, (middle(times), peak));
        trial.record("Another session's slowest command meanwhile", Rpc, (middle(waits), peak));
    }
}

pub(super) async fn of_many_sessions(trial: &mut Trial, sessions: usize) {
    trial.session = inputs::sessions(&mut trial.host, sessions).await;
    let oldest = format!("Question {}", sessions - 1);
    start_up(trial).await;
    trial.call("List the newest 100", "session.list", json!({ "limit": 100 }), "Question 0").await;
    trial.call("List all", "session.list", json!({}), &oldest).await;
    trial
        .repeat("List all, and find one", Tui, async |trial| {
            let find = async |terminal: &Terminal| {
                terminal.press(&["C-r"]);
                terminal.write(&(sessions - 1).to_string());
                terminal.shows(&oldest).await;
            };
            trial.in_terminal(find).await.1
        })
        .await;
    trial
        .repeat("List all", Acp, async |trial| {
            let mut editor = trial.editor().await;
            let list = async {
                let listed = editor.call("session/list", json!({})).await;
                assert_eq!(listed["sessions"].as_array().unwrap().len(), sessions);
            };
            let sample = (timed(list).await, peak_memory(editor.pid()));
            editor.stop().await;
            sample
        })
        .await;
    trial.call("List workspaces", "workspace.list", json!({}), "project").await;
    trial.call("Search", "session.search", json!({ "query": oldest }), &oldest).await;
    trial
        .repeat("Continue the latest", Run, async |trial| {
            let prompt = trial.prompt("Question 1");
            trial.program(&["run", "--continue", &prompt], &ending(&prompt)).await
        })
        .await;
    back_up(trial).await;
    let deleted = trial.cold(async |driven| delete(&driven.session).await).await;
    trial.record("Delete", Rpc, deleted);
}

pub(super) async fn of_many_goals(trial: &mut Trial, goals: usize) {
    inputs::goals(&mut trial.host, goals).await;
    trial.call("List them", "goal.list", json!({}), "Question 0").await;
}

pub(super) async fn of_workspace(trial: &mut Trial, files: usize) {
    inputs::workspace(&trial.host.setup, files).await;
    trial.session = trial.host.new_session().await.id;
    let first = trial.turn("Change 0").await;
    trial.record("The first turn that changes a file", Rpc, first);
    trial.turn_everywhere("A later one", "Change 1").await;
    trial.call("Changed files", "session.changes", json!({ "sessionId": trial.session }), NOTES).await;
    undo(trial, NOTES).await;

    trial.turn_everywhere("A sub-task that changes a file", "Delegate 0").await;
    trial.turn_everywhere("`glob`", &format!("Find {}", files - 2)).await;

    let name = format!("{}.rs", files - 1);
    let (query, path) = (json!({ "sessionId": trial.session, "query": name }), format!("/{name}"));
    trial.call("Find a file for `@`", "workspace.files", query, &path).await;
    trial
        .repeat("Find a file for `@`", Tui, async |trial| {
            let mention = async |terminal: &Terminal| {
                terminal.write(&format!("@{name}"));
                terminal.shows(&path).await;
            };
            trial.in_terminal(mention).await.1
        })
        .await;

    let feature = "A goal of three rounds, with a check and a twentieth of the files protected";
    // The first session has not read what its sub-tasks wrote, and so may not replace it.
    trial.session = trial.host.new_session().await.id;
    trial.command_in_clients(feature, LONG_GOAL, "3 rounds is spent", Some("/new")).await;
    trial.session = trial.host.new_session().await.id;
    let rounds = trial.cold(async |driven| {
        driven.session.prompt(LONG_GOAL).await;
        let log = Log(driven.socket.events_through("goal/report").await);
        assert_eq!([log.count("goal/round"), log.count("goal/check"), log.count("goal/protect")], [3, 4, 1]);
        assert_eq!(log.last("goal/protect")["files"], files / 20 - 1);
    });
    let rounds = rounds.await;
    trial.record(feature, Rpc, rounds);

    let vault = fs::read_dir(trial.host.setup.data_dir().join("checkpoints")).unwrap().next().unwrap();
    let due = vault.unwrap().path().join("prune");
    let pruned = trial.cold(async |driven| {
        driven.session.call("session.delete", json!({})).await;
        until("the pruning", async || !due.exists()).await;
    });
    let pruned = pruned.await;
    trial.record("Delete a session, and prune its checkpoints", Rpc, pruned);

    trial.session = trial.host.new_session().await.id;
    trial
        .command_in_clients(
            "A goal that the judge accepts",
            &format!("/goal {EASY_GOAL}"),
            "It is.",
            Some("/new"),
        )
        .await;
    trial.repeat("Add a worktree", Rpc, async |trial| trial.command("/worktree", "goalpost/").await).await;
    trial.command_in_clients("Add a worktree", "/worktree", "goalpost/", None).await;
    trial
        .repeat("The same with git alone", Subcommand, async |trial| {
            let add = inputs::shell(&trial.host.setup, "git worktree add --detach \"$(mktemp -d -p ..)\"");
            (timed(add).await, 0.0)
        })
        .await;
}

pub(super) async fn of_turn(trial: &mut Trial, feature: &'static str, prompt: &str) {
    trial.session = trial.host.new_session().await.id;
    trial.turn_everywhere(feature, prompt).await;
}

pub(super) async fn of_diff(trial: &mut Trial, lines: usize) {
    // Each line is removed and added.
    trial.host.setup.write(TABLE, "an old row\n".repeat(lines / 2));
    of_turn(trial, "Make it", &format!("Rewrite {}", lines / 2)).await;
    let added = format!("\"added\":{}", lines / 2);
    trial.call("Changed files", "session.changes", json!({ "sessionId": trial.session }), &added).await;
    undo(trial, TABLE).await;
    trial.turn_everywhere("Make it with `edit`", "Edit 0").await;
}

pub(super) async fn of_extensions(trial: &mut Trial, count: usize) {
    inputs::extensions(&trial.host.setup, count);
    of_turn(trial, "A turn that reads a skill", "Skill 0").await;
    trial.repeat("`/help`", Rpc, async |trial| trial.command("/help", "command-0").await).await;
}

pub(super) async fn of_image(trial: &mut Trial, bytes: usize) {
    let image = json!({ "type": "image", "mediaType": "image/png", "data": "A".repeat(bytes / 3 * 4) });
    let content = json!({ "content": [{ "type": "text", "text": "Question 0" }, image] });
    let show = async |driven: &mut Driven| {
        driven.session.call("session.prompt", content.clone()).await;
        has(&answers(&mut driven.socket, 1).await[0], &ending("Question 0"));
    };
    trial
        .repeat("A turn with an image", Rpc, async |trial| {
            trial.session = trial.host.new_session().await.id;
            trial.cold(show).await
        })
        .await;
    trial.session = trial.host.new_session().await.id;
    let mut blocks = content["content"].clone();
    blocks[1]["mimeType"] = json!("image/png");
    let (_, turn) = trial.in_editor(blocks, &ending("Question 0")).await;
    trial.record("A turn with an image", Acp, turn);
}

pub(super) async fn of_mcp_call(trial: &mut Trial, bytes: usize) {
    trial
        .repeat("A call to a running server", Rpc, async |trial| {
            trial.host.restart().await;
            let session = trial.host.new_session().await;
            inputs::add_mcp_server(&session).await;
            let mut driven = Driven::resume(&trial.host, &session.id).await;
            (timed(inputs::ask(&mut driven, &format!("Echo {bytes}"))).await, peak_memory(trial.host.pid()))
        })
        .await;
    let server = format!("[mcp.all]\ncommand = 'node'\nargs = ['{MCP_SERVER}']");
    trial.host = Host::setup().key("permissions = 'full'").model(&trial.model).table(&server).start().await;
    of_turn(trial, "A turn that starts the server and calls it", &format!("Echo {bytes}")).await;
}

pub(super) async fn of_streams(trial: &mut Trial, sessions: usize) {
    trial
        .repeat("2,000 deltas in each, at once", Rpc, async |trial| {
            trial.host.restart().await;
            let (api, prompt) = (kept_alive(&trial.host), trial.prompt("Stream 2000"));
            let sessions = join_all((0..sessions).map(|_| api.new_session())).await;
            let mut clients = join_all((0..CLIENTS).map(|_| api.socket())).await;
            for client in &mut clients {
                for session in &sessions {
                    client.send(json!({ "subscribe": session.id, "after": 0 })).await;
                }
            }
            let prompts = join_all(sessions.iter().map(|session| session.prompt(&prompt)));
            let heard = join_all(clients.iter_mut().map(async |client| {
                assert!(
                    answers(client, sessions.len()).await.iter().all(|it| it.ends_with(&ending(&prompt)))
                );
            }));
            (timed(join(prompts, heard)).await, peak_memory(trial.host.pid()))
        })
        .await;
}

async fn start_up(trial: &mut Trial) {
    trial
        .repeat("Start", Subcommand, async |trial| {
            trial.host.terminate().await;
            (timed(trial.host.restart()).await, peak_memory(trial.host.pid()))
        })
        .await;
}

async fn approval(trial: &mut Trial) {
    let feature = "One more turn, with an approval";
    trial.command("/permissions ask", "ask").await;
    trial
        .repeat(feature, Rpc, async |trial| {
            let prompt = trial.prompt("Change 2");
            let turn = async |driven: &mut Driven| {
                driven.session.prompt(&prompt).await;
                let events = driven.socket.events_through("approval/request").await;
                let request = events.iter().find(|event| event["type"] == "approval/request").unwrap();
                driven
                    .session
                    .call("approval.answer", json!({ "request": request["seq"], "decision": "once" }))
                    .await;
                has(&answers(&mut driven.socket, 1).await[0], &ending(&prompt));
            };
            trial.cold(turn).await
        })
        .await;
    let prompt = trial.prompt("Change 2");
    let allow = async |terminal: &Terminal| {
        terminal.send(&prompt);
        terminal.shows("4. Deny").await;
        terminal.send("1");
        terminal.shows(&ending(&prompt)).await;
    };
    let (_, turn) = trial.in_terminal(allow).await;
    trial.record(feature, Tui, turn);
    let (_, turn) = trial.load_and_prompt("Change 2").await;
    trial.record(feature, Acp, turn);
    trial.command("/permissions workspace", "workspace").await;
}

async fn undo(trial: &mut Trial, file: &str) {
    trial
        .repeat("Undo", Rpc, async |trial| {
            let sample = trial.command("/undo", file).await;
            trial.command("/redo", file).await;
            sample
        })
        .await;
}

async fn back_up(trial: &mut Trial) {
    let file = trial.host.setup.home().join("backup.db");
    let sample = trial.program(&["backup", file.to_str().unwrap()], "backup.db").await;
    fs::remove_file(file).unwrap();
    trial.record("Back up", Subcommand, sample);
}

async fn delete(session: &Session) {
    session.call("session.delete", json!({})).await;
}
