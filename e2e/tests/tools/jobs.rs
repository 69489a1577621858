use goalpost_e2e::*;

use crate::agent::*;

#[tokio::test]
async fn a_dev_server_is_started_reached_read_and_stopped() {
    let agent = Agent::start(Host::setup().file("page.txt", "served")).await;
    let marker = marker(&agent.host.setup);
    let command = format!("(exec -a {marker} sleep 300) & python3 -u -m http.server --bind 127.0.0.1 8000");
    let mut output = agent.call("bash", json!({ "command": command, "background": true })).await.unwrap();
    let id: u64 = output.split([' ', '.']).nth(2).unwrap().parse().unwrap();
    let read = async || agent.call("job", json!({ "id": id, "wait_seconds": 30 })).await.unwrap();
    while !output.contains("Serving HTTP") {
        assert!(output.ends_with("[running]"), "{output}");
        output += &read().await;
    }
    let get = "python3 -c 'import urllib.request as r; print(r.urlopen(\"http://127.0.0.1:8000/page.txt\").read())'";
    assert_eq!(agent.bash(get).await.unwrap(), "b'served'\n");
    let news = read().await;
    assert!(news.contains("GET /page.txt") && !news.contains("Serving"), "{news}");
    has(agent.session.prompt("/jobs").await, &format!("Job {id}, running"));
    has(agent.call("job", json!({ "id": id, "stop": true })).await.unwrap(), "[stopped]");
    until_marked(&marker, 0).await;
    has(agent.bash(get).await.unwrap_err(), "refused");
    has(agent.call("job", json!({ "id": 9999 })).await.unwrap_err(), "There is no job 9999");
}

#[tokio::test]
async fn a_person_can_stop_a_job() {
    let agent = Agent::new().await;
    let marker = marker(&agent.host.setup);
    let id = quiet_job(&agent, &marker).await;
    has(agent.session.prompt(&format!("/jobs stop {id}")).await, "stopped");
    until_marked(&marker, 0).await;
}

/// Returns the number of a job that prints nothing more, once it runs under the name `marker`.
async fn quiet_job(agent: &Agent, marker: &str) -> u64 {
    let command = format!("echo up; exec -a {marker} sleep 300");
    let started = agent.call("bash", json!({ "command": command, "background": true })).await.unwrap();
    until_marked(marker, 1).await;
    started.split([' ', '.']).nth(2).unwrap().parse().unwrap()
}

#[tokio::test]
async fn a_job_ends_when_a_protected_file_is_replaced_or_appears() {
    let agent = Agent::new().await;
    let marker = marker(&agent.host.setup);
    person(&agent.host.setup, GIT_INIT);
    for (script, path) in [("git config user.name Me", ".git/config"), ("mkdir ~/.aws", ".aws")] {
        let id = quiet_job(&agent, &marker).await;
        agent.bash("git commit -q --allow-empty -m more").await.unwrap();
        has(agent.call("job", json!({ "id": id })).await.unwrap(), "[running]");
        person(&agent.host.setup, script);
        until_marked(&marker, 0).await;
        let news = agent.call("job", json!({ "id": id, "wait_seconds": 30 })).await.unwrap();
        has(news, &format!("{path} was replaced or created"));
    }
}

#[tokio::test]
async fn deleting_a_session_ends_its_jobs_and_removes_its_tmp() {
    let agent = Agent::new().await;
    let marker = marker(&agent.host.setup);
    quiet_job(&agent, &marker).await;
    let scratch = agent.host.setup.data_dir().join("scratch").join(&agent.session.id);
    assert!(scratch.exists());
    agent.session.call("session.delete", json!({})).await;
    until_marked(&marker, 0).await;
    assert!(!scratch.exists());
}
