use goalpost_e2e::*;

use crate::cast::*;

const DOLLAR_A_MILLION: &str = "models.model.usd_per_million = { input = 1, cached_input = 1, output = 1 }";

#[tokio::test]
async fn a_spent_budget_survives_a_restart_and_carries_on_when_raised() {
    let model = ScriptedModel::responding(|request| {
        write("draft.txt", request.index.to_string()).usage(1_000_000, 0)
    })
    .await;
    let mut host = project(&model).table(DOLLAR_A_MILLION).start().await;
    let session = host.new_session().await;
    session.run("/goal --cost 2.5 fix it").await;
    assert_eq!((ending(&session).await, model.requests().len()), ("cost".into(), 3));
    host.restart().await;
    assert!(session.try_prompt("/goal resume").await.unwrap_err().message.contains("$2.50 is spent"));
    session.call("goal.edit", json!({ "cost": 5 })).await;
    session.run("/goal resume").await;
    assert_eq!((&session.goal().await["spend"]["cost"], model.requests().len()), (&json!(5.0), 5));
}

#[tokio::test]
async fn a_cost_budget_needs_a_price_at_every_request() {
    let gate = Gate::new();
    let model = ScriptedModel::start([fix().hold(&gate)]).await;
    let host = project(&model).table(DOLLAR_A_MILLION).start().await;
    let session = host.new_session().await;
    session.prompt("/goal --cost 5 fix it").await;
    model.request(0).await;
    session.prompt("/model scripted/unpriced").await;
    gate.open();
    session.idle().await;
    assert_eq!((ending(&session).await, model.requests().len()), ("cost".into(), 1));
    session.prompt("/goal clear").await;
    assert!(session.try_prompt("/goal --cost 5 fix it").await.unwrap_err().message.contains("price"));
}

#[tokio::test]
async fn time_is_checked_between_the_steps_of_a_round() {
    let model = ScriptedModel::responding(|_| bash("sleep 1; date +%N")).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal --time 1s fix it").await;
    assert!(ending(&session).await == "time" && model.requests().len() <= 1);
}

#[tokio::test]
async fn time_is_checked_between_the_calls_of_a_step_and_of_a_sub_task() {
    let calls = || bash("sleep 2").and_call("write", json!({ "path": "answer.txt", "content": "late" }));
    for replies in [vec![calls()], vec![Reply::call("task", json!({ "prompt": "Fix it" })), calls()]] {
        let model = ScriptedModel::start(replies).await;
        let host = project(&model).start().await;
        let session = host.new_session().await;
        let log = session.run("/goal --time 2s fix it").await;
        assert_eq!((ending(&session).await, host.setup.read("answer.txt")), ("time".into(), "41\n".into()));
        assert_eq!(log.count("tool/call"), log.count("tool/result"));
    }
}

#[tokio::test]
async fn the_budget_holds_for_the_judge_and_for_the_turn_of_an_answer() {
    let question = Reply::call("update_goal", json!({ "status": "blocked", "reason": "Which?" })).usage(1, 0);
    for (first, second) in [(claim().usage(500, 0), None), (question, Some(fix().usage(500, 0)))] {
        let answers = second.is_some();
        let model = ScriptedModel::start([first].into_iter().chain(second)).await;
        let host = project(&model).start().await;
        let session = host.new_session().await;
        session.run("/goal --tokens 100 fix it").await;
        if answers {
            session.run("That one.").await;
        }
        assert_eq!(
            (ending(&session).await, model.requests().len()),
            ("tokens".into(), 1 + usize::from(answers))
        );
    }
}

#[tokio::test]
async fn the_model_cannot_set_a_budget_or_the_objective() {
    let sly = json!({ "status": "blocked", "reason": "?", "rounds": 999, "objective": "rest" });
    let model =
        ScriptedModel::start([Reply::call("update_goal", sly).with_text("/goal edit --rounds 999")]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal --rounds 2 fix it").await;
    let goal = session.goal().await;
    assert_eq!(json!([goal["objective"], goal["budget"]["rounds"]]), json!(["fix it", 2]));
}

#[tokio::test]
async fn the_list_has_every_unfinished_goal_hidden_ones_included() {
    let host = Host::keyless().await;
    let (kept, cleared) = (host.new_session().await, host.new_session().await);
    kept.prompt("/goal ship").await;
    cleared.prompt("/goal drop").await;
    cleared.prompt("/goal clear").await;
    let goals = host.call("goal.list", json!({})).await["goals"].take();
    assert_eq!(
        json!([goals[0]["sessionId"], goals[0]["goal"]["objective"], goals[1]]),
        json!([kept.id, "ship", null])
    );
}

#[tokio::test]
async fn a_wait_for_the_provider_ends_when_the_time_is_spent() {
    let model =
        ScriptedModel::start([Reply::status(429, "later").retry_after(std::time::Duration::from_secs(3000))])
            .await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal --time 2s fix it").await;
    assert_eq!(ending(&session).await, "time");
}

#[tokio::test]
async fn raising_a_spent_budget_leaves_a_persons_turn_running() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("A round."), Reply::text("An answer.").hold(&gate)]).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("/goal --rounds 1 fix it").await;
    session.prompt("Something else").await;
    model.request(1).await;
    session.prompt("/goal edit --rounds 9").await;
    gate.open();
    assert_eq!(session.idle().await.last("turn/end")["outcome"], "completed");
}

#[tokio::test]
async fn the_request_that_a_pause_cuts_short_is_charged_to_the_goal_in_a_round_and_in_a_persons_turn() {
    let half = || Reply::text("Half of an answer").hold(&Gate::new());
    let question = Reply::call("update_goal", json!({ "status": "blocked", "reason": "Which?" }));
    for (replies, answer) in [(vec![half()], None), (vec![question, half()], Some("That one."))] {
        let model = ScriptedModel::start(replies).await;
        let host = project(&model).start().await;
        let (session, mut socket) = (host.new_session().await, host.socket().await);
        if answer.is_some() {
            session.run("/goal fix it").await;
        }
        let before = session.state().await;
        socket.send(json!({ "subscribe": session.id, "after": before["seq"] })).await;
        session.prompt(answer.unwrap_or("/goal fix it")).await;
        socket.next_of("delta").await;
        session.prompt("/goal pause").await;
        let state = session.idle().await.fold();
        assert!(state.spend.tokens.0 > before["spend"]["tokens"].as_u64().unwrap());
        assert_eq!(state.goal.current.unwrap().spend.tokens, state.spend.tokens);
    }
}

#[tokio::test]
async fn a_compaction_that_breaks_off_is_charged() {
    let replies = [Reply::text("Hello."), Reply::text("Half of the notes").cut_off(), Reply::text("Notes.")];
    let model = ScriptedModel::start(replies).await;
    let host = project(&model).start().await;
    let session = host.new_session().await;
    session.run("Hello").await;
    let log = session.run("/compact").await;
    assert_eq!(
        (log.count("compaction/end"), &log.last("request/usage")["usage"]["estimated"]),
        (1, &json!(true))
    );
}
