//! Goalpost, opencode and Codex, each driven through its own server and measured by the same code.

mod codex;
mod goalpost;
mod opencode;
mod rows;

use std::{env, path::PathBuf, process::Stdio};

use goalpost_e2e::{Reply, ScriptedModel, Setup};
use tokio::process::Command;

pub use self::opencode::Opencode;
use self::{codex::Codex, goalpost::Goalpost, rows::Figure};
use crate::{heading, row};

/// An agent's server, running in a home of its own.
pub trait Agent: Sized {
    /// What an installation takes up.
    fn installed() -> PathBuf;

    /// A new home, with the scripted model as the only one.
    fn new_home(model: &ScriptedModel) -> Setup;

    /// Runs one task with no server, and prints the answer.
    fn headless(home: &Setup, prompt: &str) -> Command;

    /// The call by which this agent's model takes the step.
    fn call(step: Step) -> Reply;

    /// Returns once it takes requests.
    async fn start(home: Setup) -> Self;

    async fn stop(&mut self);

    /// After a stop, in the same home.
    async fn restart(&mut self);

    fn home(&self) -> &Setup;

    fn pid(&self) -> u32;

    /// A new session whose stream the benchmark receives.
    async fn create(&mut self) -> String;

    /// What a client needs to show a stored session: its state, and about 25 of its newest turns.
    async fn open(&mut self, session: &str) -> String;

    /// One turn in each session, all at once. Returns the answers once all of their streams have come.
    async fn turns(&mut self, sessions: &[String], prompt: &str) -> Vec<String>;

    /// What a bare `/goal` does. False if the agent has no goals.
    async fn show_goal(&mut self, _session: &str) -> bool {
        false
    }

    /// Gives the session a paused goal with this objective. False if the agent has no goals.
    async fn set_goal(&mut self, _session: &str, _objective: &str) -> bool {
        false
    }
}

pub enum Step {
    Write { file: PathBuf, line: String },
    Read { file: PathBuf },
    Run { command: String },
}

pub async fn measure_alone(shrink: usize) {
    heading(&["Measure", "Goalpost"]);
    for (measure, figure) in rows::measure::<Goalpost>(shrink).await {
        row(&measure, shown(figure));
    }
}

pub async fn compare(shrink: usize) {
    let own = rows::measure::<Goalpost>(shrink).await;
    let peers = rows::measure::<Opencode>(shrink).await.into_iter().zip(rows::measure::<Codex>(shrink).await);
    heading(&["Measure", "Goalpost", "opencode", "Codex", "Better peer ÷ Goalpost"]);
    for ((measure, own), ((_, opencode), (_, codex))) in own.into_iter().zip(peers) {
        let best = [opencode, codex].into_iter().flatten().map(Figure::amount).reduce(f64::min);
        let lead = best.zip(own).map(|(best, own)| format!("{:.1}", best / own.amount()));
        row(&measure, [shown(own), shown(opencode), shown(codex), lead.unwrap_or_default()].join(" | "));
    }
    println!("\nA durable SQLite commit takes {} here.", shown(rows::durable_commit().await));
}

fn shown(figure: Option<Figure>) -> String {
    figure.map(|figure| figure.to_string()).unwrap_or_default()
}

/// An npm package that `./dev bench` has installed. `{}` stands for the platform.
fn package(name: &str) -> PathBuf {
    let modules = env::var_os("GOALPOST_PEERS").expect("./dev bench names the peers' node_modules");
    let platform = format!("linux-{}", if env::consts::ARCH == "aarch64" { "arm64" } else { "x64" });
    PathBuf::from(modules).join(name.replace("{}", &platform))
}

/// A peer's program in its workspace, with none of the person's environment.
fn peer(program: PathBuf, home: &Setup) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home.home()).env("PATH", env::var_os("PATH").unwrap_or_default());
    command.current_dir(home.workspace()).stdin(Stdio::null()).kill_on_drop(true);
    command
}
