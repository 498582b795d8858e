use clap::Args;

use super::{Exit, Format, Global, Output};
use crate::error::Result;
use crate::report::{self, human, json, terminal};

const EXAMPLES: &str = "Examples:
  cavdax status                Every record
  cavdax status DEC-102 ADR-7  Exit 1 unless both are approved";

/// Show each record's standing and verdict
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Status {
    /// Only these; exit 1 unless all are approved
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Ask the FalkorDB server, and not the work tree
    #[arg(long)]
    published: bool,
    #[command(flatten)]
    output: Output,
}

impl Status {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let project = global.project()?;
        if self.published {
            let config = project.config()?;
            let statuses = global.required_server()?.statuses(
                config.graph(),
                &project.required_name(&config)?,
                &self.ids,
            )?;
            return if self.ids.is_empty() {
                self.print_all(statuses.into_iter())
            } else {
                self.print_asked(statuses)
            };
        }
        let current = project.current(&self.ids)?;
        if self.ids.is_empty() {
            return self.print_all(current.statuses()?);
        }
        self.print_asked(self.ids.iter().map(|id| current.status(id)).collect::<Result<_>>()?)
    }

    fn print_all(&self, statuses: impl Iterator<Item = report::Status>) -> Result<Exit> {
        match self.output.format {
            Format::Human => terminal::print(&human::overview(statuses))?,
            Format::Json => json::print(&json::records(statuses))?,
        }
        Ok(Exit::Passed)
    }

    fn print_asked(&self, statuses: Vec<report::Status>) -> Result<Exit> {
        let exit = Exit::unless(statuses.iter().all(|status| status.verdict.is_approved()));
        match self.output.format {
            Format::Human => {
                terminal::print(&statuses.iter().map(human::status).collect::<Vec<_>>().join("\n"))?
            }
            Format::Json => json::print(&json::records(statuses.into_iter()))?,
        }
        Ok(exit)
    }
}
