use goalpost_e2e::*;
use rustix::process::{Pid, Signal, kill_process};

use crate::*;

fn working() -> Reply {
    Reply::text("On it").then_keep_alive()
}

#[tokio::test]
async fn markdown_streams_and_follows_a_resize_and_a_diff_is_drawn() {
    let gate = Gate::new();
    let answer =
        Reply::text("## 计划\n\n- **one** 修复这个错误并且运行所有的测试\n").hold(&gate).then_text("- `two`");
    let model = ScriptedModel::start([edit(), answer]).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("count 到二");
    let screen = terminal.shows("• one 修复这个错误并且运行所有的测试").await;
    assert!(
        ["› count 到二", "✓ edit count.txt", "-one\n", "+two\n", " 计划\n", "Esc stop"]
            .iter()
            .all(|it| screen.contains(it)),
        "{screen}"
    );
    gate.open();
    terminal.shows("• two").await;
    assert!(terminal.tmux(&["capture-pane", "-pe"]).contains("[38;5;2m+two"));
    for (columns, rows) in [("1", "1"), ("7", "5"), ("24", "30")] {
        terminal.tmux(&["resize-window", "-x", columns, "-y", rows]);
        terminal.write("a");
    }
    terminal.shows(" • one 修复这个错误并且\n   运行所有的测试\n").await;
    terminal.has_draft("aaa").await;
}

#[tokio::test]
async fn no_color_is_heeded_and_neither_the_model_nor_the_log_drives_the_terminal() {
    let hostile = "\u{1b}]2;mine\u{7}\u{1b}[31m\u{1b}[2Jred";
    let model = ScriptedModel::start([
        Reply::call("bash", json!({ "command": format!("echo '{hostile}'") })),
        Reply::text(hostile),
    ])
    .await;
    let setup = project(&model).probes().env("NO_COLOR", "1");
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("go");
    terminal.shows("\n ␛]2;mine␇␛[31m␛[2Jred").await;
    terminal.send("/defect");
    assert!(!terminal.shows("! Goalpost hit a defect").await.contains("a probe's defect"));
    assert!(std::fs::read_to_string(setup.data_dir().join("tui.log")).unwrap().contains("a probe's defect"));
    assert_ne!(terminal.tmux(&["display", "-p", "#{pane_title}"]).trim(), "mine");
    let styled = terminal.tmux(&["capture-pane", "-pe"]);
    assert!(
        styled.contains("\u{1b}[1m") && (30..=38).all(|color| !styled.contains(&format!("\u{1b}[{color}"))),
        "{styled:?}"
    );
}

#[tokio::test]
async fn the_draft_takes_lines_pastes_completions_and_history() {
    let model = ScriptedModel::responding(|_| Reply::text("Noted.")).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.write("one");
    terminal.press(&["C-j"]);
    terminal.paste("two\nthree");
    terminal.press(&["M-Enter"]);
    terminal.write("@cou");
    terminal.shows("› count.txt").await;
    terminal.press(&["Tab", "Enter"]);
    assert_eq!(model.request(0).await.last_text(), "one\ntwo\nthree\n@count.txt ");

    terminal.send("!echo $((6 * 7))");
    terminal.shows("\n   42\n").await;
    terminal.write("/perm");
    terminal.shows("› /permissions").await;
    terminal.press(&["Enter"]);
    terminal.shows("› plan").await;
    terminal.press(&["Down", "Enter", "Enter"]);
    terminal.shows("ask · scripted/model").await;

    terminal.write("unsent");
    for (key, draft) in [
        ("Up", "/permissions ask"),
        ("Down", "unsent"),
        ("Up", "/permissions ask"),
        ("Up", "!echo $((6 * 7))"),
        ("Up", "one\ntwo\nthree\n@count.txt"),
    ] {
        terminal.press(&[key]);
        terminal.has_draft(draft).await;
    }
}

#[tokio::test]
async fn a_refused_draft_comes_back_and_one_key_sends_it_as_a_message() {
    let model = ScriptedModel::start([Reply::text("A picture.")]).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("/Users/me/a.png explain this");
    terminal.shows("Ctrl+T sends it as a message.").await;
    terminal.has_draft("/Users/me/a.png explain this").await;
    terminal.press(&["C-t"]);
    assert!(!terminal.shows("A picture.").await.contains("Unknown command"));
    assert_eq!(model.request(0).await.last_text(), "/Users/me/a.png explain this");
}

