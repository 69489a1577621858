//! Keeps the providers' keys and the host's token from other programs.

use crate::model::Models;

pub(crate) const TOKEN_VARIABLE: &str = "GOALPOST_TOKEN";

/// No child inherits these.
pub(crate) fn secret_variables(models: &Models) -> impl Iterator<Item = String> + use<> {
    models.key_variables().into_iter().chain([TOKEN_VARIABLE.into()])
}

/// Keeps other processes of this user from reading the host's environment and memory, where its keys are.
pub(crate) fn close_own_memory() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}
