//! `/new`.

use super::{Command, Success};

pub(super) fn command() -> Command {
    Command::spawning("new", "Start a new session in this workspace", |session, _| {
        let session = session.handle();
        Ok(async move {
            let id = session.host().create_session(session.workspace().into(), true).await?;
            Ok(Success { text: None, open: Some(id) })
        })
    })
}
