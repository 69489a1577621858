//! `request.get`: an earlier request, rebuilt from the log by the code that built it.

use std::sync::Arc;

use shared::{
    event::EventBody,
    message::Block,
    rpc::{
        ErrorCode, RpcError,
        assist::{GetRequest, Role, SentMessage, SentRequest},
    },
};

use super::conversation::{Conversation, Position};
use crate::{Host, model::Message};

pub(crate) async fn sent_request(
    host: Arc<Host>,
    GetRequest { session_id, seq }: GetRequest,
) -> Result<SentRequest, RpcError> {
    let store = &host.store;
    let session = store.record(&session_id).await?.key;
    let state = store.state(session).await?;
    let event = store
        .history(session, Some(seq.min(state.seq).next()), 1)
        .await?
        .events
        .pop()
        .filter(|event| event.seq == seq);
    let Some(EventBody::RequestHeader(header)) = event.map(|event| event.body) else {
        return Err(ErrorCode::NotFound.with(format!("Event {seq} is not a request/header.")));
    };
    let mut conversation = Conversation::default();
    conversation.catch_up(store, session, Position::earlier(&state, seq)).await?;
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Ok(SentRequest {
        model: header.model,
        system: text(store.blob(&header.system).await?),
        tools: text(store.blob(&header.tools).await?),
        messages: conversation.messages.into_iter().map(describe).collect(),
    })
}

fn describe(message: Message) -> SentMessage {
    let (role, content, calls) = match message {
        Message::User(content) => (Role::User, content, Vec::new()),
        Message::Assistant { message, calls } => (Role::Assistant, vec![Block::text(message.text)], calls),
        Message::ToolResult { content, .. } => (Role::Tool, content, Vec::new()),
    };
    SentMessage { role, content, calls }
}
