//! Which paths a goal protects.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use shared::goal::transition::GoalError;

/// Patterns as in a `.gitignore`: a folder covers all that is in it, and a bare name matches at any depth.
pub struct Patterns {
    matcher: Gitignore,
    /// The part of each pattern before its first wildcard.
    named: Vec<PathBuf>,
    linked: Vec<PathBuf>,
}

impl Patterns {
    pub fn new(workspace: &Path, globs: &[String]) -> Result<Self, GoalError> {
        let (mut builder, mut named) = (GitignoreBuilder::new(workspace), Vec::new());
        builder.allow_unclosed_class(false);
        let bad = |pattern: &str, problem: String| GoalError::BadPattern { pattern: pattern.into(), problem };
        for glob in globs {
            let rooted =
                Path::new(glob).strip_prefix(workspace).or_else(|_| Path::new(glob).strip_prefix("."));
            let line = rooted.map_or_else(|_| glob.clone(), |inside| format!("/{}", inside.display()));
            if line.starts_with("~/")
                || Path::new(&line).components().any(|part| part == Component::ParentDir)
            {
                return Err(bad(glob, "only files in the workspace can be protected".into()));
            }
            let line = match line.as_str() {
                "/" => "*".into(),
                comment if comment.starts_with('#') => format!("\\{comment}"),
                _ => line,
            };
            builder.add_line(None, &line).map_err(|error| bad(glob, error.to_string()))?;
            named.push(line.split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect());
        }
        let matcher = builder.build().map_err(|error| bad(&globs.join(" "), error.to_string()))?;
        Ok(Self { matcher, named, linked: Vec::new() })
    }

    /// Covers these files and folders too.
    #[must_use]
    pub fn with_linked(mut self, linked: &[PathBuf]) -> Self {
        self.named.extend_from_slice(linked);
        self.linked.extend_from_slice(linked);
        self
    }

    /// Whether a pattern's way goes on below `path`.
    pub fn passes_through(&self, path: &Path) -> bool {
        self.names(path) && !self.named.iter().any(|named| named == path)
    }

    /// `file` is relative to the workspace.
    pub fn covers(&self, file: &Path) -> bool {
        self.linked.iter().any(|linked| file.starts_with(linked))
            || self.matcher.matched_path_or_any_parents(file, false).is_ignore()
    }

    /// Whether a pattern spells this path out, which protects it even if it is ignored.
    pub fn names(&self, path: &Path) -> bool {
        self.named.iter().any(|named| named.starts_with(path))
    }
}

/// Whether the folder or file that a pattern spells out is missing, which is most often a typo.
pub fn spells_nothing(workspace: &Path, glob: &String) -> bool {
    let anchored = glob.trim_end_matches('/').contains('/') && !glob.starts_with('!');
    let patterns = Patterns::new(workspace, std::slice::from_ref(glob));
    anchored
        && patterns.is_ok_and(|patterns| !patterns.named.iter().any(|named| workspace.join(named).exists()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_can_be_named_in_any_usual_way() {
        for glob in
            ["tests", "tests/", "tests/**", "./tests", "./tests/**", "/tests", "/ws/tests/**", "**/*.{rs,py}"]
        {
            let patterns = Patterns::new(Path::new("/ws"), &[glob.into()]).unwrap();
            assert!(patterns.covers(Path::new("tests/unit/a.rs")), "{glob}");
            assert!(!patterns.covers(Path::new("tests.txt")), "{glob}");
        }
    }

    #[test]
    fn a_pattern_that_could_protect_nothing_is_refused() {
        for glob in ["../other/**", "~/tests", "tests/[a"] {
            assert!(Patterns::new(Path::new("/ws"), &[glob.into()]).is_err(), "{glob}");
        }
    }
}
