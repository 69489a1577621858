use goalpost_e2e::*;

async fn echoing() -> ScriptedModel {
    ScriptedModel::responding(|request| Reply::text(format!("Answer {}", request.index))).await
}

async fn search(host: &Host, query: &str) -> Vec<Value> {
    host.call("session.search", json!({ "query": query })).await["hits"].as_array().unwrap().clone()
}

#[tokio::test]
async fn search_finds_words_prefixes_and_chinese_and_treats_syntax_as_text() {
    let model = echoing().await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session
        .run(&format!("{} The Café scheduler: 请修复调度器的问题 in src/main.rs", "filler ".repeat(40)))
        .await;
    for (query, hits) in [
        ("SCHEDULER cafe", 1),
        ("sched", 1),
        ("调度", 1),
        ("修复 问题", 1),
        ("度调", 0),
        ("src/main.rs", 1),
        ("answer 0", 1),
        ("scheduler absent", 0),
        ("scheduler OR absent", 0),
        ("\"scheduler* ( -", 1),
        (" ", 0),
    ] {
        assert_eq!(search(&host, query).await.len(), hits, "{query}");
    }
    let hit = search(&host, "调度").await.remove(0);
    assert_eq!(json!([hit["sessionId"], hit["seq"]]), json!([session.id, 2]));
    assert!(
        hit["excerpt"].as_str().unwrap().starts_with('…')
            && hit["excerpt"].as_str().unwrap().contains("调度器")
    );
}

#[tokio::test]
async fn a_session_is_renamed_archived_and_marked() {
    let model = echoing().await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    session.call("session.rename", json!({ "title": " Mine " })).await;
    session.run("/goal --rounds 1 ship").await;
    session.call("session.archive", json!({ "archived": true })).await;
    let listed = host.listed().await.remove(0);
    assert_eq!(
        json!([listed["title"], listed["archived"], listed["attention"]]),
        json!(["Mine", true, "blocked"])
    );
    session.run("back again").await;
    assert_eq!(host.listed().await[0]["archived"], false);
    assert_eq!(
        session.try_call("session.rename", json!({ "title": " " })).await.unwrap_err().code,
        "bad-request"
    );
}

#[tokio::test]
async fn deleting_leaves_nothing_of_a_session_and_all_of_its_fork() {
    let gate = Gate::new();
    let model = ScriptedModel::start([Reply::text("secret").hold(&gate), Reply::text("ok")]).await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    let image = json!({ "type": "image", "mediaType": "image/png", "data": "AAAA" });
    session.call("session.prompt", json!({ "content": [image] })).await;
    assert_eq!(session.try_call("session.delete", json!({})).await.unwrap_err().code, "session-busy");
    gate.open();
    session.idle().await;
    let fork = host.session(session.try_prompt("/fork").await.unwrap()["command"]["open"].as_str().unwrap());

    let mut socket = host.socket().await;
    session.call("session.delete", json!({})).await;
    assert_eq!(socket.next_of("removed").await["sessionId"], session.id);
    assert_eq!(session.try_prompt("/help").await.unwrap_err().code, "unknown-session");
    fork.run("go on").await;
    assert_eq!(model.request(1).await.messages[0].images, ["AAAA"]);

    fork.call("session.delete", json!({})).await;
    let left = "SELECT 1 FROM sessions UNION SELECT 1 FROM events UNION SELECT 1 FROM blobs UNION SELECT 1 FROM search";
    assert_eq!(host.setup.sql(left).await, 0);
}

#[tokio::test]
async fn exports_hold_the_conversation_and_the_whole_log() {
    let model = echoing().await;
    let host = Host::with(&model).await;
    let session = host.new_session().await;
    let log = session.run("Why *so*?").await;
    let export =
        async |format| session.call("session.export", json!({ "format": format })).await["text"].take();
    assert_eq!(
        export("markdown").await,
        "# Why \\*so\\*?\n\n## You\n\nWhy *so*?\n\n## Goalpost\n\nAnswer 0\n"
    );
    let lines = export("jsonl").await;
    assert_eq!(
        Log(lines.as_str().unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()),
        log
    );
}

#[tokio::test]
async fn search_keeps_the_newest_hits_whichever_session_is_older() {
    let model = ScriptedModel::responding(|_| Reply::text("A needle.")).await;
    let host = Host::with(&model).await;
    let (older, newer) = (host.new_session().await, host.new_session().await);
    for _ in 0..26 {
        newer.run("A needle?").await;
    }
    older.run("Anything?").await;
    let hits = search(&host, "needle").await;
    assert_eq!((hits.len(), &hits[0]["sessionId"]), (50, &json!(older.id)));
}
