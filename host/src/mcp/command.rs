//! `/mcp`.

use super::{MAX_TOOLS, Roster};
use crate::{
    commands::{Command, CommandError, words},
    team::Place,
    text::printable,
};

pub(super) fn command() -> Command {
    let command = Command::spawning("mcp", "Show the MCP servers, or restart one", |session, args| {
        let place = Place::of(&session.handle());
        let to_restart = match args.trim().split_once(char::is_whitespace) {
            None if args.trim().is_empty() => None,
            Some(("restart", name)) => Some(name.trim().to_owned()),
            _ => return Err(CommandError::new("Usage: /mcp, or /mcp restart NAME")),
        };
        Ok(async move {
            let roster = place.look(Roster::of).await?;
            if let Some(name) = to_restart {
                let unknown = || CommandError::new(format!("There is no server {name}. /mcp lists them."));
                roster.servers.get(&name).ok_or_else(unknown)?.restart(&place.host);
            }
            roster.start(&place.host).await;
            Ok(printable(&describe(&roster, &place)).into())
        })
    });
    command.hint("[restart NAME]").words(|_| words("restart"))
}

fn describe(roster: &Roster, place: &Place) -> String {
    let mut lines: Vec<String> = roster.servers.values().map(ToString::to_string).collect();
    lines.extend(roster.notes.iter().cloned());
    let tools = roster.tools().len();
    if tools > MAX_TOOLS {
        lines.push(format!(
            "Only the first {MAX_TOOLS} of {tools} tools are offered. Choose them with a server's `tools` list."
        ));
    }
    if lines.is_empty() {
        let file = place.host.settings.config_file.display();
        return format!("There are no MCP servers. Add [mcp.NAME] to {file}, or a .mcp.json to the project.");
    }
    lines.join("\n")
}
