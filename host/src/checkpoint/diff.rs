//! `/diff` and `session.changes`.

use std::{fmt::Write, sync::Arc};

use shared::{
    checkpoint::ChangeKind,
    ids::Seq,
    rpc::{
        ErrorCode, RpcError,
        changes::{Changes, GetChanges},
    },
};

use super::{Ledger, close::close, count, in_vault_of, notes::Notes, parse_turn};
use crate::{Host, commands::Command};

const DEFAULT_PATCH_BYTES: usize = 1 << 20;
/// A command's text is kept in the log.
const COMMAND_PATCH_BYTES: usize = 64 << 10;
const COMMAND_FILES: usize = 200;

pub(super) async fn get_changes(host: Arc<Host>, body: GetChanges) -> Result<Changes, RpcError> {
    let turns = body.from.unwrap_or(1)..=body.to.unwrap_or(u64::MAX);
    if turns.is_empty() {
        return Err(ErrorCode::BadRequest.with("The first turn comes after the last."));
    }
    let session = host.store.record(&body.session_id).await?;
    let mut ledger = Ledger::read(&host, session.key, Seq(0)).await?;
    let unavailable = ledger.gap(&turns);
    let mut checkpoints = match turns.start() == turns.end() {
        true => ledger.closed.remove(turns.start()).into_iter().collect(),
        false => ledger.standing(turns.clone()),
    };
    let open = match ledger.open.filter(|open| turns.contains(&open.start.turn)) {
        Some(open) => Some((Notes::load(&host, &open.start.notes).await?, open)),
        None if checkpoints.is_empty() => return Ok(Changes { unavailable, ..Changes::default() }),
        None => None,
    };
    let changes = in_vault_of(&host, &session.workspace, move |vault| {
        if let Some((notes, open)) = open {
            checkpoints.push(close(vault, &open, notes, None, None)?.0);
        }
        let mut net = vault.net(&checkpoints)?;
        net.retain(|path, _| body.path.as_ref().is_none_or(|wanted| *wanted == path.to_string_lossy()));
        let (old, new) = (vault.side(&net, |it| &it.old)?, vault.side(&net, |it| &it.new)?);
        let patch = match body.max_bytes.unwrap_or(DEFAULT_PATCH_BYTES) {
            0 => String::new(),
            max_bytes => vault.patch(&old, &new, max_bytes)?,
        };
        Ok(Changes { files: vault.changes(&old, &new)?, patch, unavailable })
    });
    changes.await.map_err(|error| ErrorCode::Storage.with(format!("Cannot read the checkpoints: {error}.")))
}

pub(super) fn command() -> Command {
    let command =
        Command::spawning("diff", "Show what the session, or some of its turns, changed", |session, args| {
            let turn = |word: &str| parse_turn(word.trim(), session.state().turns).map(Some);
            let (from, to) = match args.trim() {
                "" => (None, None),
                range => {
                    let (from, to) = range.split_once("..").unwrap_or((range, range));
                    (turn(from)?, turn(to)?)
                }
            };
            let session_id = session.handle().id().clone();
            let body = GetChanges { session_id, from, to, path: None, max_bytes: Some(COMMAND_PATCH_BYTES) };
            let changes = get_changes(session.host().clone(), body);
            Ok(async move { Ok(describe(&changes.await?).into()) })
        });
    command.hint("[turn | first..last]")
}

fn describe(Changes { files, patch, unavailable }: &Changes) -> String {
    let mut text =
        unavailable.iter().map(|why| format!("Some turns have no checkpoint: {why}.\n")).collect::<String>();
    if files.is_empty() {
        return text + "No changes to files were recorded.";
    }
    text += &format!("{} changed:\n", count(files.len(), "file"));
    for file in files.iter().take(COMMAND_FILES) {
        let mark = match file.kind {
            ChangeKind::Added => 'A',
            ChangeKind::Modified => 'M',
            ChangeKind::Deleted => 'D',
        };
        let _ = writeln!(text, "  {mark} {} +{} -{}", file.path, file.added, file.removed);
    }
    if files.len() > COMMAND_FILES {
        let _ = writeln!(text, "  and {} more", files.len() - COMMAND_FILES);
    }
    text + "\n" + patch
}
