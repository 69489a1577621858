//! How a goal ended: the outcome, the evidence, the files and the spend.

use serde::{Deserialize, Serialize};

use super::{BlockerCode, CheckRun, Goal, Tampered, Verdict};
use crate::{
    checkpoint::FileChange,
    quoting::{block, code, escape, quote},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub goal: Goal,
    pub checks: Vec<CheckRun>,
    /// How many files were protected, if any glob was given.
    pub protected_files: Option<usize>,
    pub tampered: Vec<Tampered>,
    pub verdict: Option<Verdict>,
    /// `None` where the workspace can have no checkpoints.
    pub changes: Option<Changes>,
}

/// What differs from the workspace when the goal began.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Changes {
    pub files: Vec<FileChange>,
    /// How many more files changed than are listed.
    pub unlisted: usize,
    /// Changed files that decide how tests run, or what is ignored.
    pub flagged: Vec<String>,
}

impl Report {
    pub fn markdown(&self) -> String {
        let goal = &self.goal;
        let mut sections = vec![format!("## Goal {}", goal.phase), quote(&goal.objective)];
        sections.extend(goal.idle_reason().map(|reason| format!("**Why it stopped:** {}", escape(reason))));
        sections
            .extend(goal.summary.as_ref().map(|summary| format!("**The agent says:** {}", escape(summary))));
        sections.push(format!("### Evidence\n\n{}", self.evidence().join("\n")));
        let failures = self.checks.iter().filter(|run| !run.passed && !run.output.trim().is_empty());
        sections.extend(
            failures.map(|run| format!("Output of {}:\n\n{}", code(&run.command), block(&run.output))),
        );
        sections.push(format!("### Files changed\n\n{}", self.files().join("\n")));
        sections.push(format!("### Spend\n\n{}", goal.spent()));
        sections.join("\n\n") + "\n"
    }

    fn evidence(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            self.checks.iter().map(|run| format!("- Check {} {}.", code(&run.command), run.status)).collect();
        if self.goal.checks.is_empty() {
            lines.push("- No check was set.".into());
        }
        lines.extend(
            self.tampered
                .iter()
                .map(|file| format!("- Protected file {} was {}.", code(&file.path), file.kind)),
        );
        if let Some(count) = self.protected_files.filter(|_| self.tampered.is_empty()) {
            lines.push(format!("- Protected files unchanged: {count}."));
        }
        lines.push(match &self.verdict {
            Some(Verdict { met: true, reason, .. }) => {
                format!("- The judge found it met: {}", escape(reason))
            }
            Some(Verdict { reason, .. }) => format!("- The judge last found it unmet: {}", escape(reason)),
            None if self.goal.blocker.as_ref().is_some_and(|blocker| blocker.code == BlockerCode::Judge) => {
                "- The judge gave no verdict.".into()
            }
            None if self.goal.judge => "- The judge was not asked.".into(),
            None => "- The judge was turned off.".into(),
        });
        let flagged = self.changes.iter().flat_map(|changes| &changes.flagged);
        lines.extend(
            flagged
                .map(|path| format!("- Look at {}: it changed, and it decides what is tested.", code(path))),
        );
        lines
    }

    fn files(&self) -> Vec<String> {
        let Some(Changes { files, unlisted, .. }) = &self.changes else {
            return vec!["Unknown: this workspace has no checkpoints.".into()];
        };
        let line = |file: &FileChange| {
            format!("- {} {}, +{} −{}", code(&file.path), file.kind, file.added, file.removed)
        };
        let mut lines: Vec<_> = files.iter().map(line).collect();
        match unlisted {
            0 if files.is_empty() => lines.push("None.".into()),
            0 => {}
            more => lines.push(format!("- and {more} more")),
        }
        lines
    }
}
