//! Only a file that exists can be mounted read-only. A placeholder exists while some command needs it.

use std::{
    fs::{self, File, Permissions},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::tools::open_file;

/// Tells a placeholder from a file of the person's, also after a crash: nobody else sets this bit on one.
const STICKY: u32 = 0o1000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Placeholder {
    path: PathBuf,
    content: String,
}

/// Commands share a lock on the file, and the last one removes it.
pub(crate) struct Held<'a> {
    file: File,
    placeholder: &'a Placeholder,
}

impl Placeholder {
    pub(super) fn new(path: &Path, content: &str) -> Self {
        Self { path: path.into(), content: content.into() }
    }

    /// `None`: the folder cannot be written, so the command cannot create the file either.
    pub fn hold(&self) -> io::Result<Option<Held<'_>>> {
        use io::ErrorKind::{AlreadyExists, NotFound, PermissionDenied, ReadOnlyFilesystem};
        loop {
            match open_file(&self.path) {
                Ok(file) => {
                    file.lock_shared()?;
                    if file.metadata()?.nlink() > 0 {
                        return Ok(Some(Held { file, placeholder: self }));
                    }
                }
                Err(error) if error.kind() == NotFound => match self.create() {
                    Err(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => {
                        return Ok(None);
                    }
                    Err(error) if error.kind() != AlreadyExists => return Err(error),
                    _ => {}
                },
                Err(error) => return Err(io::Error::other(format!("{}: {error}", self.path.display()))),
            }
        }
    }

    fn create(&self) -> io::Result<()> {
        let mode = Permissions::from_mode(STICKY | 0o644);
        let mut draft =
            tempfile::Builder::new().permissions(mode).tempfile_in(self.path.with_file_name(""))?;
        draft.write_all(self.content.as_bytes())?;
        draft.persist_noclobber(&self.path)?;
        Ok(())
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let Placeholder { path, content } = self.placeholder;
        let is_ours = |file: &File| {
            file.metadata().is_ok_and(|it| it.mode() & STICKY != 0 && it.nlink() > 0)
                && io::read_to_string(file.take(content.len() as u64 + 1)).is_ok_and(|text| text == *content)
        };
        if self.file.try_lock().is_ok() && is_ours(&self.file) {
            let _ = fs::remove_file(path);
        }
    }
}
