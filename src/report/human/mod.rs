//! Reports for people.

mod check;
mod queries;
mod snippet;
mod status;
mod summary;
mod tree;

pub use check::{advice, check, check_verbosely};
pub use queries::{impact, search, suggestions, why};
pub use status::{attention, limits, overview, status};
pub use tree::tree;

use super::terminal::{FAINT, HINT, paint, safe};
use crate::model::Evidence;
use crate::util::text::place;

fn help(text: &str) -> String {
    format!("  {} {}\n", paint(HINT, "help:"), safe(text))
}

/// The line that retired a record.
fn evidence(evidence: Option<&Evidence>) -> String {
    let line = |Evidence { file, line, text }: &Evidence| {
        format!(
            "  {} {}  {}\n",
            paint(HINT, "retired by:"),
            paint(FAINT, place(file, Some(*line))),
            safe(text)
        )
    };
    evidence.map(line).unwrap_or_default()
}

/// Up to `limit` rows, indented, and how many of `total` are left out.
fn rows(rows: impl Iterator<Item = String>, limit: usize, total: usize) -> String {
    let shown: Vec<String> = rows.take(limit).map(|row| format!("    {row}\n")).collect();
    let more = if total > shown.len() {
        format!(
            "    {}\n",
            paint(FAINT, format!("and {} more; --format json lists all", total - shown.len()))
        )
    } else {
        String::new()
    };
    shown.concat() + &more
}
