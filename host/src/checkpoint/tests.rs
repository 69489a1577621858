use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    os::unix::{
        ffi::OsStrExt,
        fs::{PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
};

use shared::{checkpoint::ChangeKind, ids::SnapshotId};
use tempfile::TempDir;

use super::{Vault, disk::MAX_FILE_BYTES, git::Git, tree};

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, content)| folder.write(path, content));
        folder
    }

    fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: impl AsRef<Path>, content: &str) {
        fs::create_dir_all(self.path(&path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn git(&self, folder: &str, line: &str) {
        let git = Git::at(&self.path(folder)).settings(&["user.name=Test", "user.email=test@example.com"]);
        git.args(line.split(' ')).output().unwrap();
    }

    /// The data folder is inside the workspace `.`.
    fn vault(&self, workspace: &str) -> Vault {
        Vault::open(&self.path("data"), &self.path(workspace).components().collect::<PathBuf>()).unwrap()
    }

    fn covered(&self, workspace: &str) -> Vec<String> {
        let vault = self.vault(workspace);
        vault.changes(&tree::empty(), &take(&vault)).unwrap().into_iter().map(|change| change.path).collect()
    }
}

fn take(vault: &Vault) -> SnapshotId {
    vault.snapshot().unwrap().0
}

#[test]
fn equal_states_have_equal_ids() {
    let folder = Folder::with(&[("a/b", "one")]);
    let vault = folder.vault(".");
    let first = take(&vault);
    folder.write("a/b", "two");
    let second = take(&vault);
    fs::set_permissions(folder.path("a/b"), Permissions::from_mode(0o755)).unwrap();
    assert!(first != second && second != take(&vault));
    fs::remove_dir_all(folder.path("a")).unwrap();
    assert_eq!(take(&vault), tree::empty());
    symlink("/", folder.path("a")).unwrap();
    assert_eq!(folder.covered("."), ["a"]);
    fs::remove_file(folder.path("a")).unwrap();
    folder.write("a/b", "one");
    assert_eq!(take(&vault), first);
}

#[test]
fn a_plain_folder_leaves_out_dependencies_and_the_data_folder() {
    let folder = Folder::with(&[
        ("a", ""),
        ("b.log", ""),
        ("x/node_modules/c", ""),
        (".gitignore", "\u{feff}*.log\r\n"),
    ]);
    assert_eq!(folder.covered("."), [".gitignore", "a"]);
}

#[test]
fn a_repository_is_covered_as_git_sees_it_and_nested_ones_too() {
    let files = [
        "sub/a",
        "sub/b.log",
        "sub/out/kept",
        "sub/out/junk",
        "sub/private",
        "sub/nested/c.log",
        "sub/target/d",
    ];
    let folder = Folder::with(&files.map(|path| (path, "")));
    folder.write(".gitignore", "*.log\nout/\n");
    folder.git(".", "init");
    folder.write(".git/info/exclude", "private\n");
    folder.git(".", "add -f .gitignore sub/out/kept");
    folder.git(".", "commit -m first");
    folder.git("sub/nested", "init");
    assert_eq!(folder.covered("sub"), ["a", "nested/c.log", "out/kept", "target/d"]);
    assert_eq!(folder.covered("sub/out"), ["junk", "kept"]);

    folder.git(".", "worktree add linked");
    folder.write("linked/private", "");
    assert_eq!(folder.covered("linked"), [".gitignore", "sub/out/kept"]);
}

#[test]
fn changes_count_lines_and_name_what_was_not_saved() {
    let folder =
        Folder::with(&[("edited", "a\r\nb\r\n"), ("gone", "x\n"), (".gitattributes", "* text -diff\n")]);
    let vault = folder.vault(".");
    let before = take(&vault);
    folder.write("edited", "a\r\nc\r\nd\r\n");
    fs::remove_file(folder.path("gone")).unwrap();
    File::create(folder.path("huge")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    folder.write(OsStr::from_bytes("odd \"\\\n\té*".as_bytes()), "1\n");
    let after = take(&vault);

    let changes = vault.changes(&before, &after).unwrap();
    let changes: Vec<_> =
        changes.iter().map(|it| (it.path.as_str(), it.kind, it.added, it.removed)).collect();
    let expected = [
        ("edited", ChangeKind::Modified, 2, 1),
        ("gone", ChangeKind::Deleted, 0, 1),
        ("huge", ChangeKind::Added, 0, 0),
        ("odd \"\\\n\té*", ChangeKind::Added, 1, 0),
    ];
    assert_eq!(changes, expected);
    let patch = vault.patch(&before, &after, usize::MAX).unwrap();
    assert!(patch.starts_with("\"huge\" changed") && patch.contains("-b\r\n+c\r\n"), "{patch}");
    assert!(!patch.contains("Subproject"), "{patch}");
    assert!(vault.patch(&before, &after, 99).unwrap().ends_with("longer than 99 bytes.]\n"));
}

#[test]
fn many_pairs_are_compared_at_once_and_a_lost_snapshot_is_an_error() {
    let folder = Folder::with(&[("a", "one")]);
    let vault = folder.vault(".");
    let (empty, first) = (tree::empty(), take(&vault));
    folder.write("a", "two");
    folder.write("b/:odd\nname", "three");
    let second = take(&vault);
    let pairs = [(&empty, &first), (&first, &first), (&first, &second), (&first, &empty)];
    let paths = |listed: Vec<tree::Difference>| listed.into_iter().map(|it| it.path).collect::<Vec<_>>();
    let found: Vec<_> = vault.differences_of_each(&pairs).unwrap().into_iter().map(paths).collect();
    let expected: [&[&str]; 4] = [&["a"], &[], &["a", "b/:odd\nname"], &["a"]];
    assert_eq!(found, expected.map(|paths| paths.iter().map(PathBuf::from).collect::<Vec<_>>()));

    let lost = SnapshotId::from("1".repeat(40));
    for pairs in [[(&lost, &first), (&first, &second)], [(&first, &second), (&second, &lost)]] {
        assert!(vault.differences_of_each(&pairs).is_err());
    }
}
