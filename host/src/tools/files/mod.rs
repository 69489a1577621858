//! The file tools, and the one way in which they change a file.

mod disk;
mod edit;
mod read;
mod replace;
mod write;

use std::{borrow::Cow, io, path::Path, time::Duration};

use shared::message::SeenFile;
use similar::TextDiff;

pub(crate) use self::{
    disk::{open_file, read_start},
    read::{IMAGE_BYTES, image_type},
};
pub(super) use self::{edit::Edit, read::Read, write::Write};
use super::{Call, Output, ToolError};
use crate::{host::off_thread, permissions::Target, store::content_id};

const DIFF_BYTES: usize = 64_000;
const DIFF_TIME: Duration = Duration::from_millis(500);

/// The text of a file, as its byte order mark says or else as UTF-8.
pub(crate) fn decode(content: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(content).0
}

impl Target {
    async fn on_disk<T: Send + 'static>(
        &self,
        verb: &str,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, ToolError> {
        let real = self.real.clone();
        let done = off_thread(move || work(&real)).await?;
        done.map_err(|error| ToolError(format!("Cannot {verb} {self}: {error}.")))
    }

    async fn load(&self) -> Result<Option<Vec<u8>>, ToolError> {
        self.on_disk("read", disk::load).await
    }

    async fn load_existing(&self) -> Result<Vec<u8>, ToolError> {
        self.load().await?.ok_or_else(|| ToolError(format!("There is no file {self}. Find it with glob.")))
    }

    fn seen(&self, content: &[u8]) -> SeenFile {
        SeenFile { path: self.real.clone(), hash: content_id(content) }
    }

    /// Whether the model has seen this file with other content than this.
    async fn is_stale(&self, call: &Call<'_>, content: &[u8]) -> Result<bool, ToolError> {
        Ok(call.turn.last_seen(&self.real).await?.is_some_and(|hash| hash != content_id(content)))
    }

    /// Makes the file hold `new`, if that is permitted and it still holds `old`.
    async fn change(
        &self,
        call: &Call<'_>,
        old: Option<Vec<u8>>,
        new: Vec<u8>,
        text: String,
    ) -> Result<Output, ToolError> {
        let (name, file) = (self.to_string(), self.seen(&new));
        let compare = move || (diff(&name, old.as_deref().unwrap_or_default(), &new), old, new);
        let (diff, old, new) = off_thread(compare).await?;
        self.permit_write(call, &diff).await?;
        call.turn.before_write(&self.real).await?;
        let store = move |real: &Path| {
            if disk::load(real)? != old {
                return Err(io::Error::other("it changed while this call waited; read it again"));
            }
            disk::store(real, &new)
        };
        self.on_disk("write", store).await?;
        Ok(Output { text, diff: Some(diff), file: Some(file), ..Output::default() })
    }
}

fn diff(name: &str, old: &[u8], new: &[u8]) -> String {
    let (old, new) = (decode(old), decode(new));
    let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old.as_ref(), new.as_ref());
    let mut diff = lines.unified_diff().header(name, name).to_string();
    if diff.len() > DIFF_BYTES {
        diff.truncate(diff.floor_char_boundary(DIFF_BYTES));
        diff.push_str("\n\\ The rest of this diff is left out.\n");
    }
    diff
}
