//! Reading the page as it is now.

use fantoccini::{Locator, elements::Element, error::CmdError};
use serde_json::{Value, json};

use super::Page;
use crate::{Session, eventually};

impl Page {
    /// Runs a function body, which gets `argument` as `arguments[0]`. A promise is awaited.
    pub async fn eval(&self, script: &str, argument: impl Into<Value>) -> Value {
        self.try_eval(script, argument).await.unwrap_or_else(|error| panic!("{script}: {error}"))
    }

    /// For a wait, which may span a reload.
    pub(super) async fn try_eval(&self, script: &str, argument: impl Into<Value>) -> Result<Value, CmdError> {
        self.browser().client.execute(script, vec![argument.into()]).await
    }

    pub async fn element(&self, selector: &str) -> Element {
        eventually(selector, async || self.browser().client.find(Locator::Css(selector)).await).await
    }

    /// A JavaScript expression of `node`, for each match in document order.
    pub async fn each(&self, selector: &str, expression: &str) -> Vec<Value> {
        let script = format!("return [...document.querySelectorAll(arguments[0])].map(node => {expression})");
        serde_json::from_value(self.eval(&script, selector).await).unwrap()
    }

    /// As laid out, so a line break that is not shown is not in it.
    pub async fn texts(&self, selector: &str) -> Vec<String> {
        serde_json::from_value(json!(
            self.each(selector, "node.matches('textarea') ? node.value : node.innerText").await
        ))
        .unwrap()
    }

    pub async fn style(&self, selector: &str, property: &str) -> String {
        self.element(selector).await.css_value(property).await.unwrap()
    }

    pub async fn transcript_html(&self) -> Vec<Value> {
        self.each(super::ROWS, "node.outerHTML.replaceAll('<!---->', '')").await
    }

    /// The path, with any fragment.
    pub async fn address(&self) -> String {
        self.eval("return location.pathname + location.hash", ()).await.as_str().unwrap().into()
    }

    /// The open session, for calls behind the page's back.
    pub async fn session(&self) -> Session {
        self.api.session(self.address().await.strip_prefix("/s/").expect("a session is open"))
    }
}
