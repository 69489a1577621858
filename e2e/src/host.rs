//! A real host process with its own home, data folder, workspace and port, and a cleared environment.

use std::{
    env,
    fs::{self, File},
    ops::Deref,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use scripted::ScriptedModel;
use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::timeout,
};

use crate::{Api, eventually, wait::PATIENCE};

/// The folders and settings of a host that has not started yet.
pub struct Setup {
    root: TempDir,
    /// Top-level keys, which TOML wants before any table.
    keys: String,
    tables: String,
    subcommand: &'static str,
    args: Vec<String>,
    env: Vec<(String, String)>,
    /// A program and its arguments, to which the binary and its own are added.
    pub wrapper: Vec<String>,
}

/// It derefs to its [`Api`].
pub struct Host {
    process: Child,
    api: Api,
    pub setup: Setup,
}

impl Setup {
    /// Makes `scripted/model` the model. Its provider table comes last, so that [`Self::table`] can add to it.
    pub fn model(self, model: &ScriptedModel) -> Self {
        let provider =
            format!("[providers.scripted]\napi = \"openai-chat\"\nbase_url = \"{}\"", model.base_url());
        self.key("model = \"scripted/model\"").table("[retry]\nfirst_wait = \"1ms\"").table(&provider)
    }

    /// A top-level line of the configuration.
    pub fn key(mut self, line: &str) -> Self {
        self.keys += &format!("{line}\n");
        self
    }

    /// Text for the end of the configuration.
    pub fn table(mut self, toml: &str) -> Self {
        self.tables += &format!("{toml}\n");
        self
    }

    /// In place of `serve`.
    pub fn subcommand(self, subcommand: &'static str) -> Self {
        Self { subcommand, ..self }
    }

