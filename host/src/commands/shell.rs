//! `/shell`, which clients also offer as `!`: a person's own command. The model is not told of it.

use std::time::Duration;

use shared::message::Author;
use tokio_util::sync::CancellationToken;

use super::{Command, CommandError};
use crate::{
    agent::Turn,
    shell::{Exit, Finished, Permit, with_note},
};

const LIMIT: Duration = Duration::from_secs(600);

pub(super) fn command() -> Command {
    let shell =
        Command::spawning("shell", "Run a shell line yourself, outside the sandbox", |session, args| {
            let (turn, line) =
                (Turn::new(session, Author::User, CancellationToken::new()), args.trim().to_owned());
            if line.is_empty() {
                return Err(CommandError::new("Give a line to run: /shell git status"));
            }
            Ok(async move {
                let Finished { exit, output } = Permit::unconfined(&turn, &line).run(LIMIT, &|_| {}).await?;
                let output =
                    if exit == Exit::Code(0) { output } else { with_note(output, &exit.to_string()) };
                Ok(format!("$ {line}\n{output}").trim_end().into())
            })
        });
    shell.hint("<line>")
}
