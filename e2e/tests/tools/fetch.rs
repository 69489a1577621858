use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use goalpost_e2e::*;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use crate::agent::*;

struct Site {
    host: String,
    visits: Arc<AtomicUsize>,
}

impl Site {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { host: listener.local_addr().unwrap().to_string(), visits: Arc::default() };
        let visits = site.visits.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                visits.fetch_add(1, Ordering::SeqCst);
                tokio::spawn(serve(BufReader::new(stream)));
            }
        });
        site
    }

    fn at(&self, path: &str) -> Value {
        json!({ "url": format!("http://{}{path}", self.host) })
    }
}

async fn serve(mut stream: BufReader<TcpStream>) -> std::io::Result<()> {
    let mut head = String::new();
    while stream.read_line(&mut head).await? > 2 {}
    let path = head.split(' ').nth(1).unwrap();
    let nested = "<span>".repeat(50_000) + "deep";
    let lists = "<ul><li>x".repeat(200);
    let html = "200 OK\r\ncontent-type: text/html; charset=ISO-8859-1";
    let (status, body): (String, &[u8]) = match path {
        "/page" => {
            (html.into(), b"<style>p{}</style><script>hidden()</script><h1>Caf\xe9</h1><p>a &amp; b</p>")
        }
        "/nested" => (html.into(), nested.as_bytes()),
        "/lists" => (html.into(), lists.as_bytes()),
        "/binary" => ("200 OK\r\ncontent-type: application/zip".into(), b"PK\0"),
        "/endless" => ("200 OK".into(), b""),
        "/loop" => ("302 Found\r\nlocation: /loop".into(), b""),
        _ if let Some(target) = path.strip_prefix("/to/") => {
            (format!("302 Found\r\nlocation: {target}"), b"")
        }
        _ => ("404 Not Found".into(), b"gone"),
    };
    stream
        .write_all(&[format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n").as_bytes(), body].concat())
        .await?;
    if path == "/endless" {
        loop {
            stream.write_all(&[b'x'; 4096]).await?;
        }
    }
    Ok(())
}

#[tokio::test]
async fn each_host_is_approved_before_it_is_contacted_also_after_a_redirect() {
    let (agent, one, other) = (Agent::new().await, Site::start().await, Site::start().await);
    let both = json!([["fetch", one.at("/page")], ["fetch", one.at("/page")]]);
    agent.session.prompt(&both.to_string()).await;
    let request = agent.request().await;
    assert_eq!((&request["rule"]["host"], one.visits.load(Ordering::SeqCst)), (&json!(one.host), 0));
    agent.answer(&request, "session").await;
    assert!(agent.end().await.unwrap().ends_with("(200 OK)\n\n# Café\n\na & b\n"));

    let redirected = one.at(&format!("/to/http://{}/page", other.host));
    agent.decided("fetch", redirected.clone(), "deny").await.unwrap_err();
    assert_eq!(other.visits.load(Ordering::SeqCst), 0);
    has(agent.decided("fetch", redirected, "once").await.unwrap(), "Café");
    has(agent.decided("fetch", other.at("/to//page"), "once").await.unwrap(), "Café");
}

#[tokio::test]
async fn what_cannot_be_shown_whole_is_bounded_or_named() {
    let (agent, site) = (Agent::under("full").await, Site::start().await);
    let endless = agent.call("fetch", site.at("/endless")).await.unwrap();
    assert!(endless.len() < 33_000 && endless.ends_with("Continue with offset 32000.]"));
    has(agent.call("fetch", site.at("/nested")).await.unwrap(), "deep");
    let causes = [
        ("/binary", "not text"),
        ("/lists", "too tangled"),
        ("/loop", "redirects more"),
        ("/x", "404"),
        ("/to/file:///x", "only http"),
    ];
    for (path, cause) in causes {
        has(agent.call("fetch", site.at(path)).await.unwrap_err(), cause);
    }
}

#[tokio::test]
async fn calls_that_only_read_run_at_the_same_time() {
    let (agent, listener) = (Agent::under("full").await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let page = json!({ "url": format!("http://{}/page", listener.local_addr().unwrap()) });
    agent.session.prompt(&json!([["fetch", page], ["fetch", page]]).to_string()).await;
    // Neither is answered before both have asked.
    for (stream, _) in [listener.accept().await.unwrap(), listener.accept().await.unwrap()] {
        serve(BufReader::new(stream)).await.unwrap();
    }
    let log = agent.session.idle().await;
    assert_eq!(log.results().iter().filter(|result| result.contains("Café")).count(), 2, "{log}");
}

#[tokio::test]
async fn a_closed_loopback_port_points_to_the_sandboxs_own() {
    let (agent, closed) = (Agent::new().await, tokio::net::TcpSocket::new_v4().unwrap());
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/", closed.local_addr().unwrap());
    has(agent.decided("fetch", json!({ "url": url }), "once").await.unwrap_err(), "curl in bash");
}
