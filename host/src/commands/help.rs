//! `/help`.

use super::Command;

pub(super) fn command() -> Command {
    Command::immediate("help", "List the commands", |session, _| {
        let lines = session.host().registry.commands.values().map(|Command { info, .. }| match &info.hint {
            Some(hint) => format!("/{} {hint} — {}", info.name, info.description),
            None => format!("/{} — {}", info.name, info.description),
        });
        Ok(lines.collect::<Vec<_>>().join("\n").into())
    })
}
