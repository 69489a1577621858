//! The model's tools, the sandbox and approvals. These tests need a working sandbox.

mod agent;
mod approvals;
mod fetch;
mod files;
mod git;
mod jobs;
mod prompt;
mod sandbox;
mod search;
mod shell;
mod undo;
