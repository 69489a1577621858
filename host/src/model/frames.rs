//! Cuts a response into the JSON texts that it carries, in bounded memory.

use eventsource_stream::{EventStreamError, Eventsource};
use futures::{Stream, StreamExt, TryStreamExt, stream, stream::BoxStream};
use reqwest::Response;

use super::error::Fault;
use crate::http::root_cause;

/// The Responses protocol repeats the whole answer in its last frame.
const FRAME_BYTES: usize = 32 << 20;

pub(super) type Frames = BoxStream<'static, Result<String, Fault>>;

#[derive(Clone, Copy)]
pub(super) enum Framing {
    ServerSentEvents,
    JsonLines,
}

impl Framing {
    pub fn frames(self, response: Response) -> Frames {
        let pieces = Pieces { response, framing: self, buffer: Vec::new(), start: 0, line: 0, scanned: 0 };
        let frames = match self {
            Self::JsonLines => pieces.into_stream().boxed(),
            Self::ServerSentEvents => {
                let events = pieces.into_stream().eventsource().map_ok(|event| event.data);
                let events = events.map_err(|error| match error {
                    EventStreamError::Transport(fault) => fault,
                    other => Fault::Broken(other.to_string()),
                });
                events.boxed()
            }
        };
        frames.try_filter(|frame| std::future::ready(!frame.trim().is_empty())).boxed()
    }
}

/// One whole frame at a time. The event parser has no size limit, and takes quadratic time
/// on a chunk with many events as well as on an event in many chunks.
struct Pieces {
    response: Response,
    framing: Framing,
    buffer: Vec<u8>,
    /// Offsets in `buffer`: of the current frame, of its last line, and of what is not yet searched.
    start: usize,
    line: usize,
    scanned: usize,
}

impl Pieces {
    fn into_stream(self) -> impl Stream<Item = Result<String, Fault>> {
        stream::try_unfold(self, async |mut pieces| Ok(pieces.next().await?.map(|piece| (piece, pieces))))
    }

    async fn next(&mut self) -> Result<Option<String>, Fault> {
        loop {
            while let Some(offset) = memchr::memchr(b'\n', &self.buffer[self.scanned..]) {
                self.scanned += offset + 1;
                let is_blank = matches!(&self.buffer[self.line..self.scanned], b"\n" | b"\r\n");
                self.line = self.scanned;
                if is_blank || matches!(self.framing, Framing::JsonLines) {
                    return self.take().map(Some);
                }
            }
            self.buffer.drain(..self.start);
            (self.start, self.line, self.scanned) = (0, self.line - self.start, self.buffer.len());
            if self.buffer.len() > FRAME_BYTES {
                return Err(Fault::Runaway);
            }
            match self.response.chunk().await.map_err(|error| Fault::Broken(root_cause(&error)))? {
                Some(chunk) => self.buffer.extend_from_slice(&chunk),
                None if self.buffer.is_empty() => return Ok(None),
                // The last frame may lack the blank line after it.
                None => return Ok(Some(self.take()? + "\n\n")),
            }
        }
    }

    /// The event parser would pass over a body that is no stream, such as an error or a web page.
    fn take(&mut self) -> Result<String, Fault> {
        let piece = String::from_utf8_lossy(&self.buffer[self.start..self.scanned]);
        let piece = piece.trim_start_matches('\u{feff}');
        (self.start, self.line) = (self.scanned, self.scanned);
        match (self.framing, piece.trim_start().bytes().next()) {
            (Framing::ServerSentEvents, Some(b'{' | b'[')) if piece.contains("\"error\"") => {
                Err(Fault::in_stream(piece))
            }
            (Framing::ServerSentEvents, Some(b'{' | b'[' | b'<')) => Err(Fault::NoStream(piece.into())),
            _ => Ok(piece.into()),
        }
    }
}
