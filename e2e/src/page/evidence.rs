//! The end of a scenario: the console is checked, and a failure leaves what it takes to explain it.

use std::{env, fs, path::PathBuf, thread};

use base64::prelude::*;
use serde_json::{Value, json};

use super::Page;

impl Drop for Page {
    fn drop(&mut self) {
        let failed = thread::panicking();
        let name = scenario_name();
        // A drop cannot await, and the scenario's own runtime is busy running it.
        let inspect = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(self.inspect(failed, &name))
        };
        let errors = thread::scope(|scope| scope.spawn(inspect).join()).unwrap_or_else(|_| vec![Value::Null]);
        assert!(failed || errors.is_empty(), "errors in the browser's console: {errors:#?}");
    }
}

impl Page {
    /// What the console has shown since the last call. Errors among it no longer fail the scenario.
    pub async fn take_console(&self) -> Value {
        self.browser().commands.take_console().await
    }

    /// Returns the console's errors.
    async fn inspect(&mut self, failed: bool, name: &str) -> Vec<Value> {
        let commands = &self.browser().commands;
        let console = self.take_console().await;
        // The browser itself logs each refused call and each try to reach a stopped host.
        let is_error = |entry: &&Value| entry["level"] == "SEVERE" && entry["source"] != "network";
        let errors: Vec<_> =
            console.as_array().expect("the console is readable").iter().filter(is_error).cloned().collect();
        let text = async |path| commands.get(path).await.as_str().unwrap_or_default().to_owned();
        let screenshot = async || BASE64_STANDARD.decode(text("screenshot").await).unwrap_or_default();
        if let Some(folder) = env::var_os("GOALPOST_SCREENSHOTS").map(PathBuf::from) {
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("{name}.png")), screenshot().await).unwrap();
        }
        if failed || !errors.is_empty() {
            let folder = target_folder().join("scenarios").join(name);
            fs::create_dir_all(&folder).unwrap();
            let save = |name, content: &[u8]| fs::write(folder.join(name), content).unwrap();
            save("screenshot.png", &screenshot().await);
            save("dom.html", text("source").await.as_bytes());
            save("console.json", format!("{console:#}").as_bytes());
            save("host.log", &fs::read(&self.host_log).unwrap_or_default());
            save("events.json", self.events(&text("url").await).await.unwrap_or_default().as_bytes());
            eprintln!("the page as it failed: {}", folder.display());
            commands.quit().await;
        } else if let Some(browser) = self.browser.take() {
            browser.pass_on(&self.api.url("")).await;
        }
        errors
    }

    async fn events(&self, url: &str) -> Option<String> {
        let body = json!({ "sessionId": url.split_once("/s/")?.1.split('?').next(), "limit": u32::MAX });
        self.api.request("session.history").json(&body).send().await.ok()?.text().await.ok()
    }
}

/// The test harness names each thread for its test.
fn scenario_name() -> String {
    thread::current().name().unwrap_or("scenario").replace("::", "-")
}

pub(super) fn target_folder() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(3).unwrap().into()
}
