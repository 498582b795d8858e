//! The reviewer's table: which decisions a change adds, edits, retires, cites or works under.

use super::escape::{file, linked, text};
use crate::model::{InvolvedDecision, Involvement, Standing};
use crate::util::text::{clip, list};

/// A longer table would be scrolled past. The decisions that matter most come first.
const MOST_ROWS: usize = 8;
const LONGEST_TITLE: usize = 80;

pub fn table(decisions: &[InvolvedDecision], permalinks: Option<&str>) -> String {
    if decisions.is_empty() {
        return String::new();
    }
    let rows: String = decisions.iter().take(MOST_ROWS).map(|decision| row(decision, permalinks)).collect();
    let others: Vec<&str> = decisions.iter().skip(MOST_ROWS).map(|decision| decision.id.as_str()).collect();
    let others = if others.is_empty() {
        String::new()
    } else {
        format!("Also: {}.\n\n", text(&list(&others, MOST_ROWS)))
    };
    format!("| Decision | This change | Where |\n| --- | --- | --- |\n{rows}\n{others}")
}

fn row(decision: &InvolvedDecision, permalinks: Option<&str>) -> String {
    let how = |how: &Involvement| match how {
        Involvement::Added => "adds it",
        Involvement::Retired => "retires it",
        Involvement::Edited => "edits it",
        Involvement::Governs => "works under it",
        Involvement::Cited => "cites it",
        Involvement::Named => "touches what it names",
    };
    let standing = match decision.standing {
        Standing::Active if decision.verdict.is_approved() => String::new(),
        Standing::Active => " (stale)".to_owned(),
        other => format!(" ({})", other.name()),
    };
    let first = decision.files.first().unwrap_or(&decision.record);
    let more = decision
        .files
        .len()
        .checked_sub(1)
        .filter(|more| *more > 0)
        .map(|more| format!(" and {more} more"))
        .unwrap_or_default();
    format!(
        "| {} {}{standing} | {} | {}{more} |\n",
        linked(format!("**{}**", text(&decision.id)), permalinks, &decision.record, None),
        text(&clip(&decision.title, LONGEST_TITLE)),
        decision.how.iter().map(how).collect::<Vec<_>>().join(", "),
        file(permalinks, first, None),
    )
}
