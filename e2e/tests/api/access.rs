use goalpost_e2e::*;

async fn status(request: reqwest::RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn the_health_check_needs_no_token() {
    let host = Host::keyless().await;
    assert_eq!(status(host.http.get(host.url("/healthz"))).await, 200);
}

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let host = Host::setup().args(&["--allow-host", "Box.test"]).start().await;
    let own = host.url("");
    for (header, value, expected) in [
        ("host", "localhost:1", 200),
        ("host", "[::1]:1", 200),
        ("host", "box.test:1", 200),
        ("host", "other.test", 403),
        ("host", "localhost.other.test", 403),
        ("host", "other.test@localhost", 403),
        ("origin", own.as_str(), 200),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "http://other.test", 403),
        ("origin", "null", 403),
    ] {
        assert_eq!(
            status(host.request("session.list").header(header, value)).await,
            expected,
            "{header}: {value}"
        );
        let socket = Socket::connect(&host, &[(header, value)]).await;
        assert_eq!(socket.err().unwrap_or(200), expected, "WebSocket, {header}: {value}");
    }
}

#[tokio::test]
async fn the_socket_says_nothing_until_it_has_the_token() {
    let host = Host::keyless().await;
    let session = host.new_session().await;
    session.prompt("/help").await;
    for first in [json!({ "token": "wrong" }), json!({ "subscribe": session.id, "after": 0 })] {
        let mut socket = Socket::connect(&host, &[]).await.unwrap();
        socket.send(first).await;
        assert_eq!(socket.next().await.unwrap()["code"], "unauthorized");
        assert_eq!(socket.next().await, None);
    }
}

#[tokio::test]
async fn a_bad_request_names_its_cause() {
    let host = Host::keyless().await;
    let id = host.new_session().await.id;
    for (method, body, status, code, cause) in [
        ("nope", json!({}), 404, "unknown-method", "nope"),
        ("session.history", json!({}), 400, "bad-request", "sessionId"),
        ("session.history", json!({ "sessionId": id, "limit": -1 }), 400, "bad-request", "limit"),
        ("session.history", json!({ "sessionId": "../x" }), 404, "unknown-session", "../x"),
        ("session.cancel", json!({ "sessionId": "../x" }), 404, "unknown-session", "../x"),
        ("session.create", json!({ "workspace": "missing" }), 400, "bad-request", "missing"),
        ("goal.create", json!({ "sessionId": id, "objective": "x", "cots": 5 }), 400, "bad-request", "cots"),
    ] {
        let refusal = host.try_call(method, body).await.unwrap_err();
        assert_eq!((refusal.status, refusal.code.as_str()), (status, code), "{refusal:?}");
        assert!(refusal.message.contains(cause), "{refusal:?}");
    }
    assert_eq!(status(host.request("session.list").body("{not json")).await, 400);
}
