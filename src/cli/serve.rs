use std::net::SocketAddr;

use clap::Args;

use super::{Exit, Global};
use crate::demo::DemoRepo;
use crate::engine::Options;
use crate::falkor::Server;
use crate::report::terminal;
use crate::util::env::variable;
use crate::util::error::{Error, Result};
use crate::web;
use crate::web::ServeOptions;

const SHORTEST_TOKEN: usize = 16;

/// Read the records in a browser, and serve MCP over HTTP at /mcp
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
        self.listen.serve(global.options()?, global.server()?, None)
    }
}

impl Listen {
    pub(super) fn serve(
        &self,
        engine: Options,
        server: Option<Server>,
        demo_repo: Option<DemoRepo>,
    ) -> Result<Exit> {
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
        let token = given.clone().map_or_else(crate::util::random::token, Ok)?;
        let shown = if given.is_some() { "$CAVDAX_TOKEN".to_owned() } else { token.clone() };
        web::serve(ServeOptions { engine, server, address: self.listen, token, demo_repo }, |address| {
            let query = if address.ip().is_loopback() { String::new() } else { format!("?token={shown}") };
            terminal::print(&format!(
                "page: http://{address}/{query}\nMCP:  http://{address}/mcp with `Authorization: Bearer {shown}`"
            ))
        })?;
        Ok(Exit::Passed)
    }
}
