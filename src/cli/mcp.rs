use clap::Args;

use super::{Exit, Global};
use crate::agent;
use crate::agent::Agent;
use crate::util::error::Result;

/// Serve the gate to a coding agent, over MCP on standard input and output
#[derive(Args)]
#[command(after_help = "To add it to the project's clients:\n  cavdax init --agents")]
pub struct Mcp {}

impl Mcp {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        agent::serve_stdio(Agent::new(global.options()?))?;
        Ok(Exit::Passed)
    }
}
