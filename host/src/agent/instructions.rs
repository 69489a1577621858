//! The person's standing instructions: their own `AGENTS.md`, then the project's from its root down.

use std::path::Path;

use crate::{
    permissions::{Policy, Zone, repository_root},
    session::SessionHandle,
    tools::{decode, read_start},
};

const FILE_BYTES: usize = 32_000;
const TOTAL_BYTES: usize = 64_000;
/// A project's link may lead to another file of prose, but not to one such as `.env`.
const PROSE_ENDINGS: [&str; 4] = [".md", ".mdc", ".markdown", "rules"];

/// Text for the end of the system prompt.
pub(super) fn gather(session: &SessionHandle) -> String {
    let workspace = session.workspace();
    let root = repository_root(workspace).unwrap_or(workspace);
    let own =
        Some(session.host().settings.config_file.with_file_name("AGENTS.md")).filter(|file| file.exists());
    let folders = workspace.ancestors().take_while(|folder| folder.starts_with(root));
    let project = folders
        .filter_map(|folder| {
            ["AGENTS.md", "CLAUDE.md"].map(|name| folder.join(name)).into_iter().find(|it| it.exists())
        })
        .filter(|file| Some(file) != own.as_ref());
    // The person's own and the nearest are served first when room runs out.
    let mut room = TOTAL_BYTES;
    let mut section = |file: &Path, within| {
        let text = read(session, file, within, room.min(FILE_BYTES))
            .unwrap_or_else(|cause| format!("[Not read: {cause}.]"));
        room = room.saturating_sub(text.len());
        format!("\n\n# The person's instructions in {}\n\n{}", file.display(), text.trim())
    };
    let own = own.as_ref().map(|file| section(file, None));
    let project: Vec<_> = project.map(|file| section(&file, Some(root))).collect();
    own.into_iter().chain(project.into_iter().rev()).collect()
}

fn read(session: &SessionHandle, file: &Path, within: Option<&Path>, limit: usize) -> anyhow::Result<String> {
    let real = file.canonicalize()?;
    if file.is_symlink() {
        let is_prose =
            PROSE_ENDINGS.iter().any(|ending| real.to_string_lossy().to_lowercase().ends_with(ending));
        let is_allowed = within.is_none_or(|root| real.starts_with(root) && is_prose);
        anyhow::ensure!(
            is_allowed && Policy::of(session).zone(&real) < Zone::Secret,
            "it links to a file that may be private"
        );
    }
    let mut content = read_start(&real, limit as u64)?;
    let notice = if content.len() > limit { "\n[Cut short here. Read the file for the rest.]" } else { "" };
    content.truncate(limit);
    Ok(decode(&content).replace("\r\n", "\n") + notice)
}
