//! Protected files. File tools refuse them, and a change made any other way is caught by comparing content.

use std::path::{Path, PathBuf};

use shared::{
    checkpoint::ChangeKind,
    event::EventBody,
    goal::{BlockerCode, Protection, Tampered, transition::Operation},
    rpc::{ErrorCode, RpcError},
};

use super::{Working, block, change, current, entry::Entry, manifest::Manifest, patterns::Patterns};
use crate::{
    session::{Session, SessionHandle},
    store::StoreError,
    tools::ToolError,
};

/// More than a person reads. The rest are reported once these are settled.
const FILES_REPORTED: usize = 100;

/// A person's answer to changed protected files.
#[derive(Clone, Copy)]
pub(super) enum Settlement {
    Accept,
    Restore,
}

pub(super) async fn refuse_write(owner: &SessionHandle, file: &Path) -> Result<(), ToolError> {
    let terms = |session: &mut Session| {
        let state = &session.state().goal;
        let linked = state.evidence.protection.as_ref().map(|protection| protection.linked.clone());
        state.unfinished().map(|goal| (goal.protect.clone(), linked.unwrap_or_default()))
    };
    let Some((globs, linked)) = owner.call(terms).await? else { return Ok(()) };
    let patterns = Patterns::new(owner.workspace(), &globs)?.with_linked(&linked);
    match file.strip_prefix(owner.workspace()) {
        Ok(inside) if patterns.covers(inside) => Err(ToolError(format!(
            "{} is protected by the goal and must not change. Change other files, or ask the person.",
            inside.display()
        ))),
        _ => Ok(()),
    }
}

pub(super) fn describe(tampered: &[Tampered]) -> String {
    format!("Protected files have changed: {}. Put them back exactly as they were.", list(tampered))
}

