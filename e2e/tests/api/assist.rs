use goalpost_e2e::*;

#[tokio::test]
async fn an_earlier_request_is_rebuilt_as_it_was_sent() {
    let model = ScriptedModel::responding(|request| Reply::text(format!("Answer {}", request.index))).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    for text in ["one", "two", "/undo", "three"] {
        session.run(text).await;
    }
    let log = session.log().await;
    let headers: Vec<_> = log.iter().filter(|event| event["type"] == "request/header").collect();
    assert_eq!(headers.len(), 3);
    for (header, sent) in headers.into_iter().zip(model.requests()) {
        let rebuilt = session.call("request.get", json!({ "seq": header["seq"] })).await;
        let texts: Vec<_> =
            rebuilt["messages"].as_array().unwrap().iter().map(|it| &it["content"][0]["text"]).collect();
        assert_eq!(
            json!([rebuilt["system"], texts]),
            json!([sent.system, sent.messages.iter().map(|it| &it.text).collect::<Vec<_>>()])
        );
    }
    assert!(!model.request(2).await.mentions("Answer 1"));
}

#[tokio::test]
async fn arguments_files_and_code_are_completed_and_highlighted() {
    let setup =
        Host::setup().file(".gitignore", "target\n").file("target/main.o", "").file("src/domain.rs", "");
    let host = setup.file("src/main.rs", "").start().await;
    let session = host.new_session().await;
    for (line, words) in [
        ("/permissions p", json!(["plan"])),
        ("/goal edit --c", json!(["--check", "--cost"])),
        ("/goal fix the p", json!([])),
    ] {
        assert_eq!(session.call("command.complete", json!({ "line": line })).await["words"], words, "{line}");
    }
    let files = session.call("workspace.files", json!({ "query": "MAIN" })).await;
    assert_eq!(files["words"], json!(["src/main.rs", "src/domain.rs"]));
    let pieces = async |language| {
        host.call("code.highlight", json!({ "language": language, "code": "if \"é\"" })).await["pieces"]
            .take()
    };
    assert_eq!(pieces("rust").await, json!([["keyword", 2], ["plain", 1], ["string", 4]]));
    assert_eq!(pieces("klingon").await, json!([["plain", 7]]));
}
