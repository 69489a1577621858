//! The page that `opencode serve` has built in, on the same inputs.

use std::time::Duration;

use base64::prelude::*;
use goalpost_e2e::{page::Page, *};

use super::{LAST_WORD, Stream, after_enter_in, load_of, markdown_model, summed_up, visit_cold};
use crate::{
    SAMPLES,
    agents::{Agent, Opencode},
    inputs::kilobyte,
    sampled,
};

const COMPOSER: &str = "[data-component=prompt-input][contenteditable=true]";
const ANSWER: &str = "[data-component=text-part]";
const PATIENCE: Duration = Duration::MAX;

pub struct Figures {
    pub load: String,
    pub composer: f64,
    pub long_session: f64,
    pub stream: Stream,
}

/// `host` only gives the browser somewhere else to start.
pub async fn measure(host: &Host, turns: usize) -> Figures {
    let model = ScriptedModel::responding(|seen| Reply::text(kilobyte(seen.index))).await.without_recording();
    let mut agent = Opencode::start(Opencode::new_home(&model)).await;
    let composer = sampled(PATIENCE, async || time_until(host, &agent, "", COMPOSER).await).await;
    let (page, _) = cold(host, &agent, "", COMPOSER).await;
    let load = load_of(&page).await;
    leave(page).await;
    agent.stop().await;

    // It fails a first turn that comes after those visits.
    let mut agent = Opencode::start(Opencode::new_home(&model)).await;
    let session = [agent.create().await];
    for turn in 0..turns {
        agent.turns(&session, &format!("Question {turn}")).await;
    }
    agent.stop_listening();
    let long_session = sampled(PATIENCE, async || time_until(host, &agent, &session[0], ANSWER).await).await;
    agent.stop().await;
    Figures { load, composer, long_session, stream: stream(host).await }
}

async fn stream(host: &Host) -> Stream {
    let model = markdown_model().await;
    let mut agent = Opencode::start(Opencode::new_home(&model)).await;
    let warm_up = [agent.create().await];
    agent.turns(&warm_up, "Go").await;
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        let session = agent.create().await;
        agent.stop_listening();
        let (page, _) = cold(host, &agent, &session, COMPOSER).await;
        // Its composer is drawn before its models have come.
        tokio::time::sleep(Duration::from_secs(2)).await;
        let test = format!("document.querySelector('{ANSWER}')?.textContent.includes('{LAST_WORD}')");
        samples.push(after_enter_in(&page, COMPOSER, "Go", &test).await);
        leave(page).await;
    }
    agent.stop().await;
    summed_up(samples)
}

async fn time_until(host: &Host, agent: &Opencode, session: &str, selector: &str) -> f64 {
    let (page, time) = cold(host, agent, session, selector).await;
    leave(page).await;
    time
}

async fn cold(host: &Host, agent: &Opencode, session: &str, selector: &str) -> (Page, f64) {
    let page = Page::in_new_browser(host).await;
    let (origin, password) = agent.access();
    let authorization = format!("Basic {}", BASE64_STANDARD.encode(format!("opencode:{password}")));
    page.devtools("Network.setExtraHTTPHeaders", json!({ "headers": { "authorization": authorization } }))
        .await;
    let folder = BASE64_URL_SAFE_NO_PAD.encode(agent.home().workspace().to_str().unwrap());
    let time = visit_cold(host, &page, &format!("{origin}/{folder}/session/{session}"), selector).await;
    (page, time)
}

/// What it writes to the console is not for us to judge.
async fn leave(page: Page) {
    page.visit_address("about:blank").await;
    page.take_console().await;
}
