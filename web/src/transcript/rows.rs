//! One view for each kind of row.

use leptos::prelude::*;
use shared::{
    command::CommandKind,
    message::Part,
    rpc::session::GetBlob,
    transcript::{CommandRow, Node, Row},
};

use super::{actions, answer, notice::notice, tool};
use crate::{
    asking, features,
    session::Session,
    text,
    widgets::{Status, clamped, clamped_at, preformatted},
};

/// An answer or a command's result is meant to be read whole, so only a huge one is clamped.
pub const HUGE_BYTES: usize = 200_000;

pub fn row(session: Session, node: &Node) -> AnyView {
    match &node.row {
        Row::User(content) => actions::user_message(session, node.anchor.seq, content),
        Row::Assistant(message) => answer::finished(session, node.anchor.seq, message),
        Row::Tool(row) => tool::card(session, node.anchor.seq, row),
        Row::Command(row) => command_row(row),
        Row::Approval(row) => asking::answered(row),
        Row::Notice(row) => notice(session, row, node.anchor.seq),
        Row::Goal(row) => features::goal_row(session, row),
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
    let result = row.text().map(|said| if row.done.is_some() { text::from_host(said) } else { said.into() });
    view! {
        <div class="command" data-command-result=row.done.is_some().then_some("") data-status=status.name()>
            <div class="label">{status.mark()} {name}</div>
            {result.map(|text| clamped_at(text, usize::MAX, HUGE_BYTES, preformatted))}
        </div>
    }
    .into_any()
}
