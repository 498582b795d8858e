//! Findings gathered by cause, so that one fallen record with many citations is told once.

use std::collections::HashMap;

use super::Outcome;
use crate::gate::Finding;
use crate::graph::{Graph, NodeId};
use crate::rule::{Rule, Severity};
use crate::text::count;

pub struct Group<'a> {
    /// The one that is shown in full.
    pub first: &'a Finding,
    pub others: Vec<&'a Finding>,
}

fn cause(graph: &Graph, finding: &Finding) -> Option<NodeId> {
    Some(graph.stale(finding.node?)?.cause)
}

/// Errors first, as the findings are.
pub fn of(outcome: &Outcome) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut positions = HashMap::new();
    for finding in &outcome.findings {
        let subject = match finding.rule {
            _ if finding.severity == Severity::Note => (None, None),
            Rule::StaleGrounding | Rule::Invalidates => (cause(&outcome.graph, finding), None),
            Rule::Forbidden | Rule::UnknownDecision => (None, finding.decision.as_deref()),
            Rule::BrokenRecord | Rule::Loosened if finding.is_error() => {
                (None, Some(finding.message.as_str()))
            }
            _ => (None, None),
        };
        let kind = (
            finding.severity,
            finding.rule,
            finding.excuse.as_deref().filter(|excuse| !excuse.starts_with("waived")),
        );
        match *positions.entry((kind, subject)).or_insert(groups.len()) {
            new if new == groups.len() => groups.push(Group { first: finding, others: Vec::new() }),
            known => groups[known].others.push(finding),
        }
    }
    groups
}

impl Group<'_> {
    /// How many findings there are besides the first.
    pub fn more(&self) -> usize {
        self.first.repeats + self.others.iter().map(|finding| 1 + finding.repeats).sum::<usize>()
    }
}

/// "blocked: 1 error, 2 warnings".
pub fn tally(outcome: &Outcome) -> String {
    let severities = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (outcome.count(severity), severity.name()));
    let counts: Vec<String> =
        severities.into_iter().filter(|(n, _)| *n > 0).map(|(n, name)| count(n, name)).collect();
    let verdict = if outcome.passed() { "passed" } else { "blocked" };
    if counts.is_empty() { verdict.to_owned() } else { format!("{verdict}: {}", counts.join(", ")) }
}

/// "read 1 file, 3 records and 12 commits".
pub fn receipt(outcome: &Outcome) -> String {
    let receipt = outcome.receipt;
    let baselined = if receipt.baselined > 0 {
        format!("; the baseline accepts {}", count(receipt.baselined, "error"))
    } else {
        String::new()
    };
    format!(
        "read {}, {} and {}{baselined}",
        count(receipt.files, "file"),
        count(receipt.records, "record"),
        count(receipt.commits, "commit")
    )
}