#[tokio::test]
async fn messages_queue_steer_and_come_back_during_a_turn() {
    let gate = Gate::new();
    let model =
        ScriptedModel::start([edit().hold(&gate), Reply::text("Steered."), Reply::text("Next.")]).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("go");
    model.request(0).await;
    terminal.send("later");
    terminal.send("now");
    terminal.shows("Queued: later\n Queued: now").await;
    terminal.press(&["C-g"]);
    terminal.has_draft("now").await;
    terminal.press(&["C-s"]);
    terminal.shows("Queued: later\n Steering: now").await;
    gate.open();
    terminal.shows("Next.").await;
    assert_eq!([model.request(1).await.last_text(), model.request(2).await.last_text()], ["now", "later"]);
}

#[tokio::test]
async fn approvals_and_questions_are_answered_only_on_purpose() {
    let question = Reply::call("question", json!({ "question": "Which port?", "options": ["80", "443"] }));
    let model =
        ScriptedModel::start([edit(), edit(), question.clone(), question, Reply::text("Over.")]).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &["--permissions", "ask"]).await;
    terminal.send("go");
    assert!(terminal.shows("4. Deny").await.contains("│ +two"));
    terminal.press(&["Enter"]);
    terminal.write("y, but not yet");
    terminal.press(&["Up", "Enter"]);
    assert!(model.request(1).await.last_text().contains("y, but not yet"));
    terminal
        .until("the second request", |screen| screen.contains("Denied") && screen.contains("4. Deny"))
        .await;
    assert_eq!(setup.read("count.txt"), "one\n");
    terminal.send("1");
    terminal.shows("2. 443").await;
    terminal.press(&["Down", "Down", "Enter"]);
    assert!(model.request(3).await.last_text().contains("443"));
    terminal
        .until("the second question", |screen| screen.contains("✓ question") && screen.contains("2. 443"))
        .await;
    terminal.send("8080");
    assert!(model.request(4).await.last_text().contains("8080"));
    assert_eq!(setup.read("count.txt"), "two\n");
}

#[tokio::test]
async fn sessions_are_opened_by_a_command_or_the_picker_and_scroll_back_through_older_pages() {
    let gate = Gate::new();
    let held = gate.clone();
    let respond = move |seen: &Seen| match seen.last_text() {
        "more" => Reply::text("Begun.\n\n").hold(&held).then_text("A line.\n\n".repeat(80) + "Ended."),
        text => Reply::text(format!("Echo {text}.")),
    };
    let model = ScriptedModel::responding(respond).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    for turn in 0..60 {
        session.prompt(&format!("turn {turn}")).await;
    }
    session.idle().await;
    host.new_session().await.run("another").await;
    let terminal = Terminal::open(&host.setup, &["--attach", "--continue"]).await;
    terminal.shows("Echo another.").await;
    terminal.send("/new");
    terminal.shows("What does done look like?").await;
    terminal.press(&["C-r"]);
    terminal.write("TURN");
    assert!(!terminal.shows("› turn 0").await.contains("another"));
    terminal.press(&["Enter"]);
    terminal.shows("Echo turn 59.").await;

    terminal.send("more");
    terminal.shows("Begun.").await;
    until("the first turn", async || {
        terminal.press(&["PageUp"]);
        terminal.screen().contains("Echo turn 0.")
    })
    .await;
    gate.open();
    let screen = terminal.lacks("Working").await;
    assert!(screen.contains("Echo turn 0.") && screen.contains("More below"), "{screen}");
    terminal.press(&["C-End"]);
    terminal.shows("Ended.").await;
}

#[tokio::test]
async fn every_exit_restores_the_terminal_and_stops_an_own_hosts_goal() {
    for signal in [None, Some(Signal::TERM), Some(Signal::HUP), Some(Signal::INT), Some(Signal::QUIT)] {
        let model = ScriptedModel::responding(|_| working()).await;
        let setup = project(&model);
        let terminal = Terminal::open(&setup, &[]).await;
        terminal.send("/goal tidy up");
        assert!(terminal.shows("On it").await.contains("◆ Goal active: tidy up"));
        signal.map_or_else(|| terminal.press(&["C-d"]), |signal| terminal.signal(signal));
        assert!(terminal.exited().await.contains("The goal has stopped"));
        assert_eq!(setup.sql("SELECT 1 FROM events WHERE body ->> 'type' = 'turn/end'").await, 1);
    }
}

