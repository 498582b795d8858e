use std::path::PathBuf;

use clap::Args;

use super::{Exit, Format, Global, Output};
use crate::error::Result;
use crate::project::{Request, Scope, message_in};
use crate::report::{human, json, terminal};

const EXAMPLES: &str = "Examples:
  cavdax check                     All that is not yet on the default branch
  cavdax check --staged            What is about to be committed
  cavdax check --base origin/main  The commits of this branch
  cavdax check --all               Every tracked line";

/// Judge a change: exit 1 if it is grounded in a stale decision
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// Judge the index that is being committed
    #[arg(long, group = "scope")]
    staged: bool,
    /// Read the commit's message from FILE
    #[arg(long, value_name = "FILE", requires = "staged")]
    message_file: Option<PathBuf>,
    /// Judge the commits since the merge base with REV
    #[arg(long, value_name = "REV", group = "scope")]
    base: Option<String>,
    /// The last commit to judge [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base")]
    head: Option<String>,
    /// Judge every line of every tracked file, less the baseline
    #[arg(long, group = "scope")]
    all: bool,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: Output,
}

impl Check {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let project = global.project()?;
        let scope = match self.base {
            Some(base) => Scope::Range { base, head: self.head.unwrap_or_else(|| "HEAD".to_owned()), landed: false },
            None if self.staged => Scope::Staged { message: self.message_file.map(|file| message_in(&project, &global.dir.join(file))).transpose()? },
            None if self.all => Scope::All,
            None => Scope::Unmerged,
        };
        let outcome = project.check(&Request { strict: self.strict, ..Request::new(scope) })?;
        match self.output.format {
            Format::Human => terminal::print(&human::check(&outcome))?,
            Format::Json => json::print(&json::check(&outcome))?,
        }
        Ok(Exit::unless(outcome.passed()))
    }
}
