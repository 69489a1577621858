//! One session that the editor has open. It follows the session whoever drives it, and answers each
//! prompt once the editor has been told all that came of it.

use std::{collections::BTreeMap, mem};

use agent_client_protocol::{
    Error,
    v1::{Responder, schema as acp},
};
use shared::{
    command::{Client, CommandLine},
    ids::{Seq, SessionId},
    live::HostFrame,
    message::Block,
    rpc::{
        ErrorCode, RpcError,
        approval::AnswerQuestion,
        session::{Accepted, Cancel, GetSession, ListCommands, Prompt, RemoveQueued, SessionView},
    },
    state::SessionState,
};
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Editor, approval, mcp,
    prompt::{Cancelling, OpenPrompt},
    refusal,
    updates::Updates,
    wire::Backlog,
};
use crate::client::{Connection, Subscription};

pub(super) enum Order {
    Prompt(Vec<Block>, Box<Responder<acp::PromptResponse>>),
    Cancel,
}

pub(super) struct Thread {
    connection: Connection,
    session_id: SessionId,
    state: SessionState,
    updates: Updates,
    /// Another process owns the session, and approvals are answered there.
    read_only: bool,
    /// The editor's, which a host forgets when it stops.
    servers: Vec<acp::McpServer>,
    host_lost: bool,
    prompts: BTreeMap<u64, OpenPrompt>,
    prompts_made: u64,
    answers: JoinSet<(u64, Result<Accepted, RpcError>)>,
    asking: BTreeMap<Seq, AbortOnDropHandle<()>>,
}

impl Thread {
    pub fn new(
        connection: Connection,
        editor: Editor,
        backlog: Backlog,
        session_id: SessionId,
        view: &SessionView,
        servers: Vec<acp::McpServer>,
    ) -> Self {
        Self {
            updates: Updates::new(connection.clone(), editor, backlog, session_id.clone(), view),
            connection,
            session_id,
            state: SessionState::default(),
            read_only: view.read_only.is_some(),
            servers,
            host_lost: false,
            prompts: BTreeMap::new(),
            prompts_made: 0,
            answers: JoinSet::new(),
            asking: BTreeMap::new(),
        }
    }

    /// Replays the session, calls `respond`, and goes on until `orders` closes.
    pub async fn run(
        mut self,
        view: SessionView,
        notices: Vec<String>,
        respond: impl FnOnce(Result<(), Error>) -> Result<(), Error>,
        mut orders: mpsc::UnboundedReceiver<Order>,
    ) {
        let mut frames = self.connection.subscribe(self.session_id.clone(), Seq::default());
        let replayed = self.replay(&view, &mut frames).await;
        if respond(replayed.clone().map_err(refusal)).is_err() || replayed.is_err() {
            return;
        }
        self.tell(&notices);
        let mut outcome = self.advertise().await;
        loop {
            if outcome.is_ok() {
                outcome = self.settle().await;
            }
            if let Err(error) = outcome {
                self.fail(&error);
            }
            outcome = tokio::select! {
                order = orders.recv() => match order {
                    Some(Order::Prompt(content, responder)) => self.prompt(content, *responder).await,
                    Some(Order::Cancel) => self.cancel().await,
                    None => return self.fail(&ErrorCode::BadRequest.with("The session was loaded again.")),
                },
                Some(Ok((id, answer))) = self.answers.join_next() => {
                    self.read_only &= answer.is_err();
                    self.prompts.entry(id).and_modify(|prompt| prompt.answer = Some(answer));
                    Ok(())
                }
                frame = frames.next() => self.take(frame, |_| true).await,
            };
        }
    }

    fn tell(&mut self, notices: &[String]) {
        if !notices.is_empty() {
            self.updates.say(Seq::default(), &notices.join("\n"));
        }
    }

    async fn replay(&mut self, view: &SessionView, frames: &mut Subscription) -> Result<(), RpcError> {
        while self.state.seq < view.state.seq {
            self.take(frames.next().await, |seq| view.state.timeline.keeps(seq)).await?;
            self.updates.backlog.until_short().await;
        }
        Ok(())
    }

    async fn advertise(&mut self) -> Result<(), RpcError> {
        let listed = self.connection.call(ListCommands { session_id: self.session_id.clone() }).await?;
        self.updates.commands(listed.commands);
        Ok(())
    }

    async fn take(&mut self, frame: HostFrame, is_kept: impl Fn(Seq) -> bool) -> Result<(), RpcError> {
        match frame {
            HostFrame::Events { events, .. } => {
                let title = self.state.title.clone();
                for event in events {
                    let shown =
                        self.prompts.values_mut().fold(false, |shown, prompt| prompt.take(&event, shown));
                    if !shown && is_kept(event.seq) {
                        self.updates.event(&event, &self.state).await;
                    }
                    self.state.apply(&event);
                }
                if self.state.title != title {
                    self.updates.title(&self.state.title);
                }
            }
            HostFrame::Delta(delta) if self.state.is_streaming(delta.anchor) => self.updates.delta(&delta),
            HostFrame::Refused(error) => {
                self.host_lost = true;
                return Err(error);
            }
            HostFrame::Ready if mem::take(&mut self.host_lost) => {
                let left_out = mcp::add(&self.connection, &self.session_id, self.servers.clone()).await;
                self.tell(&left_out);
            }
            _ => {}
        }
        Ok(())
    }

