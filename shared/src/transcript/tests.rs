use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    tool::{DiffLine, ToolRow, diff_lines, numbered_diff_lines},
    *,
};
use crate::goal::rows::GoalRow;

fn log(bodies: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<Event> {
    let event = |((kind, data), seq)| json!({"seq": seq, "time": 0, "type": kind, "data": data});
    bodies.into_iter().zip(1..).map(|entry| serde_json::from_value(event(entry)).unwrap()).collect()
}

fn run(id: &str, name: &str, args: Option<&str>) -> (&'static str, Value) {
    ("command/run", json!({"invocationId": id, "name": name, "args": args, "source": "web"}))
}

fn done(id: &str) -> (&'static str, Value) {
    ("command/done", json!({"invocationId": id, "kind": "success", "text": "ok"}))
}

fn message(source: &str) -> (&'static str, Value) {
    ("user/message", json!({"content": [{"type": "text", "text": "hi"}], "source": source}))
}

fn fold<'a>(without: &[View], events: impl IntoIterator<Item = &'a Event>) -> Transcript {
    let mut transcript = Transcript::new(without);
    for event in events {
        transcript.apply(event);
    }
    transcript
}

#[track_caller]
fn check(transcript: &Transcript, rows: &[&str], has_conversation: bool) {
    let outline = |node: &Arc<Node>| match &node.row {
        Row::Goal(GoalRow::Input(line)) => line.clone(),
        Row::Command(CommandRow { name, done, .. }) => {
            format!(
                "{} {}",
                if done.is_some() { "result" } else { "running" },
                name.as_deref().unwrap_or("?")
            )
        }
        other => format!("{other:?}"),
    };
    assert_eq!(transcript.nodes().map(outline).collect::<Vec<_>>(), rows);
    assert_eq!(transcript.has_conversation(), has_conversation);
}

#[test]
fn a_goal_run_gives_its_bubble_and_then_the_generic_row() {
    for (args, line) in [(None, "/goal"), (Some(" "), "/goal"), (Some("\n a\n  b \n"), "/goal\n a\n  b")] {
        let events = log([run("a", "goal", args), done("a")]);
        check(&fold(&[], &events[..1]), &[line, "running goal"], true);
        check(&fold(&[], &events), &[line, "result goal"], true);
    }
}

#[test]
fn other_commands_have_no_bubble_and_stay_on_the_hero() {
    check(&fold(&[], &log([run("a", "goals", None), done("a")])), &["result goals"], false);
}

#[test]
fn without_the_goal_view_only_the_generic_row_is_left() {
    check(&fold(&[View::Goal], &log([run("a", "goal", None), done("a")])), &["result goal"], false);
}

#[test]
fn a_window_with_only_the_result_invents_no_bubble_until_the_older_page() {
    let events = log([run("a", "goal", Some(" x")), done("a")]);
    let mut transcript = fold(&[], &events[1..]);
    check(&transcript, &["result ?"], false);
    transcript.apply(&events[0]);
    check(&transcript, &["/goal x", "result goal"], true);
}

#[test]
fn what_the_goal_tells_the_model_draws_nothing() {
    let events = log([("goal/change", json!({"action": "clear", "goal": null})), message("goal")]);
    check(&fold(&[], &events), &[], false);
}

fn turn(turn: u64) -> (&'static str, Value) {
    ("turn/start", json!({"source": "user", "turn": turn}))
}

#[test]
fn a_rewind_hides_rows_but_not_its_own_command_and_a_redo_brings_them_back() {
    let events = log([
        turn(1),
        run("a", "help", None),
        done("a"),
        run("b", "undo", None),
        ("history/rewind", json!({"to": 1})),
        ("rewind/end", json!({"undone": [], "conversation": 5})),
        done("b"),
        run("c", "redo", None),
        ("history/rewind", json!({"to": 5})),
        done("c"),
    ]);
    check(&fold(&[], &events[..7]), &["result undo", "Notice(Rewound)"], true);
    check(&fold(&[], &events), &["result help", "result redo"], true);
    check(&fold(&[], events.iter().rev()), &["result help", "result redo"], true);
}

#[test]
fn only_the_first_message_of_a_turn_opens_it() {
    let transcript = fold(&[], &log([turn(1), message("user"), message("user"), turn(2), message("user")]));
    assert_eq!([2, 3, 5].map(|seq| transcript.turn_opened_by(Seq(seq))), [Some(1), None, Some(2)]);
    assert_eq!([3, 5].map(|seq| transcript.turn_after(Seq(seq))), [Some(2), None]);
}

