//! The data folder: where its files are, and the locks that let several processes share it.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    net::SocketAddr,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
    process,
};

use anyhow::Context;
use serde::{Serialize, de::DeserializeOwned};
use shared::ids::SessionId;
use tempfile::NamedTempFile;

use crate::store::content_id;

#[derive(Clone)]
pub struct DataDir {
    path: PathBuf,
    /// This process, as it signs the locks of the sessions that it owns.
    signature: String,
}

/// Held until it is dropped or its process dies.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl DataDir {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(path.join("locks"));
        let real = made.and_then(|()| path.canonicalize());
        let path = real.with_context(|| format!("cannot make the data folder {}", path.display()))?;
        Ok(Self { path, signature: format!("process {}", process::id()) })
    }

    #[must_use]
    pub fn used_by(self, subcommand: &str) -> Self {
        Self { signature: format!("`goalpost {subcommand}` ({})", self.signature), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn database(&self) -> PathBuf {
        self.path.join("goalpost.db")
    }

    /// Makes the file if need be, so that it is private even in a folder that is not.
    pub fn create_database(&self) -> io::Result<PathBuf> {
        let path = self.database();
        // Closing a second handle on an open database would drop SQLite's locks on it.
        if !path.exists() {
            open_private(&path)?;
        }
        Ok(path)
    }

    /// The stored token, made on first use.
    pub fn token(&self) -> io::Result<String> {
        let _setup = self.lock_setup()?;
        let mut file = open_private(&self.path.join("token"))?;
        let stored = io::read_to_string(&file)?;
        if !stored.trim().is_empty() {
            return Ok(stored.trim().into());
        }
        let token = crate::random_id();
        file.write_all(token.as_bytes())?;
        Ok(token)
    }

    /// The name of a JSON file that belongs to one workspace.
    pub fn workspace_file(kind: &str, workspace: &Path) -> PathBuf {
        format!("{kind}/{}.json", content_id(workspace.as_os_str().as_encoded_bytes())).into()
    }

    pub fn read_json<T: DeserializeOwned + Default>(&self, name: &Path) -> io::Result<T> {
        match fs::read(self.path.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
            json => Ok(serde_json::from_slice(&json?)?),
        }
    }

    /// Atomic, durable, private, and one process at a time.
    pub fn change_json<T: Serialize + DeserializeOwned + Default, U>(
        &self,
        name: &Path,
        edit: impl FnOnce(&mut T) -> U,
    ) -> io::Result<U> {
        let _alone = self.lock_setup()?;
        let (file, mut content) = (self.path.join(name), self.read_json(name)?);
        let (folder, outcome) = (file.parent().unwrap_or(&self.path), edit(&mut content));
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec_pretty(&content)?)?;
        draft.as_file().sync_all()?;
        draft.persist(&file)?;
        File::open(folder)?.sync_all()?;
        Ok(outcome)
    }

    /// Waits for its turn at work that processes must not do at once.
    pub fn lock_setup(&self) -> io::Result<File> {
        let file = open_private(&self.path.join("locks/setup"))?;
        file.lock()?;
        Ok(file)
    }

    /// `None`: another process owns the session.
    pub fn lock_session(&self, id: &SessionId) -> io::Result<Option<Lock>> {
        let mut lock = Lock::take(self.session_lock(id))?;
        if let Some(lock) = &mut lock {
            // A full disk must not keep a session from opening. Its owner is then only nameless.
            let _ = lock.announce(&self.signature);
        }
        Ok(lock)
    }

    /// The other process that owns the session now. Asking leaves the session free.
    pub fn session_owner(&self, id: &SessionId) -> Option<String> {
        Lock::holder(&self.session_lock(id)).filter(|owner| *owner != self.signature)
    }

    /// `None`: somebody is copying into the hidden session, or removing it.
    pub fn lock_hidden(&self, id: &SessionId) -> io::Result<Option<Lock>> {
        Lock::take(self.session_lock(id).with_added_extension("hidden"))
    }

    fn session_lock(&self, id: &SessionId) -> PathBuf {
        self.path.join("locks").join(id.as_str())
    }

    /// The log of hosts whose stderr is a screen that is being drawn on.
    pub fn terminal_log(&self) -> io::Result<(PathBuf, File)> {
        let path = self.path.join("tui.log");
        open_private(&path).map(|file| (path, file))
    }

    /// `None`: another `serve` runs on this folder.
    pub fn lock_serving(&self) -> io::Result<Option<Lock>> {
        Lock::take(self.serving())
    }

    /// Where the running `serve` listens, as it announced.
    pub fn serving_address(&self) -> Option<SocketAddr> {
        Lock::holder(&self.serving())?.parse().ok()
    }

    fn serving(&self) -> PathBuf {
        self.path.join("locks/serve")
    }
}

impl Lock {
    fn take(path: PathBuf) -> io::Result<Option<Self>> {
        loop {
            let file = open_private(&path)?;
            match file.try_lock() {
                // Somebody is only asking who holds it.
                Err(TryLockError::WouldBlock) if file.try_lock_shared().is_ok() => continue,
                Err(TryLockError::WouldBlock) => return Ok(None),
                locked => locked?,
            }
            // The last holder may have removed the file between our open and our lock.
            if file.metadata()?.nlink() > 0 {
                // A holder that was killed has left what it announced.
                file.set_len(0)?;
                return Ok(Some(Self { file, path }));
            }
        }
    }

    /// What the living holder has announced.
    fn holder(path: &Path) -> Option<String> {
        let file = File::open(path).ok()?;
        let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        is_held.then(|| io::read_to_string(&file).ok())?.filter(|announced| !announced.is_empty())
    }

    pub fn announce(&mut self, holder: impl ToString) -> io::Result<()> {
        self.file.write_all(holder.to_string().as_bytes())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file left behind is harmless: the lock is what counts.
        let _ = fs::remove_file(&self.path);
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    let opened = File::options().read(true).append(true).create(true).mode(0o600).open(path);
    opened.map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
}
