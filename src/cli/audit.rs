use clap::Args;

use super::{Exit, Global, Output};
use crate::agent::audit::{self, Log};
use crate::model::{Action, ActionVerdict};
use crate::report::terminal::{BAD, FAINT, GOOD, paint, safe};
use crate::util::error::Result;
use crate::util::text::count;

/// List the writes that agents attempted, oldest first
#[derive(Args)]
#[command(after_help = "Example:\n  cavdax audit --format json")]
pub struct Audit {
    #[command(flatten)]
    output: Output,
}

impl Audit {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        self.output.print(&audit::read(&global.engine()?)?, describe)?;
        Ok(Exit::Passed)
    }
}

fn describe(log: &Log) -> String {
    let torn =
        if log.torn > 0 { format!("; {} could not be read", count(log.torn, "line")) } else { String::new() };
    log.actions.iter().map(row).collect::<String>() + &count(log.actions.len(), "action") + &torn
}

fn row(action: &Action) -> String {
    let time = jiff::Timestamp::from_millisecond(action.timestamp)
        .map(|time| time.strftime("%F %T UTC").to_string())
        .unwrap_or_default();
    let verdict = if action.verdict == ActionVerdict::Approved {
        paint(GOOD, "APPROVED")
    } else {
        paint(BAD, "BLOCKED ")
    };
    let what = safe(&format!(
        "{}  {}  {}",
        action.tool,
        action.target_file,
        action.decision.as_deref().unwrap_or_default()
    ));
    format!("{time}  {verdict}  {what}  {}\n", paint(FAINT, action.reason.as_deref().unwrap_or_default()))
}