#[test]
fn a_removed_line_that_looks_like_a_header_is_still_a_removal() {
    let kinds: Vec<_> = diff_lines("--- a\n+++ b\n@@ -1 +1 @@\n--- x\n+y\n z\n").map(|line| line.0).collect();
    assert_eq!(kinds, [DiffLine::Hunk, DiffLine::Removed, DiffLine::Added, DiffLine::Context]);
}

#[test]
fn diff_lines_are_numbered_from_their_hunk() {
    let diff = "@@ -7,2 +9,3 @@ fn -1\n a\n-b\n\\ No newline at end of file\n+c\n+d\n";
    let numbers: Vec<_> = numbered_diff_lines(diff).map(|line| line.1).collect();
    assert_eq!(numbers, [None, Some(9), Some(8), None, Some(10), Some(11)]);
}

#[test]
fn a_call_reads_as_its_main_argument_and_its_options() {
    for (name, arguments, subject, options) in [
        ("grep", r#"{"path":"src","pattern":"a+","glob":null}"#, "a+", "path: src"),
        ("question", r#"{"question":"Which?","options":["a","b"]}"#, "Which?", "options: a · b"),
        ("job", r#"{"id":2,"stop":true}"#, "id: 2, stop: true", ""),
        ("todo", r#"{"items":[{"text":"a","status":"done"},{"text":"b","status":"active"}]}"#, "1/2 b", ""),
        ("read", r#"{"path":"#, r#"{"path":"#, ""),
    ] {
        let call =
            crate::message::ToolCall { call_id: "c".into(), name: name.into(), arguments: arguments.into() };
        let row = ToolRow { call, result: None, child: None };
        assert_eq!((row.subject(), row.options().join("|")), (subject.into(), options.into()));
    }
}

/// A log in which commands and tool calls overlap: each choice opens, closes or stands alone.
fn overlapping_log(choices: &[u8]) -> Vec<Event> {
    let mut open = Vec::new();
    log(choices.iter().zip(1u64..).map(|(choice, seq)| match choice {
        0 | 1 => {
            open.push(done(&seq.to_string()));
            run(&seq.to_string(), if *choice == 0 { "goal" } else { "help" }, None)
        }
        2 => {
            open.push(("tool/result", json!({"call": seq, "callId": "c", "content": [], "isError": false})));
            ("tool/call", json!({"callId": "c", "name": "read", "arguments": "{}"}))
        }
        3..=5 if !open.is_empty() => open.remove(usize::from(*choice) % open.len()),
        6 => ("turn/end", json!({"outcome": "cancelled"})),
        8 => ("history/rewind", json!({"to": seq * 2 / 3})),
        _ => message("user"),
    }))
}

proptest! {
    #[test]
    fn any_paging_equals_the_fold_of_the_whole_log(
        choices in prop::collection::vec(0u8..9, 1..60),
        opened_at: prop::sample::Index,
        page in 1usize..9,
        repeated in 0usize..4,
    ) {
        let events = overlapping_log(&choices);
        let cut = opened_at.index(events.len());
        let mut older = events[..cut].rchunks(page);
        let mut arrivals = Vec::new();
        for live in &events[cut.saturating_sub(repeated)..] {
            arrivals.extend(older.next().unwrap_or_default());
            arrivals.push(live);
        }
        arrivals.extend(older.flatten());

        let (paged, whole) = (fold(&[], arrivals), fold(&[], &events));
        prop_assert_eq!(paged.has_conversation(), whole.has_conversation());
        prop_assert!(paged.nodes().eq(whole.nodes()));
    }

    #[test]
    fn any_stretch_has_the_rows_that_the_whole_log_has_there(
        choices in prop::collection::vec(0u8..9, 1..60),
        ends: [prop::sample::Index; 2],
    ) {
        let events = overlapping_log(&choices);
        let [one, other] = ends.map(|end| end.index(events.len()));
        let stretch = &events[one.min(other)..=one.max(other)];
        let (whole, mut window) = (fold(&[], &events), fold(&[], &events[one..]));
        window.clear();
        window.learn_rewinds(&whole.timeline);
        for event in stretch {
            window.apply(event);
        }

        // A row that crosses an end of the stretch is drawn from the part that is loaded.
        let within = stretch[0].seq..=stretch[stretch.len() - 1].seq;
        let is_inside = |node: &&Arc<Node>| within.contains(&node.anchor.seq) && within.contains(&node.last);
        let is_whole = |node: &&Arc<Node>| whole.nodes.get(&node.anchor).is_some_and(|it| is_inside(&it));
        prop_assert!(window.nodes().filter(is_whole).eq(whole.nodes().filter(is_inside)));
    }
}
