//! A session that is in mid-turn while a fault strikes, and must not notice it.

use goalpost_e2e::*;

const PROMPT: &str = "Stand by.";
const ANSWER: &str = "Untouched.";

#[derive(Clone, Default)]
pub struct Bystander(Gate);

impl Bystander {
    /// `respond` answers every other session.
    pub async fn model(&self, mut respond: impl FnMut(&Seen) -> Reply + Send + 'static) -> ScriptedModel {
        let gate = self.0.clone();
        ScriptedModel::responding(move |seen| match seen.last_text() {
            PROMPT => Reply::default().hold(&gate).then_text(ANSWER),
            _ => respond(seen),
        })
        .await
    }

    pub async fn begin(&self, host: &Host) -> Session {
        let session = host.new_session().await;
        session.prompt(PROMPT).await;
        session.logged("request/header").await;
        session
    }

    pub async fn finish(&self, session: &Session) {
        self.0.open();
        let log = session.idle().await;
        assert_eq!(log.last("assistant/message")["text"], ANSWER);
        assert_eq!(log.all("turn/end"), [&json!({ "outcome": "completed" })]);
    }
}
