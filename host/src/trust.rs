//! A person's consent to what a repository's files would run. It is kept in the data folder, by workspace and
//! by content, so any change to such a file needs it anew.

use std::{collections::BTreeSet, io, path::PathBuf};

use serde::{Deserialize, Serialize};
use shared::ids::BlobId;

use crate::{
    commands::{Command, CommandError, CommandResult, words},
    data_dir::DataDir,
    mcp,
    store::content_id,
    team::{self, Place},
    text::printable,
};

/// One file that needs trust.
pub(crate) struct Subject {
    file: String,
    /// What it would run.
    lines: Vec<String>,
    digest: BlobId,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// What `/trust` last showed. It is stored because `goalpost run` may answer from another process.
    shown: BTreeSet<BlobId>,
    trusted: BTreeSet<BlobId>,
}

impl Subject {
    /// `content` must be the very text that `lines` were made from, and that will be used.
    pub fn new(file: String, content: &str, lines: Vec<String>) -> Self {
        let digest = content_id(format!("{:?}", (&file, content, &lines)).as_bytes());
        Self { file, lines, digest }
    }

    pub fn is_trusted(&self, place: &Place) -> bool {
        place.host.data.read_json::<Record>(&file(place)).is_ok_and(|it| it.trusted.contains(&self.digest))
    }
}

fn file(place: &Place) -> PathBuf {
    DataDir::workspace_file("trust", &place.workspace)
}

fn change<T>(place: &Place, edit: impl FnOnce(&mut Record) -> T) -> io::Result<T> {
    place.host.data.change_json(&file(place), edit)
}

pub(crate) fn command() -> Command {
    let description = "Show what this project's files would run, and allow it";
    let command = Command::spawning("trust", description, |session, args| {
        let act = match args.trim().to_lowercase().as_str() {
            "" => show,
            "yes" => grant,
            "no" => withdraw,
            _ => return Err(CommandError::new("Usage: /trust, then /trust yes. /trust no takes it back.")),
        };
        let place = Place::of(&session.handle());
        Ok(async move { place.look(act).await? })
    });
    command.hint("[yes | no]").words(|_| words("yes no"))
}

/// With the files that cannot be read.
fn subjects(place: &Place) -> (Vec<Subject>, Option<String>) {
    let (servers, problem) =
        mcp::subject(place).map_or_else(|problem| (None, Some(problem)), |it| (it, None));
    (servers.into_iter().chain(team::subjects(place)).collect(), problem)
}

fn digests(subjects: &[Subject]) -> BTreeSet<BlobId> {
    subjects.iter().map(|subject| subject.digest.clone()).collect()
}

fn show(place: &Place) -> CommandResult {
    let (subjects, problem) = subjects(place);
    let trusted = change(place, |record| {
        record.shown = digests(&subjects);
        record.trusted.clone()
    })?;
    let mut lines = Vec::new();
    for Subject { file, lines: runs, digest } in &subjects {
        let state = if trusted.contains(digest) { "trusted" } else { "not trusted" };
        lines.push(format!("{} ({state})", file.escape_debug()));
        lines.extend(runs.iter().map(|line| format!("  {line}")));
    }
    lines.extend(problem);
    lines.push(match digests(&subjects) {
        all if all.is_empty() => "Nothing in this project needs trust.".into(),
        all if all.is_subset(&trusted) => "/trust no takes it back.".into(),
        _ => "/trust yes allows all of this, until a file changes.".into(),
    });
    Ok(printable(&lines.join("\n")).into())
}

fn grant(place: &Place) -> CommandResult {
    let (subjects, problem) = subjects(place);
    if subjects.is_empty() {
        return Err(CommandError::new(problem.unwrap_or("Nothing in this project needs trust.".into())));
    }
    let grant = |record: &mut Record| {
        let as_shown = record.shown == digests(&subjects);
        if as_shown {
            record.trusted.clone_from(&record.shown);
        }
        as_shown
    };
    if !change(place, grant)? {
        return Err(CommandError::new(
            "Nothing was trusted: /trust has not shown these files as they are now. Run it, and read them first.",
        ));
    }
    let files: Vec<&str> = subjects.iter().map(|subject| subject.file.as_str()).collect();
    Ok(printable(&format!("Trusted: {}", files.join(", "))).into())
}

fn withdraw(place: &Place) -> CommandResult {
    change(place, |record| *record = Record::default())?;
    mcp::review(place);
    Ok("Nothing in this project is trusted now.".into())
}
