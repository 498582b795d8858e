use std::net::SocketAddr;

use clap::Args;

use super::{Exit, Global};
use crate::agent::Agent;
use crate::demo::Stage;
use crate::error::{Error, Result};
use crate::github::variable;
use crate::report::terminal;
use crate::web::{self, Options};

const SHORTEST_TOKEN: usize = 16;

/// Show the graph live, and serve MCP over HTTP at /mcp
#[derive(Args)]
#[command(
    after_help = "/mcp always needs a bearer token, and so does everything on an address other than loopback.\nIt is CAVDAX_TOKEN, or else a new one that is printed at the start."
)]
pub struct Serve {
    #[command(flatten)]
    listen: Listen,
}

#[derive(Args)]
pub struct Listen {
    /// The address and port to serve on; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878")]
    listen: SocketAddr,
}

impl Serve {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        self.listen.serve(global.agent()?, None)
    }
}

impl Listen {
    pub(super) fn serve(&self, agent: Agent, stage: Option<Stage>) -> Result<Exit> {
        let given = variable("CAVDAX_TOKEN");
        if given.as_ref().is_some_and(|token| {
            token.len() < SHORTEST_TOKEN
                || !token.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        }) {
            return Err(Error::new(
                "CAVDAX_TOKEN is too short, or has odd characters",
                "use at least 16 letters, digits, - or _",
            ));
        }
        let token = given.clone().map_or_else(crate::random::token, Ok)?;
        let shown = if given.is_some() { "$CAVDAX_TOKEN".to_owned() } else { token.clone() };
        web::serve(agent, Options { address: self.listen, token, stage }, |address| {
            let query = if address.ip().is_loopback() { String::new() } else { format!("?token={shown}") };
            terminal::print(&format!(
                "page: http://{address}/{query}\nMCP:  http://{address}/mcp with `Authorization: Bearer {shown}`"
            ))
        })?;
        Ok(Exit::Passed)
    }
}
