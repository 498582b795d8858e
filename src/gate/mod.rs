//! Turns a change and the graph that it leads to into findings. What it needs of the repository, it asks for.

mod context;
pub mod empty_scopes;
mod groundings;
mod placement;
mod reviews;
pub mod rules;
mod waivers;

use std::collections::HashMap;
use std::sync::Arc;

pub use groundings::records_to_look_up;

use self::context::Context;
use crate::departures::{Departures, OldFiles};
use crate::git::{ChangedFile, Content, Snapshot};
use crate::graph::{Graph, newly_retired};
use crate::history::commits::Commits;
use crate::model::{Ban, Finding, NodeId, Severity, Site, Staleness};
use crate::records::Record;
use crate::records::mentions::Mentions;
use crate::ruled_out::RuledOut;
use crate::scan::Scan;
use crate::settings::baseline::Baseline;
use crate::settings::config::Config;
use crate::util::error::Result;

/// A commit message, the body of a pull request, or anything else that speaks for a whole change.
#[derive(Clone, Debug)]
pub struct Message {
    /// "commit 9f8a2b1".
    pub origin: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Change,
    /// A change whose commit message is not written yet, and may still ground it.
    BeforeMessage,
    /// Every line counts as just added.
    WholeTree,
}

/// Something that kept the check from seeing everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    ShallowClone,
    /// No default branch was found, so no commit is checked.
    NoBase,
}

/// A graph, and what the change's files say about it.
#[derive(Clone, Copy)]
pub struct Scanned<'a> {
    pub graph: &'a Graph,
    pub scans: &'a [Scan],
}

/// What costs too much to read for every change, and is read when a rule asks for it.
pub trait Repository {
    /// What the text of each record names.
    fn mentions(&self) -> Result<&[Arc<Mentions>]>;

    /// What the records rule out with no rule declared, the firmest first.
    fn ruled_out(&self) -> Result<Vec<RuledOut>>;

    /// The sentence behind each rule, in the record that it is written in.
    fn sentences_on(&self, rules: &[(NodeId, &Ban)]) -> Result<Vec<Option<String>>>;

    /// What the change takes away. For the whole tree, what any commit has taken away.
    fn departures(&self) -> Result<&Departures>;

    /// What any commit has taken away, with the change as the last of them.
    fn all_departures(&self) -> Result<&Departures>;

    fn old_files(&self) -> &dyn OldFiles;

    /// Every file after the change.
    fn all_files(&self) -> Result<&[ChangedFile]>;

    fn text(&self, content: Option<&Content>) -> Result<String>;

    /// The places in all the files that are grounded in any of the nodes.
    fn sites(&self, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<(NodeId, Site)>>;

    /// The files that commits wrote under any of the records.
    fn files_written_under(&self, graph: &Graph, records: &[NodeId]) -> Result<Vec<(NodeId, String)>>;

    /// The other repositories' records that would go stale with this one, as `owner/name#ID`.
    fn dependents_elsewhere(&self, graph: &Graph, record: NodeId) -> Result<Vec<String>>;

    /// Looks up the commits that broke the premises behind the nodes.
    fn find_breakages(&self, nodes: &[NodeId]) -> Result<()>;

    /// The graph and the scans that the change would have with other records. Nothing may retire those in `settled`.
    fn scan_with(&self, records: Vec<Arc<Record>>, settled: &[NodeId]) -> Result<(Graph, Vec<Scan>)>;
}

/// All that the gate knows of one change.
pub struct Change<'a> {
    /// The graph before the change. It leaves out the server's records, which may have this very change already.
    pub before: &'a Graph,
    pub after: Scanned<'a>,
    /// `after` without the server's records. Each record of its own has the same node id in both.
    pub local_after: &'a Graph,
    /// Whether the change leaves every record and premise as it was, so that all three are one graph.
    pub is_same_graph: bool,
    pub files_before: &'a dyn Snapshot,
    pub files: &'a dyn Snapshot,
    pub changed: &'a [ChangedFile],
    /// How `files` differ from the branch's own, where the change is checked as a merge.
    pub from_head: &'a [ChangedFile],
    pub commits: &'a Commits<'a>,
    pub repository: &'a dyn Repository,
    /// Whether findings in this file are wanted.
    pub is_reported: &'a dyn Fn(&str) -> bool,
    pub messages: &'a [Message],
    pub config: &'a Config,
    pub baseline: &'a Baseline,
    /// The gate's own files that the change edits, each with what it does to them.
    pub edited_settings: Vec<(&'static str, &'static str)>,
    /// The change's own commits, if a squash may yet replace them.
    pub squashable: &'a [String],
    pub mode: Mode,
    pub limits: Vec<Limit>,
    /// Whether warnings become errors.
    pub strict: bool,
}