#[tokio::test]
async fn a_panic_restores_the_terminal_stops_the_goal_and_prints_the_draft() {
    let model = ScriptedModel::responding(|_| working()).await;
    let setup = project(&model).probes();
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("/goal tidy up");
    terminal.shows("On it").await;
    terminal.write("a draft that cannot be drawn");
    let screen = terminal.exited_with(1).await;
    for said in ["not sent:\na draft that cannot be drawn\n", "The goal has stopped", "a defect of its own"] {
        assert!(screen.contains(said), "{screen}");
    }
    assert!(std::fs::read_to_string(setup.data_dir().join("tui.log")).unwrap().contains("a probe's defect"));
    assert_eq!(setup.sql("SELECT 1 FROM events WHERE body ->> 'type' = 'turn/end'").await, 1);
}

#[tokio::test]
async fn a_sub_task_is_opened_from_its_card_followed_live_and_left_without_stopping_it() {
    for args in [&["--permissions", "ask"][..], &["--permissions", "ask", "--attach"]] {
        let (gate, task) = (Gate::new(), |prompt| Reply::call("task", json!({ "prompt": prompt })));
        let model = ScriptedModel::start([
            task("Look"),
            Reply::call("glob", json!({ "pattern": "*.txt" })),
            Reply::text("Seen."),
            task("Count"),
            Reply::text("Counting")
                .hold(&gate)
                .and_call("write", json!({ "path": "count.txt", "content": "two" })),
            Reply::text("Written.").then_keep_alive(),
        ])
        .await;
        let host = project(&model).start().await;
        let terminal = Terminal::open(&host.setup, args).await;
        terminal.send("go");
        terminal.until("two cards", |screen| screen.matches("F2 shows its session").count() == 2).await;
        terminal.press(&["F2"]);
        let screen = terminal.shows("Counting").await;
        assert!(
            screen.contains("↳ task") && screen.contains("Esc back") && !screen.contains("› go"),
            "{screen}"
        );
        gate.open();
        assert!(terminal.shows("4. Deny").await.contains("│ +two"));
        terminal.send("1");
        assert!(terminal.shows("Written.").await.contains("✓ write count.txt"));
        terminal.press(&["F2"]);
        terminal.shows("✓ glob *.txt").await;
        terminal.press(&["F2"]);
        terminal.shows("Written.").await;
        terminal.press(&["Escape"]);
        assert!(terminal.shows("› go").await.contains("Esc stop"));
        terminal.press(&["C-d"]);
        assert!(terminal.exited().await.contains("The turn "));
    }
}

#[tokio::test]
async fn closing_the_window_stops_an_own_hosts_goal() {
    let model = ScriptedModel::responding(|_| working()).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("/goal tidy up");
    terminal.shows("On it").await;
    drop(terminal);
    until("the turn's end", async || {
        setup.sql("SELECT 1 FROM events WHERE body ->> 'type' = 'turn/end'").await == 1
    })
    .await;
    Terminal::open(&setup, &["--continue"]).await.shows("Goal active, not armed: tidy up").await;
}

#[tokio::test]
async fn attached_it_reconnects_and_leaves_a_goal_running() {
    let model = ScriptedModel::responding(|_| working()).await;
    let mut host = project(&model).start().await;
    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    terminal.send("/goal tidy up");
    terminal.shows("On it").await;
    host.kill().await;
    terminal.shows("Reconnecting").await;
    terminal.send("/goal resume");
    terminal.until("a refusal", |screen| screen.matches("cannot be reached").count() == 2).await;
    terminal.has_draft("/goal resume").await;
    host.restart().await;
    assert!(!terminal.shows("The host restarted.").await.contains("Reconnecting"));
    terminal.press(&["Enter"]);
    terminal.shows("Round 2").await;
    terminal.press(&["C-d"]);
    assert!(terminal.exited().await.contains("The goal goes on"));
    assert_eq!(only_session(&host).await.goal().await["armed"], true);
}

