//! What the model may do, and when a person is asked.

mod paths;
mod target;

pub(crate) use self::target::Target;