    /// Arguments for `serve`.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|arg| arg.to_string()));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Adds the commands and the tool of `src/bin/goalpost-under-test.rs`.
    pub fn probes(self) -> Self {
        self.env("GOALPOST_TEST_PROBES", "1")
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub async fn start(self) -> Host {
        let (process, api) = self.serve("127.0.0.1:0").await;
        Host { process, api, setup: self }
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("home")
    }

    pub fn workspace(&self) -> PathBuf {
        self.home().join("project")
    }

    pub fn data_dir(&self) -> PathBuf {
        self.home().join(".local/share/goalpost")
    }

    pub fn database(&self) -> PathBuf {
        self.data_dir().join("goalpost.db")
    }

    pub fn config_file(&self) -> PathBuf {
        self.home().join(".config/goalpost/config.toml")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write_file(&self.workspace().join(path), content.as_ref());
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.workspace().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Runs a statement on the database behind the host's back, and counts the rows it returns.
    pub async fn sql(&self, statement: &'static str) -> usize {
        let options = SqliteConnectOptions::new().filename(self.database());
        let mut db = options.connect().await.unwrap();
        let rows = sqlx::raw_sql(statement).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        rows.len()
    }

    pub async fn assert_sound(&self) {
        let faults = "SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok'
            UNION ALL SELECT 1 FROM pragma_foreign_key_check";
        assert_eq!(self.sql(faults).await, 0, "the database fails its integrity check");
    }

    /// The `/proc` folders of all that the host started, whose environments or command lines name this home.
    /// Only root sees the host's own environment.
    pub fn processes(&self) -> Vec<PathBuf> {
        let home = self.home().display().to_string();
        let is_ours = |process: &PathBuf| {
            let mut texts = ["environ", "cmdline"].into_iter().flat_map(|name| fs::read(process.join(name)));
            texts.any(|it| String::from_utf8_lossy(&it).contains(&home))
        };
        fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter(is_ours).collect()
    }

    pub async fn until_no_process(&self) {
        let check = async || match self.processes().first() {
            Some(left) => Err(format!("{left:?} is {:?}", fs::read_to_string(left.join("cmdline")))),
            None => Ok(()),
        };
        eventually("every process to end", check).await;
    }

    /// Runs the binary to its end. Returns its exit code, and all that it printed.
    pub async fn goalpost(&self, args: &[&str]) -> (i32, String) {
        let output = timeout(PATIENCE, self.command().args(args).output()).await.expect("it ends").unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    pub fn log_file(&self) -> PathBuf {
        self.root.path().join("host.log")
    }

    /// What every `serve` so far has written to stderr.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log_file()).unwrap_or_default()
    }

    /// The binary, in the workspace, with these folders and this configuration.
    pub fn command(&self) -> Command {
        write_file(&self.config_file(), format!("{}{}", self.keys, self.tables).as_bytes());
        let mut words = self.wrapper.iter().map(PathBuf::from).chain([binary()]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        command.env_clear().env("HOME", self.home()).env("PATH", env::var_os("PATH").unwrap_or_default());
        command
            .envs(self.env.iter().cloned())
            .current_dir(self.workspace())
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }

    async fn serve(&self, listen: &str) -> (Child, Api) {
        let log = File::options().create(true).append(true).open(self.log_file()).unwrap();
        let mut command = self.command();
        command
            .args([self.subcommand, "--no-open", "--listen", listen])
            .args(&self.args)
            .stdout(Stdio::piped())
            .stderr(log);
        let mut process = command.spawn().expect("the host's binary starts");
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let line = timeout(PATIENCE, lines.next_line()).await.ok().and_then(|line| line.ok().flatten());
        // The host may print more, and must not meet a closed pipe.
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        let api = line.and_then(|line| Api::from_printed(&line));
        (process, api.unwrap_or_else(|| panic!("the host did not start:\n{}", self.log())))
    }
}

impl Host {
    pub fn setup() -> Setup {
        let root = tempfile::Builder::new().prefix("goalpost-").tempdir().unwrap();
        let setup = Setup {
            root,
            keys: String::new(),
            tables: String::new(),
            subcommand: "serve",
            args: Vec::new(),
            env: Vec::new(),
            wrapper: Vec::new(),
        };
        fs::create_dir_all(setup.workspace()).unwrap();
        setup
    }

    /// With no model adapter.
    pub async fn keyless() -> Self {
        Self::setup().start().await
    }

    pub async fn with(model: &ScriptedModel) -> Self {
        Self::setup().model(model).start().await
    }

    pub fn pid(&self) -> u32 {
        self.process.id().expect("the host is running")
    }

    /// `kill -9`.
    pub async fn kill(&mut self) {
        self.process.kill().await.unwrap();
    }

    /// SIGTERM, and the exit that follows.
    pub async fn terminate(&mut self) -> ExitStatus {
        kill_process(Pid::from_raw(self.pid().cast_signed()).unwrap(), Signal::TERM).unwrap();
        timeout(PATIENCE, self.process.wait()).await.expect("the host exits on SIGTERM").unwrap()
    }

    /// Kills it if it still runs, and starts it on the same folders and port.
    pub async fn restart(&mut self) {
        self.restart_with(&[]).await;
    }

    /// `args` come after the earlier ones, and stay for later restarts.
    pub async fn restart_with(&mut self, args: &[&str]) {
        if self.process.id().is_some() {
            self.kill().await;
        }
        self.setup.args.extend(args.iter().map(|arg| arg.to_string()));
        (self.process, self.api) = self.setup.serve(&self.api.address).await;
    }
}

impl Deref for Host {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the host's log ---\n{}", self.setup.log());
        }
    }
}

fn write_file(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Cargo builds a package's binaries before its tests, so this one is never stale.
/// `GOALPOST_BINARY` names another, such as a release build to benchmark.
fn binary() -> PathBuf {
    env::var_os("GOALPOST_BINARY").map_or_else(
        || env::current_exe().unwrap().ancestors().nth(2).unwrap().join("goalpost-under-test"),
        PathBuf::from,
    )
}
