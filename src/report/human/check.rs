//! The report of `check`: which line, what it rests on that went stale, and what to do now.

use std::collections::HashSet;

use super::{help, place, rows, snippet, tree};
use crate::model::{CheckResult, Finding, Severity, Site};
use crate::report::groups::{
    Group, {self},
};
use crate::report::terminal::{BAD, FAINT, GOOD, HINT, paint, safe};
use crate::util::text::count;

const MOST_GROUPS: usize = 50;
const MOST_ROWS: usize = 10;
const MOST_NOTES: usize = 3;
const MOST_FIXES: usize = 3;

pub fn check(outcome: &CheckResult) -> String {
    let groups = groups::of(outcome);
    let mut text = String::new();
    for group in groups.iter().take(MOST_GROUPS) {
        text += &if group.first.severity == Severity::Note { notes(group) } else { problem(group) + "\n" };
    }
    if groups.len() > MOST_GROUPS {
        text += &format!(
            "  and {}; --format json lists all\n\n",
            count(groups.len() - MOST_GROUPS, "more cause")
        );
    }
    let style = if outcome.passed() { GOOD } else { BAD };
    text + &format!(
        "{}  {}\n",
        paint(style, groups::tally(outcome)),
        paint(FAINT, format!("({})", groups::receipt(outcome)))
    )
}

fn problem(group: &Group<'_>) -> String {
    let first = group.first;
    let mut text = String::new();
    let has_place = snippet::draw(first, &mut text);
    let first_hop = first.staleness.as_ref().and_then(|staleness| staleness.path.hops.first());
    let starts_there = first_hop.is_some_and(|hop| hop.file == first.file) || !first.affected.is_empty();
    if let Some(location) = first.location().filter(|_| !has_place && !starts_there) {
        text += &format!("    in {}\n", safe(&location));
    }
    if let Some(staleness) = &first.staleness {
        text += &tree(&staleness.path.hops, staleness.path.length, Some(&staleness.cause.reason));
    }
    if !first.code.is_empty() {
        text += "  code that is grounded there:\n";
        let row = |site: &Site| {
            format!(
                "{}  {}",
                safe(&place(&site.file, site.line)),
                paint(FAINT, [std::slice::from_ref(&site.decision), &site.owners].concat().join(" "))
            )
        };
        text += &rows(first.code.iter().map(row), MOST_ROWS, first.code.len());
    }
    if group.more() > 0 {
        text += "  also:\n";
        let row = |other: &&Finding| {
            let what = if other.message == first.message {
                String::new()
            } else {
                other
                    .decision
                    .clone()
                    .filter(|_| other.staleness.is_some())
                    .unwrap_or_else(|| other.message.clone())
            };
            format!("{}  {}", safe(&other.location().unwrap_or_default()), paint(FAINT, what))
                .trim_start()
                .to_owned()
        };
        text += &rows(group.others.iter().map(row), MOST_ROWS, group.more());
    }
    if let Some(excuse) = &first.excuse {
        text += &format!("  {} {}\n", paint(HINT, "note:"), safe(&excuse.to_string()));
    }
    let mut seen = HashSet::new();
    let fixes = [&first]
        .into_iter()
        .chain(&group.others)
        .map(|finding| finding.help.as_str())
        .filter(|fix| seen.insert(*fix));
    text + &fixes.take(MOST_FIXES).map(help).collect::<String>()
}

fn notes(group: &Group<'_>) -> String {
    let note = |finding: &&Finding| {
        let location = finding.location().map(|location| format!("{location}: ")).unwrap_or_default();
        let detail = finding.advice();
        format!("  {} {}\n", paint(HINT, "note:"), safe(&format!("{location}{} ({detail})", finding.message)))
    };
    let text: String = [&group.first].into_iter().chain(&group.others).take(MOST_NOTES).map(note).collect();
    text + &rows(std::iter::empty(), 0, (1 + group.others.len()).saturating_sub(MOST_NOTES))
}
