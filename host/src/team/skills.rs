//! Agent Skills: folders with a `SKILL.md`. The model is told of each in a line, and reads one when it needs it.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
use ignore::WalkBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use shared::rpc::RpcError;

use super::{Place, Reader, files::Shelf, front_matter::Document, summary};
use crate::{
    agent::{Hook, Turn},
    commands::Command,
    text::{excerpt, printable},
    tools::{AnyTool, Call, Output, Tool, ToolError, Tools},
};

const FILE_NAMES: [&str; 2] = ["SKILL.md", "skill.md"];
/// The format's own limits.
const NAME_BYTES: usize = 64;
const DESCRIPTION_BYTES: usize = 1024;
/// What all the descriptions together may add to each request.
const LIST_BYTES: usize = 8_000;
const MAX_SKILLS: usize = 100;
const FILES_LISTED: usize = 50;
const OUTPUT_BYTES: usize = 48_000;

struct Skill {
    description: String,
    /// Its `SKILL.md`.
    file: PathBuf,
    in_project: bool,
}

#[derive(Default)]
struct Skills {
    by_name: BTreeMap<String, Skill>,
    /// What is not offered, and why.
    notes: Vec<String>,
}

impl Skills {
    fn find(place: &Place) -> Self {
        let (reader, mut skills) = (Reader::new(place), Self::default());
        for shelf in reader.shelves("skills") {
            let mut note =
                |path: &Path, cause| skills.notes.push(format!("{}: {cause}", place.name_of(path)));
            let folders = reader.entries(&shelf, &shelf.folder);
            let folders = folders.map_err(|error| note(&shelf.folder, error.to_string())).unwrap_or_default();
            for folder in folders.iter().filter(|folder| !folder.is_file()) {
                match Skill::read(&reader, &shelf, folder) {
                    Err(error) => note(folder, format!("not offered: {error:#}")),
                    Ok((name, _)) if skills.by_name.contains_key(&name) => {
                        note(folder, format!("not offered: there is already a skill {name}"));
                    }
                    Ok(_) if skills.by_name.len() == MAX_SKILLS => {
                        note(folder, format!("not offered: there are more than {MAX_SKILLS} skills"));
                    }
                    Ok((name, skill)) => drop(skills.by_name.insert(name, skill)),
                }
            }
        }
        skills
    }

    fn lines(&self) -> Vec<String> {
        let room = DESCRIPTION_BYTES.min(LIST_BYTES / self.by_name.len().max(1));
        self.by_name
            .iter()
            .map(|(name, skill)| format!("{name}: {}", summary(&skill.description, room)))
            .collect()
    }
}

impl Skill {
    fn read(reader: &Reader, shelf: &Shelf, folder: &Path) -> anyhow::Result<(String, Self)> {
        let file = FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.exists());
        let file = file.context("it has no SKILL.md")?;
        let text = reader.text(shelf.in_project, &file)?;
        let document = Document::parse(&text)?;
        document.refuse_misspelt(&["name", "description", "disable-model-invocation"])?;
        if document.flag("disable-model-invocation")? == Some(true) {
            bail!("it sets disable-model-invocation");
        }
        let description = document.text("description").context("its front matter has no description")?;
        let name = document.text("name").or_else(|| Some(folder.file_name()?.to_string_lossy().into()));
        let name = summary(&name.unwrap_or_default(), NAME_BYTES);
        Ok((name, Self { description, file, in_project: shelf.in_project }))
    }

    /// The person's own skills lie where the file tools cannot look, so their other files are read here too.
    fn open(&self, place: &Place, wanted: Option<&str>) -> anyhow::Result<String> {
        let reader = Reader::new(place);
        let folder = self.file.parent().ok_or(io::Error::from(io::ErrorKind::NotFound))?.canonicalize()?;
        if let Some(wanted) = wanted {
            let file = folder.join(wanted).canonicalize().ok().filter(|file| file.starts_with(&folder));
            let file = file.context("the skill's folder has no such file")?;
            let is_hidden = |step: &std::ffi::OsStr| step.as_encoded_bytes().starts_with(b".");
            ensure!(!file.strip_prefix(&folder)?.iter().any(is_hidden), "a hidden file may be private");
            return Ok(reader.text(self.in_project, &file)?);
        }
        let mut text = Document::parse(&reader.text(self.in_project, &self.file)?)?.body.to_owned();
        let walk = WalkBuilder::new(&folder)
            .standard_filters(false)
            .hidden(true)
            .sort_by_file_name(Ord::cmp)
            .build();
        let files =
            walk.flatten().filter(|it| it.path().is_file() && Some(it.file_name()) != self.file.file_name());
        let names = files.filter_map(|it| Some(it.path().strip_prefix(&folder).ok()?.display().to_string()));
        let names = names.take(FILES_LISTED).collect::<Vec<_>>().join(", ");
        if !names.is_empty() {
            let location = if self.in_project {
                format!("They are in {}.", place.name_of(&folder))
            } else {
                "Commands cannot see them: to run one, first write a copy to /tmp.".into()
            };
            text += &format!("\n\n[Its other files, to read with `file`: {names}. {location}]");
        }
        Ok(text)
    }
}

struct ReadSkill(Arc<Skills>);

#[derive(Deserialize, JsonSchema)]
struct Args {
    name: String,
    /// Another file in the skill's folder.
    file: Option<String>,
    /// Where to continue a long text.
    offset: Option<usize>,
}

impl Tool for ReadSkill {
    const NAME: &'static str = "skill";
    const DESCRIPTION: &'static str =
        "Read a skill: the person's instructions for one kind of work. Do so before such work. The skills:";
    const READ_ONLY: bool = true;
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { name, file, offset }: Args) -> Result<Output, ToolError> {
        let skills = self.0.clone();
        let open = move |place: &Place| {
            let unknown =
                || ToolError(format!("There is no skill `{name}`. This tool's description lists them."));
            let skill = skills.by_name.get(&name).ok_or_else(unknown)?;
            let text = skill.open(place, file.as_deref().filter(|file| !file.is_empty()));
            text.map_err(|error| ToolError(format!("Cannot read that of the skill {name}: {error:#}.")))
        };
        Ok(Output::text(excerpt(&Place::of(&call.turn.owner).look(open).await??, offset, OUTPUT_BYTES)?))
    }
}

pub(super) struct Offer;

#[async_trait::async_trait]
impl Hook for Offer {
    async fn add_tools(&self, turn: &Turn, tools: &mut Tools) -> Result<(), RpcError> {
        let skills = Place::of(&turn.session).look(Skills::find).await?;
        let lines = skills.lines();
        if !lines.is_empty() {
            let mut tool = AnyTool::new(ReadSkill(Arc::new(skills)));
            tool.spec.description.extend(lines.iter().flat_map(|line| ["\n- ", line]));
            tools.insert(ReadSkill::NAME.into(), tool);
        }
        Ok(())
    }
}

pub(super) fn command() -> Command {
    Command::spawning("skills", "List the skills that the model is offered", |session, _| {
        let place = Place::of(&session.handle());
        Ok(async move {
            let skills = place.look(Skills::find).await?;
            let lines = [skills.lines(), skills.notes].concat();
            let none = "There are no skills. Each is a folder with a SKILL.md, in .goalpost/skills.";
            Ok(if lines.is_empty() { none.into() } else { printable(&lines.join("\n")).into() })
        })
    })
}