    async fn prompt(
        &mut self,
        content: Vec<Block>,
        responder: Responder<acp::PromptResponse>,
    ) -> Result<(), RpcError> {
        let (connection, session_id) = (self.connection.clone(), self.session_id.clone());
        let has_image = content.iter().any(|block| matches!(block, Block::Image { .. }));
        if has_image && !self.state.asking.questions.is_empty() {
            let cause = "A question is waiting, and its answer cannot hold an image. Answer in words, then send the image.";
            let _ = responder.respond_with_error(refusal(ErrorCode::BadRequest.with(cause)));
            return Ok(());
        }
        // The host may be back before its events are.
        if self.host_lost {
            mcp::add(&connection, &session_id, self.servers.clone()).await;
        }
        let text =
            if let Some(Block::Text { text }) = content.first() { text.clone() } else { String::new() };
        let is_reply = matches!(content[..], [Block::Text { .. }]) && CommandLine::of(&content).is_none();
        let question = self.state.asking.questions.first().filter(|_| is_reply).map(|open| open.seq);
        let reply = question.map(|request| AnswerQuestion {
            session_id: session_id.clone(),
            request,
            answer: Some(text.clone()),
        });
        self.prompts_made += 1;
        let id = self.prompts_made;
        self.prompts.insert(id, OpenPrompt::new(responder, text, self.state.turn.is_some()));
        self.updates.prompted();
        self.answers.spawn(async move {
            let answer = match reply {
                Some(reply) => {
                    connection.call(reply).await.map(|_| Accepted { accepted: true, command: None })
                }
                None => {
                    connection.call(Prompt { content, ..Prompt::text(session_id, "", Client::Acp) }).await
                }
            };
            (id, answer)
        });
        self.advertise().await
    }

    async fn cancel(&mut self) -> Result<(), RpcError> {
        if self.prompts.is_empty() {
            return self.stop().await;
        }
        self.prompts.values_mut().for_each(|prompt| prompt.cancel = Some(Cancelling::OnceItHasArrived));
        Ok(())
    }

    /// A prompt of ours that is still queued would start as soon as the turn has stopped.
    async fn stop(&mut self) -> Result<(), RpcError> {
        let session_id = || self.session_id.clone();
        for queued in self.connection.call(GetSession { session_id: session_id() }).await?.state.queue {
            if self.prompts.values().any(|prompt| prompt.has_queued(&queued)) {
                let _already_running =
                    self.connection.call(RemoveQueued { session_id: session_id(), queued: queued.seq }).await;
            }
        }
        self.connection.call(Cancel { session_id: session_id() }).await.map(drop)
    }

    async fn settle(&mut self) -> Result<(), RpcError> {
        self.ask();
        if self.prompts.values().any(OpenPrompt::is_cancel_due)
            && self.prompts.values().all(OpenPrompt::has_arrived)
        {
            self.stop().await?;
            self.prompts
                .values_mut()
                .for_each(|prompt| prompt.cancel = prompt.cancel.and(Some(Cancelling::Done)));
        }
        for id in self.prompts.keys().copied().collect::<Vec<_>>() {
            let prompt = &self.prompts[&id];
            if prompt.answer.is_none() || prompt.is_cancel_due() {
                continue;
            }
            // An editor takes no message while a prompt is open, and a question needs one.
            let until_idle = prompt.has_work() && self.state.asking.questions.is_empty();
            if self.connection.has_settled(&self.session_id, &self.state, until_idle).await?
                && let Some(prompt) = self.prompts.remove(&id)
            {
                self.finish(prompt);
            }
        }
        Ok(())
    }

    fn ask(&mut self) {
        self.asking.retain(|seq, _| self.state.asking.approval(*seq).is_some());
        for open in self.state.asking.approvals.iter().filter(|_| !self.read_only) {
            self.asking.entry(open.seq).or_insert_with(|| {
                let (connection, editor) = (self.connection.clone(), self.updates.editor.clone());
                AbortOnDropHandle::new(tokio::spawn(approval::ask(
                    connection,
                    editor,
                    self.session_id.clone(),
                    open.clone(),
                )))
            });
        }
    }

    fn finish(&mut self, prompt: OpenPrompt) {
        if let Some(id) = prompt.new_session() {
            let hint = format!(
                "Go on in session {id}. An editor cannot be moved there: open it from the editor's history, or start a new thread."
            );
            self.updates.say(Seq::default(), &hint);
        }
        prompt.finish();
    }

    fn fail(&mut self, error: &RpcError) {
        for prompt in mem::take(&mut self.prompts).into_values() {
            prompt.fail(error.clone());
        }
    }
}
