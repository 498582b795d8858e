use clap::Args;

use super::{Exit, Global, Output};
use crate::report::terminal::{self, safe};
use crate::util::error::Result;
use crate::util::text::count;

/// Remove a renamed or retired repository from FalkorDB
#[derive(Args)]
#[command(
    after_help = "Records that rest on it can no longer be checked until they name its successor.\n\nExample:\n  cavdax unpublish acme/old-name"
)]
pub struct Unpublish {
    /// The name that it was published under
    #[arg(value_name = "OWNER/NAME")]
    repo: String,
    #[command(flatten)]
    output: Output,
}

impl Unpublish {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let removed =
            global.required_server()?.unpublish(&global.engine()?, &self.repo.to_lowercase(), &|step| {
                terminal::eprint(&format!("{step}…"))
            })?;
        self.output.print(&removed, |removed| {
            safe(&format!(
                "unpublished {} from the graph `{}`: {} removed",
                removed.repo,
                removed.graph,
                count(removed.removed, "node")
            ))
        })?;
        Ok(Exit::Passed)
    }
}
