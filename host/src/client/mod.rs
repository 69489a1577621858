//! The host as its command-line clients see it: the same RPC that the page uses.

mod remote;

pub use self::remote::Remote;
