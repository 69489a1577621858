//! `session.prompt`: the one place that decides between a command and a message.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use shared::{
    command::CommandLine,
    event::{EventBody, PromptMode},
    ids::{RequestId, SessionId},
    message::{Author, Block, MAX_IMAGE_MIB, Part, UserMessage},
    rpc::{
        ErrorCode, RpcError,
        session::{Accepted, CommandAnswer, Prompt},
    },
};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::Session;
use crate::{
    Host,
    commands::{self, Invocation},
    store::Blob,
};

const MIB: usize = 1024 * 1024;
const MAX_TEXT_BYTES: usize = 8 * MIB;
const MAX_QUEUED_PROMPTS: usize = 200;
/// The queue is part of the state, which each commit writes anew.
const MAX_QUEUED_MIB: usize = 32;

pub(super) async fn prompt(host: Arc<Host>, prompt: Prompt) -> Result<Accepted, RpcError> {
    check_text(&prompt.content)?;
    let session = host.session(&prompt.session_id).await?;
    let request = prompt.request_id;
    let mut _first_of_its_id = None;
    if let Some(request) = &request {
        _first_of_its_id = Some(host.sessions.requests.lock(session.id(), request).await);
        if let Some(answer) = host.store.accepted(session.key(), request).await? {
            return Ok(answer);
        }
    }
    if let Some(line) = CommandLine::of(&prompt.content).filter(|_| !prompt.literal) {
        let (name, args) = (line.name.into(), line.args.map(Into::into));
        return commands::run(&session, Invocation { name, args, source: prompt.source, request }).await;
    }
    let (content, images) = split_images(prompt.content)?;
    let accept = move |session: &mut Session| {
        session.send(content, prompt.mode)?;
        session.client = prompt.source;
        images.into_iter().for_each(|image| drop(session.attach(image)));
        Ok(session.accept(request, None))
    };
    session.call(accept).await?
}

impl Session {
    /// A person's message. It starts a turn, or waits in the queue.
    pub fn send(&mut self, content: Vec<Part>, mode: PromptMode) -> Result<(), RpcError> {
        self.refuse_if_child()?;
        self.model()?;
        self.check_room(&content)?;
        if self.is_idle() && self.state.queue.is_empty() {
            self.start_turn(Author::User);
            self.append(EventBody::UserMessage(UserMessage { content, source: Author::User, queued: None }));
        } else {
            self.append(EventBody::QueueAdd { content, mode });
            self.release_queue();
        }
        Ok(())
    }

    fn check_room(&self, content: &[Part]) -> Result<(), RpcError> {
        let parts = self.state.queue.iter().flat_map(|prompt| &prompt.content).chain(content);
        let excess = if self.state.queue.len() >= MAX_QUEUED_PROMPTS {
            format!("{MAX_QUEUED_PROMPTS} prompts are already queued.")
        } else if parts.filter_map(Part::as_text).map(str::len).sum::<usize>() > MAX_QUEUED_MIB * MIB {
            format!("The queued prompts would be over {MAX_QUEUED_MIB} MiB.")
        } else {
            return Ok(());
        };
        Err(ErrorCode::TooLarge.with(format!("{excess} Remove some, or let them run.")))
    }

    pub(crate) fn refuse_if_child(&self) -> Result<(), RpcError> {
        match self.state.parent {
            Some(_) => {
                Err(ErrorCode::BadRequest.with("This session works for another one. It can only be read."))
            }
            None => Ok(()),
        }
    }

    /// The answer to a prompt, remembered in the same commit as what the prompt did.
    pub(crate) fn accept(&mut self, request: Option<RequestId>, command: Option<CommandAnswer>) -> Accepted {
        let answer = Accepted { accepted: true, command };
        self.uncommitted.accepted.extend(request.map(|request| (request, answer.clone())));
        answer
    }
}

fn check_text(content: &[Block]) -> Result<(), RpcError> {
    if content.iter().all(|block| matches!(block, Block::Text { text } if text.trim().is_empty())) {
        return Err(ErrorCode::BadRequest.with("The prompt is empty."));
    }
    let bytes: usize =
        content.iter().map(|block| if let Block::Text { text } = block { text.len() } else { 0 }).sum();
    if bytes > MAX_TEXT_BYTES {
        let limit = MAX_TEXT_BYTES / MIB;
        return Err(
            ErrorCode::TooLarge.with(format!("The prompt is over {limit} MiB of text. Put it in a file."))
        );
    }
    Ok(())
}

fn split_images(content: Vec<Block>) -> Result<(Vec<Part>, Vec<Blob>), RpcError> {
    let (mut parts, mut images) = (Vec::new(), Vec::new());
    for block in content {
        parts.push(match block {
            Block::Text { text } => Part::Text { text },
            Block::Image { media_type, data } => {
                let image = Blob::new(&decode_image(&data)?);
                let blob = image.id.clone();
                images.push(image);
                Part::Image { media_type, blob }
            }
        });
    }
    Ok((parts, images))
}

fn decode_image(base64: &str) -> Result<Vec<u8>, RpcError> {
    match BASE64_STANDARD.decode(base64) {
        Err(error) => Err(ErrorCode::BadRequest.with(format!("An image's data is not base64: {error}"))),
        Ok(bytes) if bytes.is_empty() => Err(ErrorCode::BadRequest.with("An image has no data.")),
        Ok(bytes) if bytes.len() > MAX_IMAGE_MIB * MIB => {
            Err(ErrorCode::TooLarge.with(format!("An image is over {MAX_IMAGE_MIB} MiB.")))
        }
        Ok(bytes) => Ok(bytes),
    }
}

type RequestKey = (SessionId, RequestId);

/// Makes a resend wait for the prompt that it repeats, whose answer it then finds in the store.
#[derive(Default)]
pub(super) struct RequestLocks(Mutex<HashMap<RequestKey, Weak<AsyncMutex<()>>>>);

impl RequestLocks {
    async fn lock(&self, session: &SessionId, request: &RequestId) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            locks.retain(|_, lock| lock.strong_count() > 0);
            let known = locks.entry((session.clone(), request.clone())).or_default();
            let lock = known.upgrade().unwrap_or_default();
            *known = Arc::downgrade(&lock);
            lock
        };
        lock.lock_owned().await
    }
}
