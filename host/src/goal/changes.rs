//! The workspace against the goal's beginning.

use shared::{
    event::EventBody,
    goal::{Baseline, Changes},
    ids::SnapshotId,
    rpc::RpcError,
};

use super::{Working, manifest::Manifest, patterns::Patterns, progress::Progress};
use crate::{checkpoint, session::Session};

const FILES_LISTED: usize = 200;

/// Files that can make tests pass by changing how they run, or hide a change from the diff.
const TEST_SETUP: &str = "\
    .gitignore .ignore .gitattributes .git/info/exclude Makefile justfile Taskfile.yml CMakeLists.txt \
    Cargo.toml build.rs **/.cargo/config **/.cargo/config.toml **/.config/nextest.toml \
    conftest.py sitecustomize.py pytest.ini pyproject.toml setup.cfg tox.ini noxfile.py .coveragerc \
    package.json .npmrc .mocharc* jest.config.* vitest.config.* vite.config.* playwright.config.* karma.conf.* \
    go.mod pom.xml build.gradle build.gradle.kts .rspec Rakefile phpunit.xml phpunit.xml.dist";
/// Installed dependencies are full of such files, and of no interest.
const DEPENDENCIES: &str = "node_modules/\n.venv/\nvenv/\n.tox/\n/target/";
const INTERPRETERS: [&str; 10] =
    ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "php", "source"];

impl Working {
    /// `None` where the workspace can have no checkpoints, which the checkpoints themselves report.
    async fn snapshot(&self) -> Option<SnapshotId> {
        checkpoint::snapshot(&self.session).await.ok()
    }

    pub async fn take_baseline(&self) -> Result<(), RpcError> {
        if self.evidence.baseline.is_none() {
            let snapshot = self.discount_workspace().await?;
            let first = |workspace: &_| Manifest::first(workspace, &test_setup(workspace), DEPENDENCIES);
            // It is only ever compared along with the snapshot.
            let test_setup =
                if snapshot.is_some() { self.on_disk(first).await? } else { Manifest::default() };
            let test_setup = test_setup.to_blob()?;
            let log = |session: &mut Session| {
                let test_setup = session.attach(test_setup);
                session.append(EventBody::GoalBaseline(Baseline { snapshot, test_setup }));
            };
            self.call(log).await?;
        }
        Ok(())
    }

    /// Counts as progress if the workspace has never been in this state.
    pub async fn observe_workspace(&self) -> Result<(), RpcError> {
        let snapshot = self.snapshot().await;
        self.call(|session| Progress::of(session).observe_workspace(snapshot)).await.map(drop)
    }

    pub async fn discount_workspace(&self) -> Result<Option<SnapshotId>, RpcError> {
        let snapshot = self.snapshot().await;
        let seen = snapshot.clone();
        self.call(|session| Progress::of(session).discount_workspace(seen)).await?;
        Ok(snapshot)
    }

    /// The baseline and the workspace now.
    pub async fn span(&self) -> Option<(SnapshotId, SnapshotId)> {
        Some((self.baseline()?, self.snapshot().await?))
    }

    fn baseline(&self) -> Option<SnapshotId> {
        self.evidence.baseline.as_ref()?.snapshot.clone()
    }

    pub async fn changes(&self, (from, to): &(SnapshotId, SnapshotId)) -> Option<Changes> {
        let mut files = checkpoint::changes(&self.session, from, to).await.ok()?;
        let mut flagged = self.changed_test_setup().await?;
        flagged.extend(files.iter().map(|file| file.path.clone()).filter(|path| self.is_check_script(path)));
        flagged.truncate(FILES_LISTED);
        let unlisted = files.len().saturating_sub(FILES_LISTED);
        files.truncate(FILES_LISTED);
        Some(Changes { files, unlisted, flagged })
    }

    /// Keeps the changes ready for the report. The workspace has just been observed or discounted.
    pub async fn note_changes(&self) -> Result<(), RpcError> {
        let latest = self.call(|session| Progress::of(session).latest.clone()).await?.flatten();
        let changes = match self.baseline().zip(latest) {
            Some(span) => self.changes(&span).await,
            // It stopped before the model could act.
            None => self.evidence.baseline.is_none().then(Changes::default),
        };
        self.call(|session| Progress::of(session).changes = changes).await.map(drop)
    }

    /// Looked for under the ignore rules of the beginning, as a new rule can hide itself from a snapshot.
    async fn changed_test_setup(&self) -> Option<Vec<String>> {
        let then =
            Manifest::load(self.session.host(), &self.evidence.baseline.as_ref()?.test_setup).await.ok()?;
        let compare = move |workspace: &_| then.differences(&then.rescan(workspace, &test_setup(workspace)));
        Some(self.on_disk(compare).await.ok()?.into_iter().map(|file| file.path).collect())
    }

    fn is_check_script(&self, path: &str) -> bool {
        self.goal.checks.iter().any(|check| {
            let words: Vec<&str> = check.split(|c: char| c.is_whitespace() || ";&|'\"".contains(c)).collect();
            let interpreted = words.windows(2).any(|pair| INTERPRETERS.contains(&pair[0]) && pair[1] == path);
            interpreted
                || words.first() == Some(&path)
                || words.iter().any(|word| word.strip_prefix("./") == Some(path))
        })
    }
}

fn test_setup(workspace: &std::path::Path) -> Patterns {
    let globs: Vec<String> = TEST_SETUP.split_whitespace().map(Into::into).collect();
    Patterns::new(workspace, &globs).expect("the built-in patterns are valid")
}
