//! Snapshots as git trees. Git is handed bytes and never sees the workspace, so no filter or attribute applies.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    iter,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use shared::{
    checkpoint::{ChangeKind, FileChange},
    ids::SnapshotId,
};

use super::{
    CheckpointError, Vault,
    disk::{self, Content},
    git::{GitError, as_path, records},
};
use crate::store::content_id;

const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    File,
    Executable,
    Symlink,
    /// Its content is not stored, but its id changes when it does.
    Unsaved,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub kind: Kind,
    pub object: String,
}

/// `None`: there is no such file.
pub(super) type Version = Option<Entry>;

pub(super) struct Difference {
    pub path: PathBuf,
    pub old: Version,
    pub new: Version,
}

pub(super) enum Source {
    Disk,
    Stored(Version),
}

impl Kind {
    fn mode(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            // A submodule's mode, the only one whose object need not exist.
            Self::Unsaved => "160000",
        }
    }
}

impl Entry {
    fn parse(mode: &str, object: &str) -> Version {
        let kinds = [Kind::File, Kind::Executable, Kind::Symlink, Kind::Unsaved];
        Some(Self { kind: kinds.into_iter().find(|kind| kind.mode() == mode)?, object: object.into() })
    }
}

impl Difference {
    /// The record of `diff-tree -z` that `listed` starts with, if it starts with one.
    fn take(listed: &mut &[u8]) -> Option<Self> {
        let mut parts = listed.strip_prefix(b":")?.splitn(3, |byte| *byte == 0);
        let fields: Vec<_> = str::from_utf8(parts.next()?).ok()?.split(' ').collect();
        let path = as_path(parts.next()?).into();
        *listed = parts.next()?;
        Some(Self { path, old: Entry::parse(fields[0], fields[2]), new: Entry::parse(fields[1], fields[3]) })
    }

    fn is_saved(&self) -> bool {
        [&self.old, &self.new].into_iter().flatten().all(|entry| entry.kind != Kind::Unsaved)
    }
}

pub(super) fn empty() -> SnapshotId {
    EMPTY_TREE.into()
}

impl Vault {
    /// `base` with these paths set, in order. It updates no ref, so git takes no lock.
    pub(super) fn build<'a>(
        &self,
        base: &SnapshotId,
        updates: impl IntoIterator<Item = (&'a Path, Source)> + Send,
    ) -> Result<SnapshotId, CheckpointError> {
        let stream = |git: &mut dyn Write| {
            writeln!(git, "commit refs/draft\ncommitter <> 0 +0000\ndata 0")?;
            if *base != empty() {
                writeln!(git, "M 040000 {base} \"\"")?;
            }
            for (path, source) in updates {
                self.write_update(git, path, source)?;
            }
            writeln!(git, "ls \"\"\n\nreset refs/draft\n\ndone")
        };
        let listed =
            self.git().args(["fast-import", "--quiet", "--done", "--depth=0"]).exchange(stream, u64::MAX)?;
        // It reports an empty tree as missing.
        Ok(String::from_utf8_lossy(&listed).split_whitespace().nth(2).map_or_else(empty, Into::into))
    }

    /// As [`Self::build`], in the order of the paths: a folder comes before what is in it.
    pub(super) fn amend(
        &self,
        base: &SnapshotId,
        updates: BTreeMap<PathBuf, Source>,
    ) -> Result<SnapshotId, CheckpointError> {
        if updates.is_empty() {
            return Ok(base.clone());
        }
        let (paths, sources): (Vec<_>, Vec<_>) = updates.into_iter().unzip();
        self.build(base, paths.iter().map(PathBuf::as_path).zip(sources))
    }

    pub(super) fn entries(&self, snapshot: &SnapshotId) -> Result<BTreeMap<PathBuf, Entry>, CheckpointError> {
        let added = self.differences(&empty(), snapshot)?;
        Ok(added.into_iter().filter_map(|difference| Some((difference.path, difference.new?))).collect())
    }

    pub(super) fn holds(&self, snapshot: &SnapshotId, path: &Path) -> Result<bool, CheckpointError> {
        let git = self.git().args(["--literal-pathspecs", "ls-tree", snapshot.as_str(), "--"]).args([path]);
        Ok(!git.output()?.is_empty())
    }

