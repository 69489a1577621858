//! Chromium, behind its own ChromeDriver or the WebDriver that `./dev scenario` names.
//!
//! Starting one costs as much as a scenario does, so a local one is wiped and passed on to the next.

use std::{
    env,
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex},
};

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

const FLAGS: [&str; 12] = [
    "--window-size=1280,900",
    // A headless browser otherwise has no pointer that can hover, and gets a phone's styles.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--disable-gpu",
    // With no GPU, a spinner takes much of a core.
    "--force-prefers-reduced-motion",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // A name for the host that, unlike localhost, is no secure context.
    "--host-resolver-rules=MAP goalpost.test 127.0.0.1",
    "--no-proxy-server",
];

/// Kills a process group and removes a folder when its input closes, which happens however the test process ends.
const KEEPER: &str = r#"read -r _; kill -9 "-$0"; rm -rf "$1" || rm -rf "$1""#;

static IDLE: Mutex<Vec<Browser>> = Mutex::new(Vec::new());
/// A client's task must outlive the runtime of the scenario that started it.
static CLIENTS: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());

pub struct Browser {
    pub client: Client,
    pub commands: Commands,
    driver: Option<Driver>,
    is_shared: bool,
}

struct Driver {
    process: Child,
    keeper: Child,
    home: PathBuf,
}

/// WebDriver calls that need no particular runtime, and ChromeDriver's own, which fantoccini lacks.
pub struct Commands {
    session_url: String,
    http: reqwest::Client,
}

impl Browser {
    /// An idle one or a new one, with nothing stored for `origin`, whose port an earlier host may have had.
    pub async fn take(http: reqwest::Client, origin: &str) -> Self {
        let idle = IDLE.lock().unwrap().pop();
        let Some(browser) = idle else {
            let new = Self::start(http).await;
            return Self { is_shared: new.driver.is_some(), ..new };
        };
        browser.forget(origin).await;
        browser
    }

    /// Emulations belong to a tab, so a new tab has none.
    pub async fn pass_on(self, origin: &str) {
        if !self.is_shared {
            return self.commands.quit().await;
        }
        let used = self.client.windows().await.unwrap();
        let blank = self.client.new_window(true).await.unwrap().handle;
        for tab in used {
            self.client.switch_to_window(tab).await.unwrap();
            self.client.close_window().await.unwrap();
        }
        self.client.switch_to_window(blank).await.unwrap();
        self.forget(origin).await;
        self.commands.devtools("Browser.resetPermissions", json!({})).await;
        self.commands.take_console().await;
        IDLE.lock().unwrap().push(self);
    }

    async fn forget(&self, origin: &str) {
        let all = json!({ "origin": origin, "storageTypes": "local_storage" });
        self.commands.devtools("Storage.clearDataForOrigin", all).await;
    }

    /// With a new profile, and for one use.
    pub async fn start(http: reqwest::Client) -> Self {
        let mut args = FLAGS.map(String::from).to_vec();
        args.extend(env::var_os("GOALPOST_HEADED").is_none().then(|| "--headless".into()));
        // Chromium refuses to start as root with its sandbox on.
        args.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".into()));
        let (driver, url, options) = match env::var("GOALPOST_WEBDRIVER") {
            Ok(url) => (None, url.trim_end_matches('/').to_owned(), json!({ "args": args })),
            Err(_) => {
                let chromium = find(&["chromium", "chromium-browser", "google-chrome"]);
                // It picks a port that is free for IPv6, and exits if that one is taken for IPv4.
                let (driver, url) = (0..5).find_map(|_| Driver::start()).expect("ChromeDriver starts");
                args.push(format!("--user-data-dir={}", driver.home.join("profile").display()));
                (Some(driver), url, json!({ "binary": chromium, "args": args }))
            }
        };
        let capabilities = [
            ("goog:chromeOptions".into(), options),
            ("browserName".into(), json!("chrome")),
            ("goog:loggingPrefs".into(), json!({ "browser": "ALL" })),
        ];
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.into_iter().collect());
        let address = format!("{url}/");
        let client = CLIENTS.spawn(async move { builder.connect(&address).await }).await.unwrap();
        let client = client.unwrap_or_else(|error| panic!("no browser at {url}: {error}"));
        let session_url = format!("{url}/session/{}", client.session_id().await.unwrap().unwrap());
        Self { client, commands: Commands { session_url, http }, driver, is_shared: false }
    }
}

impl Driver {
    fn start() -> Option<(Self, String)> {
        let home = tempfile::Builder::new().prefix("goalpost-browser-").tempdir().unwrap().keep();
        let mut command = Command::new(find(&["chromedriver"]));
        command.arg("--port=0").env("HOME", &home).env("TMPDIR", &home).process_group(0);
        let process =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER, &process.id().to_string()]).arg(&home).process_group(0);
        let keeper =
            keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut driver = Self { process, keeper, home };
        let mut lines = BufReader::new(driver.process.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        Some((driver, format!("http://127.0.0.1:{}", port?)))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first.
        _ = self.keeper.wait();
        _ = self.process.wait();
    }
}

impl Commands {
    pub async fn get(&self, path: &str) -> Value {
        value(self.http.get(format!("{}/{path}", self.session_url))).await
    }

    /// A Chrome DevTools Protocol command.
    pub async fn devtools(&self, command: &str, params: Value) {
        let answer = self.post("goog/cdp/execute", json!({ "cmd": command, "params": params })).await;
        assert!(answer.get("error").is_none(), "{command}: {answer}");
    }

    pub async fn take_console(&self) -> Value {
        self.post("se/log", json!({ "type": "browser" })).await
    }

    /// A remote browser has no other end.
    pub async fn quit(&self) {
        value(self.http.delete(&self.session_url)).await;
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        value(self.http.post(format!("{}/{path}", self.session_url)).json(&body)).await
    }
}

/// Null if the browser is gone.
async fn value(request: reqwest::RequestBuilder) -> Value {
    let answer = async { request.timeout(crate::wait::PATIENCE).send().await?.json::<Value>().await };
    answer.await.map(|mut answer| answer["value"].take()).unwrap_or_default()
}

fn find(names: &[&str]) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places =
        names.iter().flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)));
    places.find(|place| place.is_file()).unwrap_or_else(|| {
        panic!("{} is not on PATH. On Debian: apt-get install chromium chromium-driver", names[0])
    })
}
