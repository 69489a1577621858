//! Methods that help a client complete what is typed, and show what is stored.

mod files;
mod highlight;

use crate::{DuplicateName, Registry, host::off_thread};

pub(crate) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(files::find)?;
    registry.method(highlight::highlight)?;
    registry.method(crate::agent::sent_request)
}
