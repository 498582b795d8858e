//! The records that are stale, have drifted, are doubtful, or are retired and still cited.

use std::collections::HashMap;

use crate::engine::LoadedRepo;
use crate::graph::{DoubtfulStatus, Graph};
use crate::model::{Attention, NodeId, Standing};
use crate::util::error::Result;
use crate::util::text::place;

pub fn attention(loaded: &LoadedRepo<'_>) -> Result<Vec<Attention>> {
    let graph = &loaded.graph;
    // A rejected record may be a standing choice not to do something.
    let retired: Vec<NodeId> = graph
        .decisions()
        .filter(|record| matches!(graph.standing(*record), Standing::Superseded | Standing::Deprecated))
        .collect();
    let mut citations: HashMap<NodeId, usize> = HashMap::new();
    if !retired.is_empty() {
        loaded
            .sites(&loaded.files, &retired)?
            .into_iter()
            .for_each(|(record, _)| *citations.entry(record).or_default() += 1);
    }
    let mut doubts = doubts(graph);
    let described = |(record, status)| Attention {
        status,
        doubt: doubts.remove(&record),
        citations: citations.get(&record).copied().unwrap_or(0),
    };
    let needs_it = |record: &Attention| {
        record.status.is_stale()
            || !record.status.drift.is_empty()
            || record.doubt.is_some()
            || record.citations > 0
    };
    let mut records: Vec<Attention> =
        graph.decisions().zip(loaded.statuses()?).map(described).filter(needs_it).collect();
    records.sort_by_key(|record| (!record.status.is_stale(), std::cmp::Reverse(record.citations)));
    Ok(records)
}

/// For each record that a sentence may retire, that sentence and its place.
pub fn doubts(graph: &Graph) -> HashMap<NodeId, String> {
    let quoted = |doubt: DoubtfulStatus| {
        let speaker = &graph.records[doubt.speaker];
        (
            doubt.retired,
            format!("{}  “{}”", place(&speaker.path, Some(doubt.line)), speaker.quote(doubt.line)),
        )
    };
    graph.doubts().into_iter().map(quoted).collect()
}
