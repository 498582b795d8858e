use clap::Args;
use serde_json::json;

use super::{Exit, Global, Output};
use crate::atomic;
use crate::error::Result;
use crate::gate::baseline::{self, FILE};
use crate::project::{Request, Scope};
use crate::text::count;

/// Accept today's `check --all` errors in .cavdax-baseline
#[derive(Args)]
#[command(after_help = "Example:\n  cavdax baseline && git add .cavdax-baseline")]
pub struct Baseline {
    #[command(flatten)]
    output: Output,
}

impl Baseline {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let project = global.project()?;
        let path = project.root().join(FILE);
        // A damaged file is replaced, but a newer version's is not ours to overwrite.
        baseline::require_known_format(&std::fs::read_to_string(&path).unwrap_or_default())?;
        let outcome = project.check(&Request { ignore_baseline: true, ..Request::new(Scope::All) })?;
        let baseline = baseline::Baseline::of(&outcome.findings);
        atomic::write(&path, baseline.render().as_bytes())?;
        let told = format!("wrote {FILE}, which accepts {}; commit it", count(baseline.total(), "error"));
        self.output.print(&json!({"file": FILE, "accepted": baseline.total()}), |_| told)?;
        Ok(Exit::Passed)
    }
}
