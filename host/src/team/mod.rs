//! A team's own commands and skills: Markdown files in the project and beside the configuration.

mod arguments;
mod commands;
mod files;
mod front_matter;
mod saved_goal;
mod skills;

pub(crate) use self::{
    commands::subjects,
    files::{Place, Reader},
};
use crate::{DuplicateName, Registry};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.command_finders.push(commands::find);
    registry.hook(skills::Offer);
    registry.command(skills::command())?;
    registry.command(crate::trust::command())
}

/// One line, for a menu or a list.
fn summary(text: &str, bytes: usize) -> String {
    let line = crate::text::printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let (start, rest) = line.split_at(line.floor_char_boundary(bytes));
    if rest.is_empty() { line } else { format!("{start}…") }
}
