//! `/help`.

use super::{Catalog, Command};
use crate::{team::Place, text::printable};

pub(super) fn command() -> Command {
    Command::spawning("help", "List the commands", |session, _| {
        let place = Place::of(&session.handle());
        Ok(async move {
            let catalog = place.look(Catalog::of).await?;
            let lines = catalog.listing(&place.host).into_iter().map(|info| match &info.hint {
                Some(hint) => format!("/{} {hint} — {}", info.name, info.description),
                None => format!("/{} — {}", info.name, info.description),
            });
            Ok(printable(&lines.chain(catalog.notes).collect::<Vec<_>>().join("\n")).into())
        })
    })
}
