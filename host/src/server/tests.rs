//! Walks the routes that the router really has, so a new one is tested without being listed anywhere.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::{Client, Method};
use tokio::net::TcpListener;

use super::*;
use crate::{
    Registry,
    config::{Config, Settings},
    data_dir::DataDir,
    model::Models,
};

const TOKEN: &str = "the-token";
const VERBS: [Method; 7] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::OPTIONS];

/// axum lists a router's paths only in its `Debug` form.
fn paths(router: &Router) -> BTreeSet<String> {
    let described = format!("{router:?}");
    let routed = described.split("fallback_router").next().unwrap();
    routed.split('"').filter(|text| text.starts_with('/')).map(Into::into).collect()
}

#[tokio::test]
async fn every_route_but_the_page_and_the_health_check_refuses_a_missing_token() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings::new(Config::default(), folder.path().join("config.toml"), folder.path().into());
    let (models, data) = (Models::new(BTreeMap::new()).unwrap(), DataDir::create(folder.path()).unwrap());
    let host = Host::start(settings, models, data, Registry::standard().unwrap()).await.unwrap();
    let router = router(host.clone(), Access { token: TOKEN.parse().unwrap(), allowed_hosts: Vec::new() });

    // The page's router has no state, so none of its routes can reach the host.
    let (mut guarded, public) = (paths(&router), paths(&page::routes()));
    guarded.retain(|path| !public.contains(path));
    assert!(public.contains("/") && guarded.remove("/healthz") && guarded.remove(EVENTS_PATH), "{guarded:?}");
    guarded.extend(host.registry.methods.keys().map(|method| format!("/api/{method}")));

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, router).into_future());
    let http = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let request = |verb: &Method, path: &str| http.request(verb.clone(), format!("http://{address}{path}"));

    for (path, verb) in guarded.iter().flat_map(|path| VERBS.map(|verb| (path, verb))) {
        for offered in [None, Some("Bearer "), Some("Bearer the-toke"), Some(TOKEN)] {
            let request = request(&verb, &format!("{path}?token={TOKEN}"));
            let request = offered.into_iter().fold(request, |it, text| it.header("authorization", text));
            assert_eq!(request.send().await.unwrap().status(), 401, "{verb} {path} with {offered:?}");
        }
    }
    let list =
        request(&Method::POST, "/api/session.list").bearer_auth(TOKEN).body(r#"{"includeBlank":true}"#);
    assert_eq!(list.send().await.unwrap().text().await.unwrap(), r#"{"sessions":[]}"#);

    for path in public {
        let answer = request(&Method::GET, &path).send().await.unwrap();
        if answer.status() != 404 {
            assert_strict(answer.headers()["content-security-policy"].to_str().unwrap());
        }
        assert!(!answer.text().await.unwrap().contains(TOKEN), "{path}");
    }
}

/// Nothing but the host's own files may load or run, and no site may frame the page.
fn assert_strict(policy: &str) {
    let directives: BTreeMap<&str, &str> =
        policy.split(';').filter_map(|it| it.trim().split_once(' ')).collect();
    for closed in ["default-src", "base-uri", "form-action", "frame-ancestors"] {
        assert_eq!(directives[closed], "'none'", "{policy}");
    }
    for (name, sources) in directives {
        let is_safe = |source: &str| {
            source.starts_with("'sha256-")
                || matches!(
                    (name, source),
                    (_, "'none'" | "'self'" | "'wasm-unsafe-eval'") | ("img-src", "data:")
                )
        };
        assert!(sources.split(' ').all(is_safe), "{policy}");
    }
}
