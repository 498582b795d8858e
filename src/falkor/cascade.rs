//! Drives the cascade inside the server, one frontier a query. Only node numbers cross the wire.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::lease::Lease;
use super::{circles, schema};
use crate::util::error::Result;

const BATCH: usize = 5000;
const TOUCH: &str = include_str!("cypher/touch.cypher");
const EVALUATE: &str = include_str!("cypher/evaluate.cypher");

/// The nodes that a cascade starts from.
pub struct CascadeStart {
    /// Nodes that were there before, and so may have a verdict already.
    pub touched: Vec<i64>,
    pub new: Vec<i64>,
}

/// Cascades, and makes the ingest visible to readers. Returns each record that went stale or recovered: its
/// repository, its id, and whether it is now stale.
pub fn finish(
    lease: &mut Lease<'_>,
    start: CascadeStart,
    progress: &dyn Fn(usize),
) -> Result<Vec<(String, String, bool)>> {
    let touched = run(lease, start, progress)?;
    let turned = lease
        .write(include_str!("cypher/show.cypher"), json!({"schema": schema::VERSION, "nodes": touched}))?;
    lease.shown += 1;
    Ok(turned)
}

/// Evaluates those nodes afresh, with all that rests on one, and returns every node that is now
/// touched. Safe to repeat after a crash.
fn run(lease: &mut Lease<'_>, start: CascadeStart, progress: &dyn Fn(usize)) -> Result<BTreeSet<i64>> {
    let ungrounded = circles::ungrounded(lease)?;
    let in_circles = BTreeSet::from_iter(ungrounded.iter().map(|(node, _)| *node));
    // Verdicts that came through a touched node are forgotten first, or a cycle would keep itself stale.
    let mut cleared: BTreeSet<i64> = start.touched.into_iter().chain(in_circles.iter().copied()).collect();
    let mut pending = Vec::from_iter(cleared.iter().copied());
    let clear =
        [include_str!("cypher/by_number.cypher"), TOUCH, include_str!("cypher/clear.cypher")].concat();
    while !pending.is_empty() {
        let batch = pending.split_off(pending.len().saturating_sub(BATCH));
        let stale_dependents: Vec<i64> = lease.write(&clear, json!({"nodes": batch}))?;
        pending.extend(stale_dependents.into_iter().filter(|node| cleared.insert(*node)));
    }

    for batch in ungrounded.chunks(BATCH) {
        lease.write::<usize>(include_str!("cypher/ungrounded.cypher"), json!({"ungrounded": batch}))?;
    }

    cleared.extend(start.new);
    let mut touched = cleared.clone();
    let mut frontiers: BTreeMap<i64, BTreeSet<i64>> = BTreeMap::from([(0, in_circles)]);
    let mut evaluate =
        |selection: &str, nodes: Vec<i64>, distance: i64, frontiers: &mut BTreeMap<i64, BTreeSet<i64>>| {
            for batch in nodes.chunks(BATCH) {
                let query = [selection, EVALUATE, TOUCH, include_str!("cypher/went_stale.cypher")].concat();
                let fallen: Vec<(i64, i64)> =
                    lease.write(&query, json!({"nodes": batch, "distance": distance}))?;
                progress(fallen.len());
                for (node, distance) in fallen {
                    frontiers.entry(distance).or_default().insert(node);
                    touched.insert(node);
                }
            }
            Ok(())
        };
    let (by_number, frontier) =
        (include_str!("cypher/by_number.cypher"), include_str!("cypher/frontier.cypher"));
    let cleared = Vec::from_iter(cleared);
    evaluate(by_number, cleared.clone(), 0, &mut frontiers)?;
    while let Some(nodes) = frontiers.remove(&0) {
        evaluate(frontier, nodes.into_iter().collect(), 0, &mut frontiers)?;
    }
    // Only now can a node tell whether a reviewed ground is stale for a cause of its own.
    evaluate(&[by_number, include_str!("cypher/reviewed.cypher")].concat(), cleared, 1, &mut frontiers)?;
    // Nearest first, so that each node is checked a bounded number of times.
    while let Some((distance, nodes)) = frontiers.pop_first() {
        evaluate(frontier, nodes.into_iter().collect(), distance, &mut frontiers)?;
    }
    Ok(touched)
}
