use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Exit};
use crate::report::terminal;
use crate::util::error::Result;

/// Print a shell's completion script
#[derive(Args)]
#[command(
    after_help = "Example:\n  cavdax completions bash > ~/.local/share/bash-completion/completions/cavdax"
)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "cavdax", &mut script);
        terminal::verbatim(script)?;
        Ok(Exit::Passed)
    }
}
