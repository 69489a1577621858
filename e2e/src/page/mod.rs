//! The page in a real browser. Its helpers find, act or check, and each waits for what it needs.

mod act;
mod audit;
mod browser;
mod check;
mod evidence;
mod find;

use std::path::PathBuf;

use self::browser::Browser;
use crate::{Api, Host};

pub const HERO: &str = "[data-phase=hero]";
pub const ACTIVE: &str = "[data-phase=active]";
pub const COMPOSER: &str = "textarea[data-composer]:enabled";
pub const INPUT: &str = "[data-command-input]";
pub const RESULT: &str = "[data-command-result]";
pub const USER: &str = "[data-message=user]";
pub const ANSWER: &str = "[data-message=assistant]";
pub const LOST: &str = "[data-connection=lost]";
pub const ERROR: &str = "[data-error-strip][role=alert]";
pub const GOAL_BAR: &str = "[data-goal-bar]";
pub const ROWS: &str = "[data-transcript] > *";
pub const LISTED: &str = "[data-session]";
pub const STOP: &str = "button[aria-label=Stop]";

/// When it is dropped, an error in the browser's console fails the scenario.
pub struct Page {
    /// Until the page is dropped.
    browser: Option<Browser>,
    api: Api,
    host_log: PathBuf,
}

impl Page {
    /// A blank tab, in a browser that holds nothing of this host's.
    pub async fn start(host: &Host) -> Self {
        Self::of(host, Browser::take(host.http.clone(), &host.url("")).await)
    }

    /// A browser that has not been anywhere yet.
    pub async fn in_new_browser(host: &Host) -> Self {
        Self::of(host, Browser::start(host.http.clone()).await)
    }

    fn of(host: &Host, browser: Browser) -> Self {
        Self { browser: Some(browser), api: Api::clone(host), host_log: host.setup.log_file() }
    }

    fn browser(&self) -> &Browser {
        self.browser.as_ref().expect("the page is open")
    }

    /// Opens the link that the host printed, and waits until it can send.
    pub async fn open(host: &Host) -> Self {
        Self::open_at(host, "/").await
    }

    pub async fn open_at(host: &Host, path: &str) -> Self {
        let page = Self::start(host).await;
        page.visit(&format!("{path}#token={}", host.token)).await;
        page.sees(COMPOSER).await;
        page
    }
}
