//! What the script tells the server to answer, in no protocol's form.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

/// One response. Its parts stream in the order they were added, after any reasoning.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Reply {
    pub(crate) kind: Kind,
    pub(crate) reasoning: Option<String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) ending: Ending,
    pub(crate) usage: Option<(u64, u64)>,
    pub(crate) cached: u64,
    pub(crate) pace: Option<Duration>,
    pub(crate) headers: Vec<(&'static str, String)>,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum Kind {
    #[default]
    Answer,
    Status(u16, String),
    Overflow,
    Raw(u16, String),
}

#[derive(Debug, Clone)]
pub(crate) enum Step {
    Text(String),
    Call { name: String, arguments: String },
    Hold(Gate),
}

#[derive(Debug, Clone, Default)]
pub(crate) enum Ending {
    #[default]
    Finished,
    OutputLimit,
    CutOff,
    Error(String),
    KeepAlive,
    Repeat(String),
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().then_text(text)
    }

    /// Text in just these pieces.
    pub fn deltas(pieces: impl IntoIterator<Item = impl Into<String>>) -> Self {
        pieces.into_iter().fold(Self::default(), Self::then_text)
    }

    pub fn call(name: impl Into<String>, arguments: Value) -> Self {
        Self::default().and_call(name, arguments)
    }

    /// A call whose arguments need not be JSON.
    pub fn raw_call(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self::default().then(Step::Call { name: name.into(), arguments: arguments.into() })
    }

    /// An HTTP error, in the protocol's own form.
    pub fn status(code: u16, message: impl Into<String>) -> Self {
        Self { kind: Kind::Status(code, message.into()), ..Self::default() }
    }

    /// A refusal of a request that is too long, in the provider's own words.
    pub fn overflow() -> Self {
        Self { kind: Kind::Overflow, ..Self::default() }
    }

    /// HTTP 200 with exactly this body.
    pub fn raw(body: impl Into<String>) -> Self {
        Self::raw_status(200, body)
    }

    pub fn raw_status(code: u16, body: impl Into<String>) -> Self {
        Self { kind: Kind::Raw(code, body.into()), ..Self::default() }
    }

    pub fn and_call(self, name: impl Into<String>, arguments: Value) -> Self {
        self.then(Step::Call { name: name.into(), arguments: arguments.to_string() })
    }

    /// Text before everything added so far.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.steps.insert(0, Step::Text(text.into()));
        self
    }

    pub fn then_text(self, text: impl Into<String>) -> Self {
        self.then(Step::Text(text.into()))
    }

    /// Stops here until the gate opens.
    pub fn hold(self, gate: &Gate) -> Self {
        self.then(Step::Hold(gate.clone()))
    }

    /// Signed where the protocol signs it. The server then insists on getting it back.
    pub fn reasoning(self, text: impl Into<String>) -> Self {
        Self { reasoning: Some(text.into()), ..self }
    }

    /// Without this, usage is a token for every four bytes.
    pub fn usage(self, input: u64, output: u64) -> Self {
        Self { usage: Some((input, output)), ..self }
    }

    /// How much of the input was read from the cache.
    pub fn cached(self, cached: u64) -> Self {
        Self { cached, ..self }
    }

    /// Waits this long before each piece.
    pub fn paced(self, pace: Duration) -> Self {
        Self { pace: Some(pace), ..self }
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        self.header("retry-after", wait.as_secs_f64().to_string())
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// The stream just ends.
    pub fn cut_off(self) -> Self {
        Self { ending: Ending::CutOff, ..self }
    }

    /// The answer ends at the output limit.
    pub fn at_output_limit(self) -> Self {
        Self { ending: Ending::OutputLimit, ..self }
    }

    /// The stream ends in a server error, under HTTP 200.
    pub fn then_error(self, message: impl Into<String>) -> Self {
        Self { ending: Ending::Error(message.into()), ..self }
    }

    /// Only keep-alives follow, for ever.
    pub fn then_keep_alive(self) -> Self {
        Self { ending: Ending::KeepAlive, ..self }
    }

    /// This text, or in a raw reply these bytes, follow again and again for ever.
    pub fn then_repeat(self, text: impl Into<String>) -> Self {
        Self { ending: Ending::Repeat(text.into()), ..self }
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

/// Holds replies in mid-stream. Once open, it stays open.
#[derive(Debug, Clone, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub(crate) async fn opened(&self) {
        // The sender is `self`, so the channel cannot close.
        _ = self.0.subscribe().wait_for(|&open| open).await;
    }
}
