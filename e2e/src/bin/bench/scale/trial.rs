//! One input in one data folder, and the figures taken on it. Every sample has a new process, so that it
//! is cold and its peak memory is its own.

use std::{cell::Cell, fmt, time::Duration};

use goalpost_e2e::*;

use crate::{Driven, inputs, peak_memory, sampled, timed};

/// Of each feature that can be repeated.
const PATIENCE: Duration = Duration::from_millis(2000);
const WRITER_PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Trial {
    pub host: Host,
    /// The one that the features act on.
    pub session: String,
    pub figures: Vec<Figure>,
    prompts: usize,
    pub model: ScriptedModel,
}

pub(super) struct Figure {
    pub feature: &'static str,
    pub through: Interface,
    pub millis: f64,
    /// In MiB. Zero if it was not measured.
    pub peak: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Interface {
    Rpc,
    Tui,
    Acp,
    Run,
    Subcommand,
}

/// Milliseconds, and peak memory.
pub(super) type Sample = (f64, f64);

impl fmt::Display for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rpc => "RPC",
            Self::Tui => "Terminal",
            Self::Acp => "ACP",
            Self::Run => "`run`",
            Self::Subcommand => "Command line",
        })
    }
}

impl Trial {
    pub async fn start() -> Self {
        let model = inputs::model().await;
        let host = inputs::setup(&model).start().await;
        Self { host, session: String::new(), figures: Vec::new(), prompts: 0, model }
    }

    /// `start`, made unlike any earlier prompt.
    pub fn prompt(&mut self, start: &str) -> String {
        self.prompts += 1;
        format!("{start} take {}", self.prompts)
    }

    pub fn record(&mut self, feature: &'static str, through: Interface, (millis, peak): Sample) {
        self.figures.push(Figure { feature, through, millis, peak });
    }

    /// The median time of some samples, and their highest peak.
    pub async fn repeat(
        &mut self,
        feature: &'static str,
        through: Interface,
        mut sample: impl AsyncFnMut(&mut Self) -> Sample,
    ) {
        let mut highest = 0.0;
        let time = sampled(PATIENCE, async || {
            let (millis, peak) = sample(self).await;
            highest = peak.max(highest);
            millis
        });
        let millis = time.await;
        self.record(feature, through, (millis, highest));
    }

    /// Times `work` on a host that has just started.
    pub async fn cold(&mut self, work: impl AsyncFnOnce(&mut Driven)) -> Sample {
        self.host.restart().await;
        let mut driven = Driven::resume(&self.host, &self.session).await;
        (timed(work(&mut driven)).await, peak_memory(self.host.pid()))
    }

    /// Times `work` on a host that has just started, and the slowest command of another session beside it.
    pub async fn beside_a_writer(&mut self, work: impl AsyncFnOnce(&Api)) -> (Sample, f64) {
        self.host.restart().await;
        let (other, is_done, mut slowest) = (self.host.new_session().await, Cell::new(false), 0.0_f64);
        // Its first command also opens it.
        other.prompt("/goal").await;
        let work = async {
            let millis = timed(work(&self.host)).await;
            is_done.set(true);
            millis
        };
        let write = async {
            while !is_done.get() {
                slowest = slowest.max(timed(other.prompt("/goal")).await);
                tokio::time::sleep(WRITER_PAUSE).await;
            }
        };
        let (millis, ()) = tokio::join!(work, write);
        ((millis, peak_memory(self.host.pid())), slowest)
    }

    /// Times a method whose answer must hold `expected`. The answer is read, but not parsed.
    pub async fn call(&mut self, feature: &'static str, method: &str, body: Value, expected: &str) {
        self.repeat(feature, Interface::Rpc, async |trial| {
            trial.host.restart().await;
            let request = trial.host.request(method).json(&body);
            let call = async {
                let answer = request.send().await.unwrap().text().await.unwrap();
                assert!(answer.contains(expected), "{method}: {answer:.500}");
            };
            (timed(call).await, peak_memory(trial.host.pid()))
        })
        .await;
    }

    /// Times a slash command whose result must hold `expected`.
    pub async fn command(&mut self, line: &str, expected: &str) -> Sample {
        self.cold(async |driven| {
            let result = driven.session.prompt(line).await;
            assert!(result.contains(expected), "{line}: {result}");
        })
        .await
    }
}
