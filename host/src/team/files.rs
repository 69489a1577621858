//! Finding a team's files, and reading them so that no link pulls in a secret.

use std::{
    cell::OnceCell,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use shared::{ids::SessionId, rpc::RpcError};

use crate::{
    Host,
    host::off_thread,
    permissions::{Policy, Zone, repository_root},
    session::SessionHandle,
    tools::{decode, read_start},
};

const TEXT_BYTES: u64 = 256 << 10;
const PROGRAM_BYTES: u64 = 16 << 20;
const ENTRIES_PER_FOLDER: usize = 500;

/// Where a session works. Unlike a handle, it does not wake the session.
#[derive(Clone)]
pub(crate) struct Place {
    pub host: Arc<Host>,
    pub session: SessionId,
    pub workspace: PathBuf,
}

/// A folder that may hold commands or skills.
pub(super) struct Shelf {
    pub folder: PathBuf,
    /// A repository brought it, or the model can write it.
    pub in_project: bool,
}

pub(crate) struct Reader<'a> {
    place: &'a Place,
    /// Most projects have none of these files, and never pay for it.
    policy: OnceCell<Policy>,
}

impl Place {
    pub fn of(session: &SessionHandle) -> Self {
        Self {
            host: session.host().clone(),
            session: session.id().clone(),
            workspace: session.workspace().into(),
        }
    }

    pub async fn find(host: Arc<Host>, session: SessionId) -> Result<Self, RpcError> {
        Ok(Self { workspace: host.store.record(&session).await?.workspace, host, session })
    }

    /// Runs work that reads the disk on a thread that may block.
    pub async fn look<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, RpcError> {
        let place = self.clone();
        off_thread(move || work(&place)).await
    }

    /// The workspace, then its repository's top folder if that is another.
    pub fn project_folders(&self) -> Vec<&Path> {
        let mut folders = vec![self.workspace.as_path(), self.root()];
        folders.dedup();
        folders
    }

    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.workspace).unwrap_or(path).display().to_string()
    }

    pub fn root(&self) -> &Path {
        repository_root(&self.workspace).unwrap_or(&self.workspace)
    }
}

impl<'a> Reader<'a> {
    pub fn new(place: &'a Place) -> Self {
        Self { place, policy: OnceCell::new() }
    }

    /// The person's own come first, so that a repository cannot take one of their names.
    pub(super) fn shelves(&self, kind: &str) -> Vec<Shelf> {
        let own = self.place.host.settings.config_file.with_file_name(kind).canonicalize().ok();
        let own = own.map(|folder| Shelf { in_project: self.is_in_project(&folder), folder });
        let mut shelves: Vec<Shelf> = own.into_iter().collect();
        for parent in self.place.project_folders() {
            for folder in [".goalpost", ".claude"].map(|name| parent.join(name).join(kind)) {
                // One is often a link to the other.
                let Ok(real) = folder.canonicalize() else { continue };
                if !shelves.iter().any(|shelf| shelf.folder.canonicalize().is_ok_and(|it| it == real)) {
                    shelves.push(Shelf { folder, in_project: true });
                }
            }
        }
        shelves
    }

    /// Sorted, and without hidden files.
    pub(super) fn entries(&self, shelf: &Shelf, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.follow(shelf.in_project, folder)?;
        let paths =
            fs::read_dir(folder)?.flatten().filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        let mut paths: Vec<PathBuf> = paths.map(|entry| entry.path()).collect();
        if paths.len() > ENTRIES_PER_FOLDER {
            return Err(io::Error::other(format!("it holds more than {ENTRIES_PER_FOLDER} entries")));
        }
        paths.sort();
        Ok(paths)
    }

    pub fn project_file(&self, path: &Path) -> io::Result<String> {
        self.text(true, path)
    }

    /// A link must lead to a file of its own kind, and so not to one such as `.env`.
    pub(super) fn text(&self, in_project: bool, path: &Path) -> io::Result<String> {
        let real = self.follow(in_project, path)?;
        if real.extension() != path.extension() {
            return Err(may_be_private());
        }
        let text = decode(&bounded(&real, TEXT_BYTES)?).replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\0') { Err(io::Error::other("it is not text")) } else { Ok(text) }
    }

    /// Only to be hashed.
    pub fn program(path: &Path) -> io::Result<Vec<u8>> {
        bounded(&path.canonicalize()?, PROGRAM_BYTES)
    }

    fn follow(&self, in_project: bool, path: &Path) -> io::Result<PathBuf> {
        let real = path.canonicalize()?;
        if in_project && !self.is_in_project(&real) { Err(may_be_private()) } else { Ok(real) }
    }

    fn is_in_project(&self, real: &Path) -> bool {
        let Place { host, session, workspace } = self.place;
        real.starts_with(self.place.root())
            && self.policy.get_or_init(|| Policy::within(host, workspace, session)).zone(real) < Zone::Secret
    }
}

fn may_be_private() -> io::Error {
    io::Error::other("it links to something that may be private")
}

fn bounded(real: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let content = read_start(real, limit)?;
    if content.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over {} KiB", limit >> 10)));
    }
    Ok(content)
}