fn list(tampered: &[Tampered]) -> String {
    tampered.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Working {
    /// Records the protected files, unless that is done for these patterns.
    pub async fn protect(&self) -> Result<(), RpcError> {
        let recorded = self.evidence.protection.as_ref();
        if recorded.map_or(&[][..], |protection| &protection.globs) == self.goal.protect {
            return Ok(());
        }
        let patterns = self.patterns(&self.goal.protect, &[])?;
        let earlier_patterns =
            recorded.map(|recorded| self.patterns(&recorded.globs, &recorded.linked)).transpose()?;
        let earlier = self.manifest().await?.zip(earlier_patterns);
        let scan = move |workspace: &Path| {
            let read = |patterns: &Patterns| match &earlier {
                Some((earlier, _)) => earlier.rescan(workspace, patterns),
                None => Manifest::first(workspace, patterns, ""),
            };
            let mut manifest = read(&patterns);
            let linked = manifest.link_targets(workspace);
            let patterns = patterns.with_linked(&linked);
            if !linked.is_empty() {
                manifest = read(&patterns);
            }
            // New patterns must not excuse a change to a file that the old ones covered too.
            if let Some((earlier, earlier_patterns)) = &earlier {
                for Tampered { path, .. } in earlier.differences(&manifest) {
                    if earlier_patterns.covers(path.as_ref()) && patterns.covers(path.as_ref()) {
                        manifest.copy_entry(earlier, &path);
                    }
                }
            }
            (manifest, linked)
        };
        let (manifest, linked) = self.on_disk(scan).await?;
        self.record(manifest, self.goal.protect.clone(), linked).await
    }

    /// The protected files that differ. With `may_block`, a second finding in a row blocks the goal.
    pub async fn test_protection(&self, may_block: bool) -> Result<Vec<Tampered>, RpcError> {
        let Some((recorded, now)) = self.compare().await? else { return Ok(Vec::new()) };
        let tampered = reported(&recorded, &now);
        let files = tampered.clone();
        let report = move |session: &mut Session| {
            let repeated = !files.is_empty() && !session.state().goal.evidence.tampered.is_empty();
            let message = format!(
                "Protected files were changed: {}. /goal accept or /goal restore settles it.",
                list(&files)
            );
            log_tampered(session, files);
            if repeated && may_block {
                block(session, BlockerCode::Protected.with(message));
            }
        };
        self.call(report).await?;
        Ok(tampered)
    }

    /// Acts only on the files that the person was shown. A goal that they blocked goes on.
    pub async fn settle(&self, how: Settlement) -> Result<(), RpcError> {
        let shown = &self.evidence.tampered;
        let compared =
            self.compare().await?.zip(self.evidence.protection.as_ref()).filter(|_| !shown.is_empty());
        let Some(((mut recorded, mut now), protection)) = compared else {
            return Err(
                ErrorCode::GoalError.with("No change to a protected file is waiting for your decision.")
            );
        };
        // Added files go first, as their folder may be where a file was.
        let (added, others): (Vec<_>, Vec<_>) = shown.iter().partition(|file| file.kind == ChangeKind::Added);
        for Tampered { path, .. } in added.into_iter().chain(others) {
            match how {
                Settlement::Accept => recorded.copy_entry(&now, path),
                Settlement::Restore => {
                    self.put_back(path.clone(), recorded.files.get(path).cloned()).await?;
                    now.copy_entry(&recorded, path);
                }
            }
        }
        let left = reported(&recorded, &now);
        if let Settlement::Accept = how {
            self.record(recorded, protection.globs.clone(), protection.linked.clone()).await?;
        }
        let go_on = move |session: &mut Session| {
            let blocker = current(session).and_then(|goal| goal.blocker.as_ref());
            let resumes =
                left.is_empty() && blocker.is_some_and(|blocker| blocker.code == BlockerCode::Protected);
            log_tampered(session, left);
            if resumes {
                // With a budget spent it stays blocked, and /goal resume says why.
                let _ = change(session, Operation::Resume);
            }
        };
        self.call(go_on).await.map(drop)
    }

    async fn put_back(&self, path: String, entry: Option<Entry>) -> Result<(), RpcError> {
        let cannot = |cause: &dyn std::fmt::Display| {
            ErrorCode::GoalError.with(format!("Cannot restore {path}: {cause}."))
        };
        let content = match &entry {
            Some(Entry::File { content, .. }) => match self.session.host().store.blob(content).await {
                Err(StoreError::NoBlob(_)) => return Err(cannot(&"it was too large to keep a copy of")),
                content => content?,
            },
            _ => Vec::new(),
        };
        let file = PathBuf::from(&path);
        let put_back = move |workspace: &Path| Entry::put_back(entry.as_ref(), &content, workspace, &file);
        self.on_disk(put_back).await?.map_err(|error| cannot(&error))
    }

    /// The files as recorded, and as they are.
    async fn compare(&self) -> Result<Option<(Manifest, Manifest)>, RpcError> {
        let Some((recorded, protection)) = self.manifest().await?.zip(self.evidence.protection.as_ref())
        else {
            return Ok(None);
        };
        let patterns = self.patterns(&protection.globs, &protection.linked)?;
        let scan = move |workspace: &Path| {
            let now = recorded.rescan(workspace, &patterns);
            Some((recorded, now))
        };
        self.on_disk(scan).await
    }

    async fn record(
        &self,
        manifest: Manifest,
        globs: Vec<String>,
        linked: Vec<PathBuf>,
    ) -> Result<(), RpcError> {
        let files = manifest.files.len();
        let stored = manifest.to_blob()?;
        let contents = self.on_disk(move |workspace| manifest.contents(workspace)).await?;
        let log = move |session: &mut Session| {
            contents.into_iter().for_each(|content| drop(session.attach(content)));
            let manifest = session.attach(stored);
            session.append(EventBody::GoalProtect(Protection { globs, linked, files, manifest }));
        };
        self.call(log).await.map(drop)
    }

    async fn manifest(&self) -> Result<Option<Manifest>, StoreError> {
        let Some(protection) = &self.evidence.protection else { return Ok(None) };
        Manifest::load(self.session.host(), &protection.manifest).await.map(Some)
    }

    fn patterns(&self, globs: &[String], linked: &[PathBuf]) -> Result<Patterns, RpcError> {
        let patterns = Patterns::new(self.session.workspace(), globs)
            .map_err(|error| ErrorCode::GoalError.with(error))?;
        Ok(patterns.with_linked(linked))
    }
}

fn reported(recorded: &Manifest, now: &Manifest) -> Vec<Tampered> {
    recorded.differences(now).into_iter().take(FILES_REPORTED).collect()
}

fn log_tampered(session: &mut Session, files: Vec<Tampered>) {
    if files != session.state().goal.evidence.tampered {
        session.append(EventBody::GoalTamper { files });
    }
}