impl Change<'_> {
    /// The records of `after` that the change supersedes or deprecates.
    fn newly_retired(&self, after: &Graph) -> Vec<NodeId> {
        if self.is_same_graph { Vec::new() } else { newly_retired(self.before, after) }
    }
}

pub struct GateResult {
    /// Errors first, and complete.
    pub findings: Vec<Finding>,
    /// The records in force that the change makes stale.
    pub invalidated: Vec<NodeId>,
    /// How many errors the baseline accepted.
    pub baselined: usize,
}

pub fn check(change: &Change<'_>) -> Result<GateResult> {
    let mut context = Context::new(change, change.after);
    context.run(rules::ALL.iter())?;
    let invalidated = context.invalidated();
    let baselined = change.baseline.total() - context.baseline_left.total();
    let mut findings = context.findings;
    findings.retain(|finding| finding.file.as_deref().is_none_or(change.is_reported));
    for finding in
        findings.iter_mut().filter(|finding| change.strict && finding.severity == Severity::Warning)
    {
        finding.severity = Severity::Error;
    }
    sort(&mut findings);
    resolve_paths(change, &mut findings)?;
    placement::place_on_branch(change, &mut findings)?;
    Ok(GateResult { findings, invalidated, baselined })
}

/// By severity, then in the order in which the rules ran, then by place.
fn sort(findings: &mut [Finding]) {
    fn place(finding: &Finding) -> impl Ord {
        (finding.file.as_deref(), finding.line, finding.decision.as_deref(), finding.via, &finding.message)
    }
    for of_one_rule in findings.chunk_by_mut(|a, b| a.rule == b.rule) {
        of_one_rule.sort_by(|a, b| place(a).cmp(&place(b)));
    }
    findings.sort_by_key(|finding| finding.severity);
}

/// Done last, since naming the commit that broke a premise takes a search of the history.
fn resolve_paths(change: &Change<'_>, findings: &mut [Finding]) -> Result<()> {
    change.repository.find_breakages(&Vec::from_iter(findings.iter().filter_map(|finding| finding.node)))?;
    let mut resolved: HashMap<NodeId, Option<Arc<Staleness>>> = HashMap::new();
    for finding in findings {
        finding.staleness = finding.node.and_then(|node| {
            resolved.entry(node).or_insert_with(|| change.after.graph.staleness(node).map(Arc::new)).clone()
        });
    }
    Ok(())
}

impl Finding {
    /// Names the decision, and leaves the verdict and the path alone.
    fn about(self, graph: &Graph, node: NodeId) -> Self {
        Self {
            decision: Some(graph.id(node).to_owned()),
            record: graph.record(node).map(|record| record.path.clone()),
            ..self
        }
    }

    /// Names the decision, with its verdict and its path.
    fn resting_on(self, graph: &Graph, node: NodeId) -> Self {
        Self { verdict: Some(graph.verdict(node)), node: Some(node), ..self.about(graph, node) }
    }

    /// Places it on a line of the record that it is about.
    fn in_record(self, graph: &Graph, record: NodeId, line: u32) -> Self {
        self.declared_in(graph, record, line, false)
    }

    /// The same for a line that may be one of cavdax-records.toml.
    fn declared_in(self, graph: &Graph, record: NodeId, line: u32, is_beside: bool) -> Self {
        self.about(graph, record).at(graph.records[record].file_of(is_beside), Some(line))
    }
}

#[cfg(test)]
pub mod tests;
