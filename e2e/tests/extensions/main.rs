//! MCP servers, trust, a team's commands and skills, sub-tasks, and the documented RPC.

mod commands;
mod mcp;
mod rig;
mod rpc;
mod skills;
mod task;
mod trust;
