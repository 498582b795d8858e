//! Completes the gate's findings with what it takes the repository to tell.

use std::collections::HashMap;
use std::sync::Arc;

use super::comparison::Comparison;
use super::loader::Loader;
use super::{breakage, consequences, scanning};
use crate::graph::Graph;
use crate::model::{Finding, NodeId, Staleness};
use crate::util::error::Result;

/// Resolves each finding's path, so that a report needs no graph.
pub fn add_staleness(
    loader: &Loader<'_>,
    comparison: &Comparison<'_>,
    graph: &Graph,
    findings: &mut [Finding],
    may_read_history: bool,
) -> Result<()> {
    let nodes = findings.iter().filter_map(|finding| finding.node);
    breakage::find(loader, &comparison.after, graph, nodes, may_read_history)?;
    let mut resolved: HashMap<NodeId, Option<Arc<Staleness>>> = HashMap::new();
    for finding in findings {
        finding.staleness = finding.node.and_then(|node| {
            resolved.entry(node).or_insert_with(|| graph.staleness(node).map(Arc::new)).clone()
        });
    }
    Ok(())
}

pub fn add_invalidated_code(
    loader: &Loader<'_>,
    comparison: &Comparison<'_>,
    graph: &Graph,
    findings: &mut [Finding],
) -> Result<()> {
    let invalidating = findings.iter_mut().filter(|finding| !finding.affected.is_empty());
    let mut by_cause: HashMap<NodeId, &mut Finding> =
        invalidating.filter_map(|finding| Some((finding.staleness.as_ref()?.cause_node, finding))).collect();
    if by_cause.is_empty() {
        return Ok(());
    }
    let affected = by_cause.values().flat_map(|finding| &finding.affected).map(|(node, _)| node);
    let nodes: Vec<NodeId> = affected.chain(by_cause.keys()).copied().collect();
    let tracked = consequences::files_after(loader, comparison)?;
    for (node, site) in scanning::sites(loader, &comparison.after, graph, &tracked, &nodes)? {
        if let Some(finding) = graph.stale(node).and_then(|stale| by_cause.get_mut(&stale.cause)) {
            finding.code.push(site);
        }
    }
    Ok(())
}
