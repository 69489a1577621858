//! The protocol's lines, on stdin and stdout.

use std::io;

use agent_client_protocol::Error;
use futures::{Sink, Stream, sink, stream};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use shared::rpc::ErrorCode;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, stdin, stdout},
    sync::{mpsc, watch},
};

const LINES_PER_WRITE: usize = 256;

#[derive(Clone)]
pub(super) struct Wire(mpsc::Sender<String>);

/// About how many notifications are not written yet. The library would queue any number of them.
#[derive(Clone, Default)]
pub(super) struct Backlog(watch::Sender<usize>);

/// What can be read of a message whatever its other fields hold.
#[derive(Deserialize)]
struct Envelope {
    id: Value,
    method: Option<IgnoredAny>,
}

impl Wire {
    /// The future writes the lines. It ends once the wire is dropped and the last of them is out.
    pub fn open(backlog: Backlog) -> (Self, impl Future<Output = io::Result<()>>) {
        let (lines, mut waiting) = mpsc::channel(LINES_PER_WRITE);
        let writing = async move {
            let (mut stdout, mut batch) = (stdout(), Vec::new());
            while let count @ 1.. = waiting.recv_many(&mut batch, LINES_PER_WRITE).await {
                stdout.write_all(String::from_iter(batch.drain(..)).as_bytes()).await?;
                stdout.flush().await?;
                backlog.0.send_modify(|unwritten| *unwritten = unwritten.saturating_sub(count));
            }
            Ok(())
        };
        (Self(lines), writing)
    }

    pub fn outgoing(self) -> impl Sink<String, Error = io::Error> {
        sink::unfold(self, |wire, line| async move { wire.write(line).await.map(|()| wire) })
    }

    pub fn incoming(self) -> impl Stream<Item = io::Result<String>> {
        stream::try_unfold((self, BufReader::new(stdin()).split(b'\n')), |(wire, mut lines)| async move {
            while let Some(bytes) = lines.next_segment().await? {
                let line = String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned();
                let Some((Envelope { id, method }, error)) = unreadable(&line) else {
                    return Ok(Some((line, (wire, lines))));
                };
                let failure = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
                match method {
                    Some(_) => wire.write(failure).await?,
                    // It answers a request of ours, which must not go on waiting.
                    None => return Ok(Some((failure, (wire, lines)))),
                }
            }
            Ok(None)
        })
    }

    async fn write(&self, line: String) -> io::Result<()> {
        self.0.send(line + "\n").await.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Backlog {
    pub fn add(&self) {
        self.0.send_modify(|unwritten| *unwritten += 1);
    }

    pub async fn until_short(&self) {
        // The sender is `self`, so the channel cannot close.
        let _ = self.0.subscribe().wait_for(|unwritten| *unwritten <= LINES_PER_WRITE).await;
    }
}

/// JSON allows values that Rust cannot hold. The library refuses those without the message's id, and so whoever
/// waits for an answer never gets one.
fn unreadable(line: &str) -> Option<(Envelope, Error)> {
    let cause = serde_json::from_str::<Value>(line).err()?;
    let message = format!(
        "The message holds a value that cannot be read, such as text with half of a surrogate pair ({cause})."
    );
    Some((serde_json::from_str(line).ok()?, super::refusal(ErrorCode::BadRequest.with(message))))
}
