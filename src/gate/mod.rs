//! Turns a change and the graph that it leads to into findings. Reads nothing and prints nothing.

pub mod advice;
pub mod baseline;
mod finding;
mod groundings;
mod loosened;
mod pairing;
mod records;
pub mod scan;
mod waivers;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

pub use finding::{Finding, Site, Via};

use self::baseline::Baseline;
use self::scan::{Scan, Scanner};
use self::waivers::Waivers;
use crate::config::Config;
use crate::error::Result;
use crate::graph::{Graph, NodeId};
use crate::rule::{Rule, Severity};
use crate::sources::id::ForeignId;
use crate::sources::record::Record;

/// A commit message, the body of a pull request, or anything else that speaks for a whole change.
#[derive(Clone, Debug)]
pub struct Message {
    /// "commit 9f8a2b1".
    pub origin: String,
    pub text: String,
}

/// Builds `after` from other records, of which those listed keep the standing that they state.
pub type Rebuild<'a> = dyn Fn(Vec<Arc<Record>>, &[NodeId]) -> Result<Graph> + 'a;

pub struct Case<'a> {
    /// Without what a server adds, which may be this very change.
    pub before: &'a Graph,
    pub after: &'a Graph,
    /// `after` without that too. Its records are the first of `after`'s.
    pub local_after: &'a Graph,
    pub rebuild: &'a Rebuild<'a>,
    /// Runs the scanner over every file of the change.
    pub scan: &'a dyn Fn(&Scanner<'_>) -> Result<Vec<Scan>>,
    pub messages: &'a [Message],
    pub config: &'a Config,
    pub baseline: &'a Baseline,
    /// The gate's own files that the change edits, each with what it does to them.
    pub edited_settings: Vec<(&'static str, &'static str)>,
    /// The change's own commits, if a squash may yet replace them.
    pub squashable: &'a [String],
    /// Every line counts as just added.
    pub whole_tree: bool,
    /// No default branch was found, so no commit is judged.
    pub lacks_base: bool,
    pub has_server: bool,
    pub shallow: bool,
    pub strict: bool,
}

pub struct Judgement {
    pub findings: Vec<Finding>,
    pub invalidated: Vec<NodeId>,
    /// How many files were read.
    pub files: usize,
    /// How many errors the baseline accepted.
    pub baselined: usize,
    /// Other repositories' records that the change names and the graph lacks.
    pub wanted: BTreeSet<ForeignId>,
}

pub fn check(case: &Case<'_>) -> Result<Judgement> {
    let (mut judgement, mut waivers) = judge(case, case.after)?;
    let loosenings = loosened::find(case);
    let averted = match loosened::undone(case, &loosenings) {
        Some((records, restored)) => {
            averted_errors(case, &(case.rebuild)(records, &restored)?, &judgement.findings, &mut waivers)?
        }
        None => Vec::new(),
    };
    let mut findings = loosened::findings(case, &loosenings, &averted);
    findings.iter_mut().for_each(|finding| waivers.apply(finding));
    findings.extend(records::unchecked(case));
    findings.extend(waivers.unused());
    judgement.findings.extend(findings);

    set_severities(&mut judgement.findings, case.config);
    if case.whole_tree {
        judgement.baselined = case.baseline.accept(&mut judgement.findings, case.config);
    }
    if case.strict {
        let warnings = judgement.findings.iter_mut().filter(|finding| finding.severity == Severity::Warning);
        warnings.for_each(|finding| finding.severity = Severity::Error);
    }
    judgement.findings.sort_by(|a, b| a.order().cmp(&b.order()));
    Ok(judgement)
}

fn judge(case: &Case<'_>, graph: &Graph) -> Result<(Judgement, Waivers)> {
    let scans = (case.scan)(&Scanner::for_gate(graph, case.before, case.config, case.whole_tree))?;
    let mut waivers = Waivers::new(graph, &scans, case.messages);
    let mut grounded = groundings::find(case, graph, &scans);
    let (invalidated, warnings) = records::invalidated(case, graph);
    grounded.findings.extend(records::groundings(case, graph, &mut grounded.unverified));
    grounded.findings.extend(records::broken(case, graph));
    grounded.findings.extend(warnings);
    grounded.findings.iter_mut().for_each(|finding| waivers.apply(finding));
    for mut finding in grounded.unverified {
        waivers.apply(&mut finding);
        if let Some(node) = finding.node.filter(|_| finding.excuse.is_none()) {
            advice::require_verified(graph, node)?;
        }
    }
    let judgement = Judgement {
        findings: grounded.findings,
        invalidated,
        files: scans.len(),
        baselined: 0,
        wanted: grounded.wanted,
    };
    Ok((judgement, waivers))
}

/// The errors that the change would have on `graph`, and does not have as it stands.
fn averted_errors(
    case: &Case<'_>,
    graph: &Graph,
    actual: &[Finding],
    waivers: &mut Waivers,
) -> Result<Vec<loosened::Averted>> {
    let (mut judgement, used) = judge(case, graph)?;
    waivers.count_as_used(&used);
    set_severities(&mut judgement.findings, case.config);
    let actual: HashSet<_> = actual.iter().map(Finding::identity).collect();
    let is_averted = |finding: &&Finding| {
        finding.is_error() && finding.rule != Rule::BrokenRecord && !actual.contains(&finding.identity())
    };
    Ok(judgement
        .findings
        .iter()
        .filter(is_averted)
        .map(|finding| loosened::Averted::of(graph, finding))
        .collect())
}

fn set_severities(findings: &mut Vec<Finding>, config: &Config) {
    for finding in findings.iter_mut() {
        match config.rules.get(&finding.rule) {
            Some(severity) if finding.excuse.is_none() || *severity == Severity::Off => {
                finding.severity = *severity
            }
            _ => {}
        }
    }
    findings.retain(|finding| finding.severity != Severity::Off);
}
