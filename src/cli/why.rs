use clap::Args;

use super::{Exit, Global, Output};
use crate::reach;
use crate::report::human;
use crate::util::error::Result;

const EXAMPLES: &str = "Examples:
  cavdax why src/pay.js  The decisions that a file is grounded in
  cavdax why DEC-102     What a record rests on";

/// Show the decisions behind a file or a record
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Why {
    /// A file, a folder or a record
    #[arg(value_name = "PATH|ID")]
    subject: String,
    #[command(flatten)]
    output: Output,
}

impl Why {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let engine = global.engine()?;
        let why = reach::why(&engine.load(std::slice::from_ref(&self.subject))?, &self.subject)?;
        self.output.print(&why, human::why)?;
        Ok(Exit::Passed)
    }
}
