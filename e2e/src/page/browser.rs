//! Chromium with a new profile, behind its own ChromeDriver or the WebDriver that `./dev scenario` names.

use std::{
    env,
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: [&str; 10] = [
    "--window-size=1280,900",
    "--disable-gpu",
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

/// Kills its own process group when its input closes, which happens however the test process ends.
const KEEPER: &str = r#""$0" --port=0 & exec >&-; read -r _; kill -9 0"#;

pub struct Browser {
    pub client: Client,
    pub commands: Commands,
    _driver: Option<Driver>,
}

struct Driver {
    keeper: Child,
    home: TempDir,
}

/// WebDriver calls that need no particular runtime, and ChromeDriver's own, which fantoccini lacks.
pub struct Commands {
    session_url: String,
    http: reqwest::Client,
}

impl Browser {
    pub async fn start(http: reqwest::Client) -> Self {
        let mut args = FLAGS.map(String::from).to_vec();
        args.extend(env::var_os("GOALPOST_HEADED").is_none().then(|| "--headless".into()));
        // Chromium refuses to start as root with its sandbox on.
        args.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".into()));
        let (driver, url, options) = match env::var("GOALPOST_WEBDRIVER") {
            Ok(url) => (None, url.trim_end_matches('/').to_owned(), json!({ "args": args })),
            Err(_) => {
                let chromium = find(&["chromium", "chromium-browser", "google-chrome"]);
                let (driver, url) = Driver::start();
                args.push(format!("--user-data-dir={}", driver.home.path().join("profile").display()));
                (Some(driver), url, json!({ "binary": chromium, "args": args }))
            }
        };
        let capabilities = [
            ("goog:chromeOptions".into(), options),
            ("browserName".into(), json!("chrome")),
            ("goog:loggingPrefs".into(), json!({ "browser": "ALL" })),
        ];
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client =
            builder.capabilities(capabilities.into_iter().collect()).connect(&format!("{url}/")).await;
        let client = client.unwrap_or_else(|error| panic!("no browser at {url}: {error}"));
        let session_url = format!("{url}/session/{}", client.session_id().await.unwrap().unwrap());
        Self { client, commands: Commands { session_url, http }, _driver: driver }
    }
}

impl Driver {
    fn start() -> (Self, String) {
        let home = tempfile::Builder::new().prefix("goalpost-browser-").tempdir().unwrap();
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).arg(find(&["chromedriver"])).process_group(0);
        keeper.env("HOME", home.path()).env("TMPDIR", home.path());
        let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut driver = Self { keeper: keeper.unwrap(), home };
        let mut lines = BufReader::new(driver.keeper.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        (driver, format!("http://127.0.0.1:{}", port.expect("ChromeDriver starts")))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first.
        _ = self.keeper.wait();
    }
}

impl Commands {
    pub async fn get(&self, path: &str) -> Value {
        value(self.http.get(format!("{}/{path}", self.session_url))).await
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