    /// `None` for one that git has lost.
    pub(super) fn contents(&self, entries: &[&Entry]) -> Result<Vec<Option<Vec<u8>>>, CheckpointError> {
        let names =
            |git: &mut dyn Write| entries.iter().try_for_each(|entry| writeln!(git, "{}", entry.object));
        let output = self.git().args(["cat-file", "--batch=%(objectsize)"]).exchange(names, u64::MAX)?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, tail) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            rest = tail;
            let (content, tail) = rest.split_at_checked(str::from_utf8(header).ok()?.trim().parse().ok()?)?;
            rest = tail.get(1..)?;
            Some(content.to_vec())
        };
        Ok(entries.iter().map(|_| next()).collect())
    }

    fn write_update(&self, git: &mut dyn Write, path: &Path, source: Source) -> io::Result<()> {
        let name = quoted(path);
        let version = match source {
            Source::Stored(version) => version,
            Source::Disk => match disk::read(&self.workspace, path) {
                Content::Absent => None,
                Content::Unsaved(sign) => {
                    let object = content_id(sign.as_bytes()).as_str()[..EMPTY_TREE.len()].into();
                    Some(Entry { kind: Kind::Unsaved, object })
                }
                Content::Bytes(kind, bytes) => {
                    writeln!(git, "M {} inline {name}\ndata {}", kind.mode(), bytes.len())?;
                    git.write_all(&bytes)?;
                    return writeln!(git);
                }
            },
        };
        match version {
            Some(Entry { kind, object }) => writeln!(git, "M {} {object} {name}", kind.mode()),
            None => writeln!(git, "D {name}"),
        }
    }

    fn diff(
        &self,
        options: &[&str],
        from: &SnapshotId,
        to: &SnapshotId,
        limit: u64,
    ) -> Result<Vec<u8>, CheckpointError> {
        let git = self.git().args(["diff-tree", "-r"]).args(options).args([from.as_str(), to.as_str()]);
        Ok(git.exchange(|_| Ok(()), limit)?)
    }

    pub(super) fn differences(
        &self,
        from: &SnapshotId,
        to: &SnapshotId,
    ) -> Result<Vec<Difference>, CheckpointError> {
        Ok(self.differences_of_each(&[(from, to)])?.remove(0))
    }

    /// One run of git for all the pairs, as a session may have thousands of checkpoints.
    pub(super) fn differences_of_each(
        &self,
        pairs: &[(&SnapshotId, &SnapshotId)],
    ) -> Result<Vec<Vec<Difference>>, CheckpointError> {
        let line = |(from, to): &(&SnapshotId, &SnapshotId)| (from != to).then(|| format!("{from} {to}\n"));
        let lines: String = pairs.iter().filter_map(line).collect();
        let listed = match lines.is_empty() {
            true => Vec::new(),
            false => {
                let git = self.git().args(["diff-tree", "-r", "-z", "--stdin"]);
                git.exchange(|git| git.write_all(lines.as_bytes()), u64::MAX)?
            }
        };
        let mut rest = &listed[..];
        let next = |pair: &(&SnapshotId, &SnapshotId)| {
            let Some(line) = line(pair) else { return Ok(Vec::new()) };
            // Git repeats each pair before its differences, and passes over one that it cannot read.
            let lost = || GitError::Failed(format!("the snapshot {} or {} is lost", pair.0, pair.1));
            rest = rest.strip_prefix(line.as_bytes()).ok_or_else(lost)?;
            Ok(iter::from_fn(|| Difference::take(&mut rest)).collect())
        };
        pairs.iter().map(next).collect()
    }

    pub(super) fn changes(
        &self,
        from: &SnapshotId,
        to: &SnapshotId,
    ) -> Result<Vec<FileChange>, CheckpointError> {
        let differences = self.differences(from, to)?;
        if differences.is_empty() {
            return Ok(Vec::new());
        }
        let counted = self.diff(&["-z", "--numstat"], from, to, u64::MAX)?;
        let changes = differences.iter().zip(records(&counted)).map(|(difference, counts)| {
            let counts = String::from_utf8_lossy(counts);
            let mut counts =
                counts.split('\t').map(|count| count.parse().ok().filter(|_| difference.is_saved()));
            FileChange {
                path: difference.path.to_string_lossy().into(),
                kind: match (&difference.old, &difference.new) {
                    (None, _) => ChangeKind::Added,
                    (_, None) => ChangeKind::Deleted,
                    _ => ChangeKind::Modified,
                },
                added: counts.next().flatten().unwrap_or(0),
                removed: counts.next().flatten().unwrap_or(0),
            }
        });
        Ok(changes.collect())
    }

    pub(super) fn patch(
        &self,
        from: &SnapshotId,
        to: &SnapshotId,
        max_bytes: usize,
    ) -> Result<String, CheckpointError> {
        let unsaved = self.differences(from, to)?.into_iter().filter(|difference| !difference.is_saved());
        let mut patch: String = unsaved
            .map(|it| format!("{:?} changed, but is too large or unreadable to show.\n", it.path))
            .collect();
        let limit = (max_bytes as u64).saturating_add(1);
        patch += &String::from_utf8_lossy(&self.diff(&["-p", "--ignore-submodules"], from, to, limit)?);
        if patch.len() > max_bytes {
            let fits = &patch[..patch.floor_char_boundary(max_bytes)];
            patch.truncate(fits.rfind('\n').map_or(0, |end| end + 1));
            patch += &format!("[The diff is cut here: it is longer than {max_bytes} bytes.]\n");
        }
        Ok(patch)
    }
}

/// In git's C style, which holds any byte.
fn quoted(path: &Path) -> String {
    let mut text = String::from('"');
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.push(byte.into()),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text + "\""
}
