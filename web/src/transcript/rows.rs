//! One view for each kind of row.

use leptos::prelude::*;
use shared::{
    command::CommandKind,
    message::Part,
    rpc::session::GetBlob,
    transcript::{CommandRow, Node, Notice, Row},
};

use super::{answer, tool};
use crate::{
    features,
    session::Session,
    text,
    widgets::{Icon, Status, clamped, clamped_at, icon, preformatted},
};

/// An answer or a command's result is meant to be read whole, so only a huge one is clamped.
pub const HUGE_BYTES: usize = 200_000;

pub fn row(session: Session, node: &Node) -> AnyView {
    match &node.row {
        Row::User(content) => {
            view! { <div class="bubble" data-message="user">{parts(session, content)}</div> }.into_any()
        }
        Row::Assistant(message) => answer::finished(message),
        Row::Tool(row) => tool::card(session, node.anchor.seq, row),
        Row::Command(row) => command_row(row),
        Row::Approval(_) => ().into_any(),
        Row::Notice(row) => notice(row),
        Row::Goal(row) => features::goal_row(row),
    }
}

pub fn parts(session: Session, content: &[Part]) -> Vec<AnyView> {
    let draw = |part: &Part| match part {
        Part::Text { text } => clamped(text.clone(), preformatted),
        Part::Image { media_type, blob } => {
            let (source, mime) = (RwSignal::new(None), media_type.mime());
            session.request(GetBlob { blob: blob.clone() }, move |blob| {
                source.try_set(blob.map(|blob| format!("data:{mime};base64,{}", blob.data)));
            });
            view! { <img alt=text::image() src=move || source.get() /> }.into_any()
        }
    };
    content.iter().map(draw).collect()
}

/// The same for every command: what one looks like beyond this is its own feature's business.
pub fn command_row(row: &CommandRow) -> AnyView {
    let status = match row.done.as_ref().map(|done| done.kind) {
        None => Status::Running,
        Some(CommandKind::Success) => Status::Ok,
        Some(CommandKind::Error) => Status::Error,
    };
    let name = row.name.clone().unwrap_or_else(text::command);
    let result = row.done.as_ref().and_then(|done| done.text.clone());
    view! {
        <div class="command" data-command-result=row.done.is_some().then_some("") data-status=status.name()>
            <div class="label">{status.mark()} {name}</div>
            {result.map(|text| clamped_at(text, usize::MAX, HUGE_BYTES, preformatted))}
        </div>
    }
    .into_any()
}

fn notice(notice: &Notice) -> AnyView {
    let (kind, shape, words) = match notice {
        Notice::Retry { attempt, wait, reason } => ("retry", Icon::ALERT, text::retry(attempt, wait, reason)),
        Notice::OutputLimit => ("cut", Icon::ALERT, text::output_limit()),
        Notice::Filtered => ("cut", Icon::ALERT, text::filtered()),
        Notice::Cancelled => ("cancelled", Icon::STOP, text::cancelled()),
        Notice::Interrupted => ("interrupted", Icon::ALERT, text::interrupted()),
        Notice::Failed(reason) => ("failed", Icon::ALERT, text::turn_failed(reason)),
        _ => return ().into_any(),
    };
    view! { <div class="notice" data-notice=kind>{icon(shape)} <div>{clamped(words, preformatted)}</div></div> }
        .into_any()
}
