//! The protocol's lines, on stdin and stdout.

use std::{io, sync::Arc};

use agent_client_protocol::Error;
use futures::{Sink, Stream, sink, stream};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use shared::rpc::ErrorCode;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Stdout, stdin, stdout},
    sync::Mutex,
};

#[derive(Clone)]
pub(super) struct Wire(Arc<Mutex<Stdout>>);

/// What can be read of a message whatever its other fields hold.
#[derive(Deserialize)]
struct Envelope {
    id: Value,
    method: Option<IgnoredAny>,
}

impl Wire {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(stdout())))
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
        let mut stdout = self.0.lock().await;
        stdout.write_all((line + "\n").as_bytes()).await?;
        stdout.flush().await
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
