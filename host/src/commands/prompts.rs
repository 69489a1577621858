//! `/init` and `/review`: commands that send a prepared message, logged like any other.

use shared::{event::PromptMode, message::Part};

use super::{Command, CommandResult, Success};
use crate::{DuplicateName, Registry, session::Session};

pub(super) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.command(Command::immediate(
        "init",
        "Write an AGENTS.md for this project",
        |session, args| send(session, include_str!("../../prompts/init.md"), args),
    ))?;
    let review =
        Command::immediate("review", "Review the uncommitted changes, or what you name", |session, args| {
            send(session, include_str!("../../prompts/review.md"), args)
        });
    registry.command(review.hint("[what to review]"))
}

fn send(session: &mut Session, prompt: &str, args: &str) -> CommandResult {
    let text = format!("{prompt}\n{}", args.trim());
    session.send(vec![Part::text(text.trim_end())], PromptMode::Queue)?;
    Ok(Success::default())
}
