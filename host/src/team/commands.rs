//! Markdown files as slash commands.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use shared::{command::is_valid_name, event::PromptMode, goal::TermsPatch, message::Part};

use super::{Place, Reader, arguments, files::Shelf, front_matter::Document, saved_goal, summary};
use crate::{
    commands::{Catalog, Command, CommandError, Started, Success},
    session::Session,
    text::printable,
    trust::Subject,
};

const MAX_DEPTH: usize = 3;
const DESCRIPTION_BYTES: usize = 160;

struct CommandFile {
    name: String,
    /// What the person calls it.
    file: String,
    content: anyhow::Result<Content>,
}

struct Content {
    description: String,
    hint: Option<String>,
    body: String,
    goal: Option<TermsPatch>,
    /// What must be trusted before it runs.
    subject: Option<Subject>,
}

pub(super) fn find(place: &Place, catalog: &mut Catalog) {
    for CommandFile { name, file, content } in read_all(place, &mut catalog.notes) {
        if !is_valid_name(&name) {
            catalog.notes.push(format!("{file} is not a command: its name may hold only a-z, 0-9, - and _."));
        } else if place.host.registry.commands.contains_key(&name) || catalog.commands.contains_key(&name) {
            catalog.notes.push(format!("{file} is not used: there is already a /{name}. Rename the file."));
        } else {
            let command = match content {
                Ok(content) => content.into_command(&name, &file, place),
                Err(error) => {
                    let problem = printable(&format!("{file} cannot be used: {error:#}."));
                    refusing(&name, &problem.clone(), problem)
                }
            };
            catalog.commands.insert(name, command);
        }
    }
}

/// The project's saved goals.
pub(crate) fn subjects(place: &Place) -> Vec<Subject> {
    read_all(place, &mut Vec::new()).into_iter().filter_map(|file| file.content.ok()?.subject).collect()
}

fn refusing(name: &str, description: &str, message: String) -> Command {
    Command::new(name, description, Box::new(move |_, _| Err(CommandError::new(message.clone()))))
}

fn read_all(place: &Place, notes: &mut Vec<String>) -> Vec<CommandFile> {
    let (reader, mut files) = (Reader::new(place), Vec::new());
    for shelf in reader.shelves("commands") {
        let mut folders = vec![(shelf.folder.clone(), 1)];
        while let Some((folder, depth)) = folders.pop() {
            let entries = match depth > MAX_DEPTH {
                true => Err(io::Error::other(format!("it is more than {MAX_DEPTH} folders deep"))),
                false => reader.entries(&shelf, &folder),
            };
            let unreadable =
                |error| notes.push(format!("{} cannot be read: {error}.", place.name_of(&folder)));
            let (inner, paths): (Vec<PathBuf>, _) =
                entries.map_err(unreadable).unwrap_or_default().into_iter().partition(|path| path.is_dir());
            folders.extend(inner.into_iter().map(|inner| (inner, depth + 1)));
            files.extend(paths.iter().filter_map(|path| {
                let (name, file) = (name_of(&shelf, path)?, place.name_of(path));
                let text = reader.text(shelf.in_project, path).map_err(Into::into);
                let content = text.and_then(|text| Content::parse(&text, &file, shelf.in_project));
                Some(CommandFile { name, file, content })
            }));
        }
    }
    files
}

/// `git/Fix CI.md` is `git-fix-ci`. `None`: the file is not meant as a command.
fn name_of(shelf: &Shelf, path: &Path) -> Option<String> {
    let relative = path.strip_prefix(&shelf.folder).ok()?.to_string_lossy().to_lowercase();
    let stem = relative.strip_suffix(".md").filter(|stem| stem.rsplit('/').next() != Some("readme"))?;
    Some(stem.replace(['/', ' ', '.', ':'], "-"))
}

impl Content {
    fn parse(text: &str, file: &str, in_project: bool) -> anyhow::Result<Self> {
        let document = Document::parse(text)?;
        ensure!(!document.body.is_empty(), "it has no text to send");
        let goal = saved_goal::terms(&document)?;
        let first_line = document.body.trim_start_matches(['#', ' ']).lines().next().unwrap_or_default();
        let subject = |terms| Subject::new(file.into(), text, saved_goal::describe(terms, document.body));
        Ok(Self {
            description: summary(
                document.text("description").as_deref().unwrap_or(first_line),
                DESCRIPTION_BYTES,
            ),
            hint: document.text("argument-hint").map(|hint| summary(&hint, DESCRIPTION_BYTES)),
            body: document.body.into(),
            subject: goal.as_ref().filter(|_| in_project).map(subject),
            goal,
        })
    }

    fn into_command(self, name: &str, file: &str, place: &Place) -> Command {
        let (description, hint) = (self.description.clone(), self.hint.clone());
        let mut command = if self.subject.as_ref().is_none_or(|subject| subject.is_trusted(place)) {
            Command::new(name, &description, Box::new(move |session, args| self.run(session, args)))
        } else {
            let message =
                format!("{file} sets a goal, and is not trusted as it is now. /trust shows what it runs.");
            refusing(name, &description, printable(&message))
        };
        command.info.hint = hint;
        command
    }

    fn run(&self, session: &mut Session, args: &str) -> Result<Started, CommandError> {
        let text = arguments::fill(&self.body, args, self.hint.is_some());
        if text.trim().is_empty() {
            return Err(CommandError::new("This command needs arguments."));
        }
        Ok(Started::Done(match self.goal.clone() {
            Some(terms) => {
                crate::goal::create(session, TermsPatch { objective: Some(text), ..terms })?.into()
            }
            None => session.send(vec![Part::text(text)], PromptMode::Queue).map(|()| Success::default())?,
        }))
    }
}
