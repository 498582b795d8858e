use clap::Args;

use super::{Exit, Global, Output};
use crate::query;
use crate::report::human;
use crate::util::error::Result;

/// Find the decisions in force on a subject
#[derive(Args)]
#[command(after_help = "Example:\n  cavdax search token authentication")]
pub struct Search {
    #[arg(required = true)]
    words: Vec<String>,
    /// The most records to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    output: Output,
}

impl Search {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let matches = query::search(&global.engine()?.load(&[])?, &self.words.join(" "), self.limit)?;
        self.output.print(&matches, human::search)?;
        Ok(Exit::Passed)
    }
}
