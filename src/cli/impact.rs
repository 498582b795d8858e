use clap::Args;

use super::{Exit, Global, Output};
use crate::reach;
use crate::report::human;
use crate::util::error::Result;

const EXAMPLES: &str = "Examples:
  cavdax impact ADR-1          What rests on a record
  cavdax impact npm:express@4  What an upgrade of express would make stale";

/// Show what would become stale without a record, a package version or a path
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Impact {
    /// A record, a fact or a premise
    #[arg(value_name = "ID|PREMISE")]
    subject: String,
    /// How many calls away to follow the code
    #[arg(long, value_name = "HOPS", default_value_t = reach::DEFAULT_DEPTH)]
    depth: usize,
    #[command(flatten)]
    output: Output,
}

impl Impact {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let engine = global.engine()?;
        let impact =
            reach::impact(&engine.load(std::slice::from_ref(&self.subject))?, &self.subject, self.depth)?;
        self.output.print(&impact, human::impact)?;
        Ok(Exit::Passed)
    }
}
