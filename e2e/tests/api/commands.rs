use goalpost_e2e::*;

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

#[tokio::test]
async fn a_command_runs_with_no_model_turn_in_either_mode() {
    let host = Host::keyless().await;
    for mode in ["queue", "steer"] {
        let session = host.new_session().await;
        let answer = session.try_prompt_with("/goal fix\n  it ", json!({ "mode": mode })).await.unwrap();
        let log = session.log().await;
        assert_eq!(log.types(), ["command/run", "goal/change", "command/done"]);
        let (run, done) = (log.last("command/run"), log.last("command/done"));
        let id = &done["invocationId"];
        assert_eq!(
            run,
            &json!({ "invocationId": id, "name": "goal", "args": " fix\n  it ", "source": "rpc" })
        );
        assert_eq!(
            answer,
            json!({ "accepted": true, "command": { "kind": "success", "text": done["text"] } })
        );
        assert_eq!(session.goal().await["objective"], "fix\n  it");
    }
}

#[tokio::test]
async fn an_unknown_name_is_refused_and_logs_nothing() {
    let model = ScriptedModel::start([]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    for text in ["/nope", "/nope with words", "/Goal", "/etc/hosts", "/goal/x", "/", "/ goal"] {
        let refusal = session.try_prompt(text).await.unwrap_err();
        assert_eq!((refusal.status, refusal.code.as_str()), (400, "unknown-command"), "{text}");
    }
    assert_eq!(session.log().await.len(), 0);
}

#[tokio::test]
async fn a_usage_error_is_logged_and_refused() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    let refusal = session.try_prompt("/goal edit").await.unwrap_err();
    let log = session.log().await;
    assert_eq!(refusal.code, "command-error");
    assert_eq!(log.types(), ["command/run", "command/done"]);
    assert_eq!(log.last("command/done")["kind"], "error");
    assert_eq!(log.last("command/done")["text"], refusal.message);
}

#[tokio::test]
async fn a_success_may_have_no_text_and_a_run_no_arguments() {
    let host = Host::setup().probes().start().await;
    let session = host.new_session().await;
    let answer = session.try_prompt("/quiet").await.unwrap();
    assert_eq!(answer, json!({ "accepted": true, "command": { "kind": "success" } }));
    let log = session.log().await;
    assert_eq!((log.last("command/run").get("args"), log.last("command/done").get("text")), (None, None));
}

#[tokio::test]
async fn anything_but_a_lone_slash_block_reaches_the_model_unchanged() {
    let model = ScriptedModel::responding(|_| Reply::text("ok")).await;
    let host = Host::with(&model).await;
    let text = |text: &str| json!({ "type": "text", "text": text });
    let image = json!({ "type": "image", "mediaType": "image/png", "data": PIXEL });
    for (body, said, images) in [
        (json!({ "content": [text("plain /goal")] }), "plain /goal", 0),
        (json!({ "content": [text(" /goal")] }), " /goal", 0),
        (json!({ "content": [text("/goal x")], "literal": true }), "/goal x", 0),
        (json!({ "content": [text("/goal x"), text("more")] }), "/goal x\n\nmore", 0),
        (json!({ "content": [text("/goal x"), image] }), "/goal x", 1),
        (json!({ "content": [image] }), "", 1),
    ] {
        let session = host.new_session().await;
        assert_eq!(session.call("session.prompt", body).await, json!({ "accepted": true }));
        assert_eq!(session.idle().await.count("command/run"), 0);
        let message = model.requests().pop().unwrap().messages.remove(0);
        assert_eq!((message.text.as_str(), message.images), (said, vec![PIXEL.to_owned(); images]));
    }
}

#[tokio::test]
async fn empty_content_and_a_message_with_no_model_are_refused() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    for content in [json!([]), json!([{ "type": "text", "text": " \n" }])] {
        let refusal = session.try_call("session.prompt", json!({ "content": content })).await.unwrap_err();
        assert_eq!(refusal.code, "bad-request");
    }
    assert_eq!(session.try_prompt("hello").await.unwrap_err().code, "no-model");
    assert_eq!(session.log().await.len(), 0);
}

#[tokio::test]
async fn a_defect_is_a_500_that_closes_its_run_and_spares_the_session() {
    let host = Host::setup().probes().start().await;
    let session = host.new_session().await;
    for command in ["/defect", "/late-defect"] {
        assert_eq!(session.try_prompt(command).await.unwrap_err().status, 500);
        assert_eq!(session.log().await.last("command/done")["kind"], "error");
    }
    assert_eq!(session.prompt("/echo still here").await, "still here");
    assert_eq!(session.log().await.types(), ["command/run", "command/done"].repeat(3));
}

#[tokio::test]
async fn cancel_reaches_a_running_command() {
    let host = Host::setup().probes().start().await;
    let session = host.new_session().await;
    let (answer, ()) = tokio::join!(session.try_prompt("/forever"), async {
        session.logged("command/run").await;
        assert_eq!(session.prompt("/echo meanwhile").await, "meanwhile");
        session.cancel().await;
    });
    assert_eq!(answer.unwrap_err().code, "command-error");
    assert_eq!(session.log().await.last("command/done")["text"], "Cancelled.");
}

#[tokio::test]
async fn commands_run_during_a_turn_and_never_reach_the_model() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("one").hold(&gate), Reply::text("two")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.prompt("first").await;
    model.request(0).await;
    assert!(session.prompt("/goal").await.starts_with("No goal is currently set.\nUsage: /goal"));
    gate.open();
    session.idle().await;
    session.run("second").await;
    let said: Vec<_> = model.request(1).await.messages.into_iter().map(|message| message.text).collect();
    assert_eq!(said, ["first", "one", "second"]);
}

#[tokio::test]
async fn the_list_is_sorted_and_help_names_all_of_it() {
    let host = Host::setup().probes().start().await;
    let session = host.new_session().await;
    let list = session.call("command.list", json!({})).await;
    let commands = list["commands"].as_array().unwrap();
    let names: Vec<_> = commands.iter().map(|command| command["name"].as_str().unwrap()).collect();
    assert!(names.is_sorted() && names.contains(&"goal"), "{names:?}");
    assert!(commands.contains(&json!({ "name": "help", "description": "List the commands" })));
    let help = session.prompt("/help").await;
    assert_eq!(help.lines().map(|line| &line[1..line.find(' ').unwrap()]).collect::<Vec<_>>(), names);
}

#[tokio::test]
async fn an_accepted_request_id_does_nothing_twice_and_a_refusal_is_forgotten() {
    let mut host = Host::keyless().await;
    let session = host.new_session().await;
    let send = async |text| session.try_prompt_with(text, json!({ "requestId": "r1" })).await;
    assert_eq!(send("/nope").await.unwrap_err().code, "unknown-command");
    let (first, twin) = tokio::join!(send("/goal ship it"), send("/goal ship it"));
    host.restart().await;
    assert!(first.is_ok());
    assert_eq!((&twin, &send("/goal clear").await), (&first, &first));
    assert_eq!(session.log().await.count("command/run"), 1);
}

#[tokio::test]
async fn a_shell_line_runs_in_the_workspace_without_the_hosts_secrets() {
    let host = Host::setup().env("GOALPOST_TOKEN", "mine").file("a.txt", "hello\n").start().await;
    let said = host.new_session().await.prompt("/shell cat a.txt; echo [$GOALPOST_TOKEN]; exit 3").await;
    assert!(said.contains("\nhello\n[]\n") && said.contains("exit code 3"), "{said}");
}
