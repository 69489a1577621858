//! A session, as the one task that owns it sees it.
//!
//! Everything else reaches it through [`SessionHandle::call`], which returns once the call's events are on disk.

mod abandoned;
mod directory;
mod feed;
mod lifecycle;
pub(crate) mod methods;
mod prompt;
mod sweep;
mod task;

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    path::Path,
    sync::Arc,
    time::SystemTime,
};

use futures::future::BoxFuture;
use shared::{
    command::Client,
    event::{Event, EventBody},
    ids::{BlobId, Seq},
    rpc::{ErrorCode, RpcError},
    settings::Permissions,
    state::SessionState,
    units::UnixMillis,
};

use self::lifecycle::Children;
pub(crate) use self::lifecycle::{Ended, INTERRUPTED_COMMAND};
pub use self::task::SessionHandle;
pub(crate) use self::{
    directory::Sessions,
    feed::{Feed, Feeds},
};
use crate::{
    Host,
    agent::Hook,
    model::Model,
    store::{Append, Blob},
};

pub struct Session {
    handle: SessionHandle,
    state: SessionState,
    uncommitted: Append,
    /// Work that must not start before the events that announce it are on disk.
    after_commit: Vec<BoxFuture<'static, ()>>,
    children: Children,
    /// Set while closing a dead process's work, which is dated when it was last seen alive.
    frozen_clock: Option<UnixMillis>,
    /// The client that sent the latest prompt.
    pub(crate) client: Client,
    deleted: bool,
    locals: HashMap<TypeId, Box<dyn Any + Send>>,
}

impl Session {
    pub fn handle(&self) -> SessionHandle {
        self.handle.clone()
    }

    pub fn host(&self) -> &Arc<Host> {
        self.handle.host()
    }

    pub fn workspace(&self) -> &Path {
        self.handle.workspace()
    }

    pub fn state(&self) -> &SessionState {
        &self.state
    }

    pub fn permissions(&self) -> Permissions {
        self.state.settings.permissions.unwrap_or(self.host().settings.permissions)
    }

    pub fn model(&self) -> Result<Model, RpcError> {
        self.host().model_for(&self.state.settings)
    }

    /// The state changes at once. Clients hear of it after the commit.
    pub fn append(&mut self, body: EventBody) -> Seq {
        let event = Event { seq: self.state.seq.next(), time: self.frozen_clock.unwrap_or_else(now), body };
        let request = self.open_request().map(|request| request.seq);
        self.state.apply(&event);
        self.uncommitted.ends_request |= request.is_some_and(|request| !self.state.is_streaming(request));
        self.uncommitted.events.push(event);
        self.state.seq
    }

    /// Stored in the same commit as the event that names it, which the caller appends.
    pub(crate) fn attach(&mut self, blob: Blob) -> BlobId {
        let id = blob.id.clone();
        self.uncommitted.blobs.push(blob);
        id
    }

    /// It goes in place of the next commit.
    pub(crate) fn delete(&mut self) -> Result<(), RpcError> {
        self.refuse_if_child()?;
        if self.state.is_running() {
            return Err(ErrorCode::SessionBusy.with("The session is running. Stop it first."));
        }
        self.deleted = true;
        Ok(())
    }

    /// A feature's own memory. It is lost whenever the session is dropped from memory.
    pub fn local<T: Default + Send + 'static>(&mut self) -> &mut T {
        let local = self.locals.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        local.downcast_mut().expect("a local is stored under its own type")
    }

    pub(crate) fn run_hooks(&mut self, mut each: impl FnMut(&dyn Hook, &mut Self)) {
        for hook in &self.host().clone().registry.hooks {
            each(hook.as_ref(), self);
        }
    }
}

pub(crate) fn now() -> UnixMillis {
    UnixMillis(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64))
}
