//! Waiting until the page shows something.

use super::{COMPOSER, Page};
use crate::eventually;

impl Page {
    pub async fn sees(&self, selector: &str) {
        self.element(selector).await;
    }

    pub async fn lacks(&self, selector: &str) {
        self.counts(selector, 0).await;
    }

    pub async fn counts(&self, selector: &str, count: usize) {
        self.until_texts(selector, &format!("match {count} times"), |texts| texts.len() == count).await;
    }

    /// Some match holds `text`.
    pub async fn shows(&self, selector: &str, text: &str) {
        let holds = |texts: &[String]| texts.iter().any(|shown| shown.contains(text));
        self.until_texts(selector, &format!("show {text:?}"), holds).await;
    }

    /// The matches are exactly these, in this order.
    pub async fn reads(&self, selector: &str, expected: &[&str]) {
        self.until_texts(selector, &format!("read {expected:?}"), |texts| texts == expected).await;
    }

    pub async fn has_draft(&self, text: &str) {
        self.reads(COMPOSER, &[text]).await;
    }

    /// A JavaScript expression becomes true.
    pub async fn holds(&self, expression: &str) {
        let check = async || match self.try_eval(&format!("return {expression}"), ()).await {
            Ok(value) if value == true => Ok(()),
            other => Err(format!("{other:?}")),
        };
        eventually(expression, check).await;
    }

    /// Reloads, and finds the transcript as it was, element for element.
    pub async fn equals_a_fresh_load(&self) {
        let live = self.transcript_html().await;
        assert!(!live.is_empty(), "there is no transcript to compare");
        self.reload().await;
        // Code is coloured, and images arrive, a moment after their rows.
        let check = async || {
            let fresh = self.transcript_html().await;
            if fresh == live { Ok(()) } else { Err(format!("\nlive:  {live:?}\nfresh: {fresh:?}")) }
        };
        eventually("the transcript as it was", check).await;
    }

    async fn until_texts(&self, selector: &str, what: &str, holds: impl Fn(&[String]) -> bool) {
        let check = async || {
            let texts = self.texts(selector).await;
            if holds(&texts) { Ok(()) } else { Err(format!("{:.2000}", format!("{texts:?}"))) }
        };
        eventually(&format!("{selector} to {what}"), check).await;
    }
}
