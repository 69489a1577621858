//! Tool calls and diffs, as an editor draws them.

use std::path::Path;

use agent_client_protocol::v1::schema as acp;
use serde_json::Value;
use shared::{
    ids::Seq,
    message::{ToolCall, ToolResult, text_of},
    quoting,
    transcript::tool::{DiffLine, diff_lines},
};

use crate::client::wording;

pub(super) fn started(seq: Seq, call: &ToolCall, workspace: &Path) -> acp::ToolCall {
    let kind = match call.name.as_str() {
        "read" => acp::ToolKind::Read,
        "write" | "edit" => acp::ToolKind::Edit,
        "grep" | "glob" => acp::ToolKind::Search,
        "bash" | "job" => acp::ToolKind::Execute,
        "fetch" => acp::ToolKind::Fetch,
        "todo" | "task" => acp::ToolKind::Think,
        _ => acp::ToolKind::Other,
    };
    let arguments: Option<Value> = serde_json::from_str(&call.arguments).ok();
    let path = arguments.as_ref().and_then(|arguments| arguments.get("path")?.as_str());
    let locations = path.map(|path| acp::ToolCallLocation::new(workspace.join(path)));
    // A provider's own ids repeat from step to step.
    acp::ToolCall::new(seq.to_string(), wording::call(call))
        .kind(kind)
        .status(acp::ToolCallStatus::InProgress)
        .locations(locations.into_iter().collect())
        .raw_input(arguments)
}

pub(super) fn running(call: Seq, output: &str) -> acp::ToolCallUpdate {
    acp::ToolCallUpdate::new(
        call.to_string(),
        acp::ToolCallUpdateFields::new().content(vec![verbatim(output)]),
    )
}

pub(super) fn finished(result: &ToolResult) -> acp::ToolCallUpdate {
    let content = match (&result.diff, &result.file) {
        (Some(diff), Some(file)) => hunks(&file.path, diff),
        _ => vec![verbatim(&text_of(&result.content))],
    };
    let status = if result.is_error { acp::ToolCallStatus::Failed } else { acp::ToolCallStatus::Completed };
    acp::ToolCallUpdate::new(
        result.call.to_string(),
        acp::ToolCallUpdateFields::new().status(status).content(content),
    )
}

pub(super) fn verbatim(text: &str) -> acp::ToolCallContent {
    quoting::block(text).into()
}

/// The protocol wants the text before and after, which the log has for each hunk.
pub(super) fn hunks(path: &Path, diff: &str) -> Vec<acp::ToolCallContent> {
    let mut hunks: Vec<(String, String)> = Vec::new();
    let mut remarks = Vec::new();
    for (kind, line) in diff_lines(diff) {
        let text = format!("{}\n", line.get(1..).unwrap_or_default());
        match (kind, hunks.last_mut()) {
            (DiffLine::Hunk, _) | (_, None) => hunks.push(Default::default()),
            (DiffLine::Removed, Some((old, _))) => *old += &text,
            (DiffLine::Added, Some((_, new))) => *new += &text,
            (DiffLine::Context, _) if line.starts_with('\\') => remarks.push(text.trim().to_owned()),
            (DiffLine::Context, Some((old, new))) => {
                *old += &text;
                *new += &text;
            }
        }
    }
    remarks.dedup();
    let drawn = |(old, new): (String, String)| {
        acp::Diff::new(path, new).old_text((!old.is_empty()).then_some(old)).into()
    };
    hunks.into_iter().map(drawn).chain(remarks.into_iter().map(Into::into)).collect()
}
