//! A session as a file.

use std::sync::Arc;

use shared::{
    event::{EventBody, TurnOutcome},
    ids::Seq,
    message::{Author, text_of},
    quoting::{block, code, escape},
    rpc::{
        ErrorCode, RpcError,
        library::{Export, ExportFormat, Exported},
    },
};

use crate::Host;

pub(super) async fn export(
    host: Arc<Host>,
    Export { session_id, format }: Export,
) -> Result<Exported, RpcError> {
    let session = host.store.record(&session_id).await?.key;
    let state = host.store.state(session).await?;
    let mut text = match format {
        ExportFormat::Jsonl => String::new(),
        ExportFormat::Markdown => format!("# {}\n", escape(&state.title)),
    };
    let mut seen = Seq(0);
    while seen < state.seq {
        let events = host.store.events_after(session, seen).await?;
        let Some(last) = events.last() else { break };
        seen = last.seq;
        for event in events.iter().take_while(|event| event.seq <= state.seq) {
            let entry = match format {
                ExportFormat::Jsonl => Some(
                    serde_json::to_string(event).map_err(|error| ErrorCode::Internal.with(error))? + "\n",
                ),
                ExportFormat::Markdown if state.timeline.keeps(event.seq) => {
                    section(&event.body).map(|section| format!("\n{section}\n"))
                }
                ExportFormat::Markdown => None,
            };
            text.extend(entry);
        }
    }
    Ok(Exported { text })
}

fn section(event: &EventBody) -> Option<String> {
    Some(match event {
        EventBody::UserMessage(message) if message.source != Author::Goal => {
            let images = message.content.iter().filter(|part| part.as_text().is_none());
            format!("## You\n\n{}{}", text_of(&message.content), "\n\n(an image)".repeat(images.count()))
        }
        EventBody::AssistantMessage(message) if !message.text.is_empty() => {
            format!("## Goalpost\n\n{}", message.text)
        }
        EventBody::ToolCall(call) => format!("Tool {}:\n\n{}", code(&call.name), block(&call.arguments)),
        EventBody::ToolResult(result) => {
            let text = result.diff.clone().unwrap_or_else(|| text_of(&result.content));
            format!("{}:\n\n{}", if result.is_error { "Error" } else { "Result" }, block(&text))
        }
        EventBody::CommandRun(run) => block(&run.line()),
        EventBody::CommandDone(done) => block(done.text.as_ref()?),
        EventBody::GoalRound { round } => format!("## Round {round}"),
        EventBody::GoalCheck(run) => format!("Check {} {}.", code(&run.command), run.status),
        EventBody::GoalReport(report) => report.markdown().trim_end().into(),
        EventBody::TurnEnd(TurnOutcome::Failed { message }) => {
            format!("The turn failed: {}", escape(message))
        }
        _ => return None,
    })
}
