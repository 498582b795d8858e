//! The report of `check`: which line, what it rests on that fell, and what to do now.

use std::collections::HashSet;

use super::{help, place, rows, snippet, tree};
use crate::gate::Finding;
use crate::graph::Graph;
use crate::report::Outcome;
use crate::report::groups::{self, Group};
use crate::report::terminal::{BAD, FAINT, GOOD, HINT, paint, safe};
use crate::rule::{Rule, Severity};
use crate::text::count;

const MOST_GROUPS: usize = 50;
const MOST_ROWS: usize = 10;
const MOST_NOTES: usize = 3;
const MOST_FIXES: usize = 3;

pub fn check(outcome: &Outcome) -> String {
    let groups = groups::of(outcome);
    let mut text = String::new();
    for group in groups.iter().take(MOST_GROUPS) {
        text += &if group.first.severity == Severity::Note {
            notes(group)
        } else {
            problem(&outcome.graph, group) + "\n"
        };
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

fn problem(graph: &Graph, group: &Group<'_>) -> String {
    let first = group.first;
    let mut text = String::new();
    let has_place = snippet::draw(first, &mut text);
    let trail = first.node.map(|node| graph.trail(node)).unwrap_or_default();
    let starts_there =
        trail.hops.first().is_some_and(|hop| hop.file == first.file) || first.rule == Rule::Invalidates;
    if let Some(location) = first.location().filter(|_| !has_place && !starts_there) {
        text += &format!("    in {}\n", safe(&location));
    }
    text += &tree(
        &trail.hops,
        trail.length,
        first.node.and_then(|node| graph.cause(node)).map(|cause| cause.reason).as_deref(),
    );
    if !first.code.is_empty() {
        text += "  code that is grounded there:\n";
        let row = |site: &crate::gate::Site| {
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
                    .filter(|_| other.node.is_some())
                    .unwrap_or_else(|| other.message.clone())
            };
            format!("{}  {}", safe(&other.location().unwrap_or_default()), paint(FAINT, what))
                .trim_start()
                .to_owned()
        };
        text += &rows(group.others.iter().map(row), MOST_ROWS, group.more());
    }
    if let Some(excuse) = &first.excuse {
        text += &format!("  {} {}\n", paint(HINT, "note:"), safe(excuse));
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
        let detail = finding.excuse.as_ref().unwrap_or(&finding.help);
        format!("  {} {}\n", paint(HINT, "note:"), safe(&format!("{location}{} ({detail})", finding.message)))
    };
    let text: String = [&group.first].into_iter().chain(&group.others).take(MOST_NOTES).map(note).collect();
    text + &rows(std::iter::empty(), 0, (1 + group.others.len()).saturating_sub(MOST_NOTES))
}
