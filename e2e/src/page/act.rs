//! What a person does.

use fantoccini::{Locator, key::Key, wd::WindowHandle};
use serde_json::Value;

use super::{COMPOSER, Page};
use crate::eventually;

impl Page {
    pub async fn visit(&self, path: &str) {
        self.visit_address(&self.api.url(path)).await;
    }

    pub async fn visit_address(&self, address: &str) {
        self.browser().client.goto(address).await.unwrap();
    }

    /// Under the name `goalpost.test`, which the host must allow.
    pub async fn visit_insecurely(&self, path: &str) {
        self.visit_address(&self.api.url(path).replacen("127.0.0.1", "goalpost.test", 1)).await;
    }

    pub async fn reload(&self) {
        self.browser().client.refresh().await.unwrap();
        self.sees(COMPOSER).await;
    }

    pub async fn back(&self) {
        self.browser().client.back().await.unwrap();
    }

    /// Opens this address in a new tab and moves there. Returns the tab that it left.
    pub async fn second_tab(&self) -> WindowHandle {
        let (left, address) = (self.browser().client.window().await.unwrap(), self.address().await);
        self.switch_to(self.browser().client.new_window(true).await.unwrap().handle).await;
        self.visit(&address).await;
        self.sees(COMPOSER).await;
        left
    }

    pub async fn switch_to(&self, tab: WindowHandle) {
        self.browser().client.switch_to_window(tab).await.unwrap();
    }

    /// Types into the composer. A line break is Shift+Enter.
    pub async fn write(&self, text: &str) {
        self.type_into(COMPOSER, &text.replace('\n', &format!("{}{}{}", Key::Shift, Key::Enter, Key::Null)))
            .await;
    }

    pub async fn type_into(&self, selector: &str, keys: &str) {
        self.element(selector).await.send_keys(keys).await.unwrap();
    }

    /// Modifiers stay down until the last key.
    pub async fn press(&self, keys: &[Key]) {
        let keys: String = keys.iter().map(|key| char::from(*key)).collect();
        self.browser().client.active_element().await.unwrap().send_keys(&keys).await.unwrap();
    }

    pub async fn send(&self, text: &str) {
        self.write(text).await;
        self.press(&[Key::Enter]).await;
    }

    pub async fn click(&self, selector: &str) {
        self.click_at(Locator::Css(selector)).await;
    }

    /// A button or a link, by its label or its words.
    pub async fn choose(&self, name: &str) {
        let path =
            format!("//*[self::button or self::a][@aria-label='{name}' or @title='{name}' or .='{name}']");
        self.click_at(Locator::XPath(&path)).await;
    }

    /// A button with these words, inside what the XPath step `within` finds.
    pub async fn click_words(&self, within: &str, words: &str) {
        self.click_at(Locator::XPath(&format!("//{within}//button[.='{words}']"))).await;
    }

    /// An option of the labelled list, by its value.
    pub async fn pick(&self, label: &str, value: &str) {
        self.click(&format!("select[aria-label='{label}'] option[value='{value}']")).await;
    }

    /// Replaces what a field holds.
    pub async fn fill(&self, selector: &str, keys: &str) {
        self.type_into(selector, &format!("{}a{}{keys}", Key::Control, Key::Null)).await;
    }

    async fn click_at(&self, target: Locator<'_>) {
        let click = async || self.browser().client.find(target).await?.click().await;
        eventually(&format!("a click on {target:?}"), click).await;
    }

    /// A Chrome DevTools Protocol command, for what WebDriver cannot do: input methods, themes, phones.
    pub async fn devtools(&self, command: &str, params: Value) {
        self.browser().commands.devtools(command, params).await;
    }
}
