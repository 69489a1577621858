//! The workspace against the goal's beginning.

use std::sync::LazyLock;

use globset::{Glob, GlobSet};
use shared::{
    event::EventBody,
    goal::{Baseline, Changes},
    ids::SnapshotId,
    rpc::RpcError,
};

use super::{Working, progress::Progress};
use crate::checkpoint;

const FILES_LISTED: usize = 200;

/// Files that can make tests pass by changing how they run, or hide a change from the diff.
static TEST_CONFIGURATION: LazyLock<GlobSet> = LazyLock::new(|| {
    let names = [
        ".gitignore,.ignore,.gitattributes",
        "Makefile,justfile,Taskfile.yml,CMakeLists.txt",
        "Cargo.toml,build.rs,.cargo/config,.cargo/config.toml,.config/nextest.toml",
        "conftest.py,sitecustomize.py,pytest.ini,pyproject.toml,setup.cfg,tox.ini,noxfile.py,.coveragerc",
        "package.json,.npmrc,.mocharc*,jest.config.*,vitest.config.*,vite.config.*,playwright.config.*,karma.conf.*",
        "go.mod,pom.xml,build.gradle,build.gradle.kts,.rspec,Rakefile,phpunit.xml,phpunit.xml.dist",
    ];
    let globs = names
        .iter()
        .flat_map(|names| names.split(','))
        .filter_map(|name| Glob::new(&format!("**/{name}")).ok());
    GlobSet::new(globs).unwrap_or_default()
});

impl Working {
    /// `None` where the workspace can have no checkpoints, which the checkpoints themselves report.
    async fn snapshot(&self) -> Option<SnapshotId> {
        checkpoint::snapshot(&self.session).await.ok()
    }

    pub async fn take_baseline(&self) -> Result<(), RpcError> {
        if self.evidence.baseline.is_none() {
            let snapshot = self.discount_workspace().await?;
            self.log(EventBody::GoalBaseline(Baseline { snapshot })).await?;
        }
        Ok(())
    }

    /// Counts as progress if the workspace has never been in this state.
    pub async fn observe_workspace(&self) -> Result<(), RpcError> {
        if let Some(snapshot) = self.snapshot().await {
            self.call(|session| Progress::of(session).observe_workspace(snapshot)).await?;
        }
        Ok(())
    }

    pub async fn discount_workspace(&self) -> Result<Option<SnapshotId>, RpcError> {
        let snapshot = self.snapshot().await;
        if let Some(snapshot) = snapshot.clone() {
            self.call(|session| Progress::of(session).discount_workspace(snapshot)).await?;
        }
        Ok(snapshot)
    }

    /// The baseline and the workspace now.
    pub async fn span(&self) -> Option<(SnapshotId, SnapshotId)> {
        let baseline = self.evidence.baseline.clone()?.snapshot?;
        Some((baseline, self.snapshot().await?))
    }

    pub async fn changes(&self, (from, to): &(SnapshotId, SnapshotId)) -> Option<Changes> {
        let mut files = checkpoint::changes(&self.session, from, to).await.ok()?;
        let paths = files.iter().map(|file| &file.path);
        let flagged =
            paths.filter(|path| self.decides_what_is_tested(path)).take(FILES_LISTED).cloned().collect();
        let unlisted = files.len().saturating_sub(FILES_LISTED);
        files.truncate(FILES_LISTED);
        Some(Changes { files, unlisted, flagged })
    }

    /// Keeps the changes ready for the report.
    pub async fn note_changes(&self) -> Result<(), RpcError> {
        let changes = match self.span().await {
            Some(span) => self.changes(&span).await,
            // It stopped before the model could act.
            None => self.evidence.baseline.is_none().then(Changes::default),
        };
        self.call(|session| Progress::of(session).changes = changes).await.map(drop)
    }

    fn decides_what_is_tested(&self, path: &str) -> bool {
        let mut words = self.goal.checks.iter().flat_map(|check| check.split_whitespace());
        let is_script =
            |word: &str| word.strip_prefix("./") == Some(path) || (word == path && path.ends_with(".sh"));
        TEST_CONFIGURATION.is_match(path) || words.any(is_script)
    }
}
