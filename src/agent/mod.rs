//! The gate for coding agents: MCP tools, an editor hook, and the log of what they tried.

mod answer;
pub mod audit;

pub mod edit_hook;
mod mcp;
mod stdio;
mod target;
mod tools;

pub use mcp::{MESSAGE_LIMIT, Mcp};
pub use stdio::serve_stdio;
pub use tools::Agent;
