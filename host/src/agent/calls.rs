//! Runs one step's tool calls: neighbours that only read run together, the rest in order.

use std::{panic::AssertUnwindSafe, path::Path};

use futures::{FutureExt, future::try_join_all};
use shared::{
    event::EventBody,
    ids::{BlobId, Seq},
    message::{Part, ToolCall, ToolResult},
    rpc::RpcError,
};

use super::{Observation, Turn};
use crate::{
    host::defect,
    session::Session,
    store::Blob,
    tools::{Call, Output, ToolError},
};

impl Turn {
    /// Stops early if the turn is halted.
    pub(super) async fn run_calls(&self, calls: Vec<(Seq, ToolCall)>) -> Result<Vec<Observation>, RpcError> {
        let mut observations = Vec::new();
        let tools = self.tools();
        let only_reads = |call: &ToolCall| tools.get(&call.name).is_some_and(|tool| tool.read_only);
        let groups: Vec<_> =
            calls.chunk_by(|(_, one), (_, next)| only_reads(one) && only_reads(next)).collect();
        for group in groups {
            if !only_reads(&group[0].1) {
                for hook in &self.session.host().registry.hooks {
                    hook.before_change(self).await?;
                }
            }
            if self.is_halted() {
                break;
            }
            observations
                .extend(try_join_all(group.iter().map(|(seq, call)| self.run_call(*seq, call))).await?);
        }
        Ok(observations)
    }

    /// The hash of the file when the model last read or wrote it.
    pub(crate) async fn last_seen(&self, file: &Path) -> Result<Option<BlobId>, RpcError> {
        let timeline = self.session.call(|session| session.state().timeline.clone()).await?;
        Ok(self.session.host().store.last_seen(self.session.key(), file, &timeline).await?)
    }

    /// Every file tool calls this before it changes a file.
    pub(crate) async fn before_write(&self, file: &Path) -> Result<(), ToolError> {
        for hook in &self.session.host().registry.hooks {
            hook.before_write(self, file).await?;
        }
        Ok(())
    }

    async fn run_call(&self, seq: Seq, call: &ToolCall) -> Result<Observation, RpcError> {
        let tools = self.tools();
        let outcome = match tools.get(&call.name) {
            Some(tool) => {
                let context = Call { turn: self, seq };
                let run = AssertUnwindSafe(tool.run(&context, &call.arguments)).catch_unwind();
                run.await.unwrap_or_else(|_| Err(defect().into()))
            }
            None => {
                let names = tools.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                Err(ToolError::new(format!("There is no tool `{}`. The tools are: {names}.", call.name)))
            }
        };
        let (call_id, observation) = (call.call_id.clone(), Observation::of(call, &outcome));
        let log = move |session: &mut Session| {
            let result = match outcome {
                Err(ToolError(message)) => ToolResult::error(seq, call_id, vec![Part::text(message)]),
                Ok(Output { text, failed, image, diff, file, .. }) => {
                    let image = image.map(|(media_type, data)| Part::Image {
                        media_type,
                        blob: session.attach(Blob::new(&data)),
                    });
                    let content = [Part::text(text)].into_iter().chain(image).collect();
                    ToolResult { call: seq, call_id, content, is_error: failed, diff, file }
                }
            };
            session.append(EventBody::ToolResult(result));
            session.run_hooks(|hook, session| hook.tool_finished(session, observation));
        };
        self.session.call(log).await?;
        self.credit_owner(observation).await?;
        Ok(observation)
    }
}