#[tokio::test]
async fn a_session_that_is_open_elsewhere_is_read_only_until_it_is_free() {
    let model = ScriptedModel::start([working(), Reply::text("Mine now.")]).await;
    let host = project(&model).start().await;
    let owner = Terminal::open(&host.setup, &[]).await;
    owner.send("go");
    owner.shows("On it").await;
    let place = format!("open in `goalpost tui` (process {})", owner.pid().as_raw_nonzero());
    assert!(only_session(&host).await.try_prompt("/help").await.unwrap_err().message.contains(&place));
    let reader = Terminal::open(&host.setup, &["--continue"]).await;
    assert!(reader.shows(&place).await.contains("› go"));
    reader.send("me too");
    reader.shows("Not sent.").await;
    owner.press(&["C-d"]);
    owner.exited().await;
    reader.lacks("open in").await;
    reader.press(&["Enter"]);
    reader.shows("Mine now.").await;
}

#[tokio::test]
async fn without_a_terminal_it_points_to_run() {
    let output = Host::setup().command().arg("tui").output().await.unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("goalpost run")
    );
}

#[tokio::test]
async fn a_huge_answer_and_a_huge_output_are_drawn_live_and_after_a_restart() {
    let flood = Reply::call("bash", json!({ "command": "yes | head -c 10000000" }));
    let answer = "Some **bold** words.\n\n".repeat(20_000) + "The end.";
    let model = ScriptedModel::start([flood, Reply::text(answer)]).await;
    let setup = project(&model);
    for args in [&[][..], &["--continue"]] {
        let terminal = Terminal::open(&setup, args).await;
        if args.is_empty() {
            terminal.send("go");
        }
        terminal
            .until("the answer's end", |screen| {
                screen.contains("Some bold words.\n\n The end.") && !screen.contains("Working")
            })
            .await;
        terminal.press(&["C-d"]);
        terminal.exited().await;
    }
}

#[tokio::test]
async fn edits_to_a_refused_or_a_recalled_draft_are_kept() {
    let model = ScriptedModel::start([Reply::text("Left alone.")]).await;
    let setup = project(&model);
    let terminal = Terminal::open(&setup, &[]).await;
    terminal.send("/etc/hosts: wipe it");
    terminal.shows("Ctrl+T sends it as a message.").await;
    terminal.write(" not");
    terminal.press(&["C-t"]);
    assert_eq!(model.request(0).await.last_text(), "/etc/hosts: wipe it not");
    terminal.write("draft");
    terminal.press(&["Up"]);
    terminal.write(" ever");
    for (key, draft) in [("Down", "draft"), ("Up", "/etc/hosts: wipe it not ever")] {
        terminal.press(&[key]);
        terminal.has_draft(draft).await;
    }
}

#[tokio::test]
async fn flags_hold_in_every_session_and_the_farewell_covers_them_all() {
    let model = ScriptedModel::responding(|_| working()).await;
    let host = project(&model).start().await;
    let other = host.new_session().await;
    other.prompt("/permissions full").await;
    other.prompt("elsewhere").await;
    let terminal = Terminal::open(&host.setup, &["--attach", "--permissions", "ask"]).await;
    terminal.send("/goal tidy up");
    terminal.shows("On it").await;
    terminal.send("/new");
    assert!(terminal.shows("What does done look like?").await.contains("ask · scripted/model"));
    terminal.press(&["C-r"]);
    terminal.write("elsewhere");
    terminal.shows("› elsewhere").await;
    terminal.press(&["Enter"]);
    assert!(terminal.shows("On it").await.contains("ask · scripted/model"));
    terminal.press(&["C-d"]);
    let screen = terminal.exited().await;
    assert!(screen.contains("The goal goes on") && screen.contains("The turn goes on"), "{screen}");
}

#[tokio::test]
async fn what_is_sent_just_before_quitting_arrives_or_is_printed() {
    let model = ScriptedModel::responding(|_| working()).await;
    let mut host = project(&model).start().await;
    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    terminal.press(&["lastword", "Enter", "C-d"]);
    assert!(terminal.exited().await.contains("The turn goes on"));
    assert_eq!(model.request(0).await.last_text(), "lastword");

    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    terminal.send("!sleep 600");
    terminal.shows("Running a command").await;
    terminal.press(&["C-d"]);
    assert!(!terminal.exited().await.contains("not accepted"));

    let terminal = Terminal::open(&host.setup, &["--attach"]).await;
    kill_process(Pid::from_raw(host.pid().try_into().unwrap()).unwrap(), Signal::STOP).unwrap();
    terminal.press(&["unheard", "Enter", "C-d"]);
    assert!(terminal.exited().await.contains("has not accepted this:\nunheard"));
    host.kill().await;
}
