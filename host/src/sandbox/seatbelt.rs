//! The macOS sandbox: the policy as a `sandbox-exec` profile, in which a later rule wins.

use std::{ffi::OsString, fmt::Write};

use super::Confinement;
use crate::{permissions::Policy, shell::Launch};

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";
pub(super) const PROBE: &[&str] = &["-p", "(version 1)(allow default)(deny file-write*)"];

const ALWAYS: &str = "(version 1)(allow default)(deny process-info* signal)\
    (allow process-info* signal (target same-sandbox))";
const UNLESS_APPROVED: &str = "(deny file-write*)(allow file-write* (subpath \"/dev\"))\
    (deny network*)(allow network-bind network-inbound (local ip \"localhost:*\"))\
    (allow network-outbound (remote ip \"localhost:*\"))(deny appleevent-send lsopen job-creation)";

pub(super) fn confine(launch: &mut Launch, policy: &Policy, how: Confinement) {
    let mut profile = format!("{ALWAYS}{}", if how == Confinement::Approved { "" } else { UNLESS_APPROVED });
    for (number, (path, zone)) in policy.zones().enumerate() {
        let verb = |allowed| if allowed { "allow" } else { "deny" };
        let (read, write) = (verb(!how.hides(zone)), verb(how.may_write(policy, path)));
        // Paths go in as parameters, so that none is ever read as part of the profile.
        let place = format!("(subpath (param \"P{number}\"))");
        let _ = write!(profile, "({read} file-read-data {place})({write} file-write* {place})");
        let mut parameter = OsString::from(format!("-DP{number}="));
        parameter.push(path);
        launch.argv.push(parameter);
    }
    launch.argv.extend(["-p".into(), profile.into()]);
}
