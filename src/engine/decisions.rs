//! The decisions that a change adds, edits, retires, cites or works under.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::comparison::Comparison;
use super::loader::Loader;
use super::scanning;
use crate::graph::{Graph, match_records, newly_retired};
use crate::model::{InvolvedDecision, Involvement, NodeId, RECORDS_FILE, Standing, Via};
use crate::records::mentions::LIKELY;
use crate::records::path_index::PathIndex;
use crate::relevance;
use crate::scan::{HitKind, Scanner, Target, annotations};
use crate::util::error::Result;
use crate::util::text::{is_within, join};

pub fn involved(
    loader: &Loader<'_>,
    comparison: &Comparison<'_>,
    before: &Graph,
    graph: &Graph,
) -> Result<Vec<InvolvedDecision>> {
    let mut found: BTreeMap<NodeId, InvolvedDecision> = BTreeMap::new();
    let mut note = |record: NodeId, how: Involvement, file: Option<&str>| {
        let data = &graph.records[record];
        let entry = found.entry(record).or_insert_with(|| InvolvedDecision {
            id: data.id.clone(),
            record: data.path.clone(),
            title: data.title.clone(),
            standing: graph.standing(record),
            verdict: graph.verdict(record),
            files: BTreeSet::new(),
            how: BTreeSet::new(),
            amended: Vec::new(),
            reviewed: Vec::new(),
        });
        entry.how.insert(how);
        entry.files.extend(file.map(str::to_owned));
    };

    let changed: HashSet<&str> = comparison.changes.iter().map(|file| file.path.as_str()).collect();
    let retired = HashSet::<NodeId>::from_iter(newly_retired(before, graph));
    retired.iter().for_each(|record| note(*record, Involvement::Retired, None));
    let mut reviews = Vec::new();
    for (record, earlier) in graph.decisions().zip(match_records(before, graph)) {
        let (old, new) = (earlier.map(|old| &*before.records[old]), &graph.records[record]);
        if changed.contains(RECORDS_FILE) && old.is_none_or(|old| old.beside != new.beside) {
            let had =
                HashSet::<u64>::from_iter(old.iter().flat_map(|old| &old.reviewed).map(|entry| entry.key));
            let added = new.reviewed.iter().filter(|entry| !had.contains(&entry.key));
            let added = Vec::from_iter(added.map(|entry| entry.review.clone()));
            if !added.is_empty() {
                note(record, Involvement::Reviewed, Some(RECORDS_FILE));
                reviews.push((record, added));
            } else if old.is_some() {
                note(record, Involvement::Edited, Some(RECORDS_FILE));
            }
        }
        if !changed.contains(&*new.path) {
            continue;
        }
        match old.map(|old| (old, new)) {
            None => note(record, Involvement::Added, None),
            // The records of a log share one file, so its hash cannot tell which of them was edited.
            Some((old, new)) if new.heading.is_some() && old.entry_fingerprint == new.entry_fingerprint => {}
            Some((old, new)) if old.fingerprint != new.fingerprint && !retired.contains(&record) => {
                note(record, Involvement::Edited, None);
                if old.standing == Standing::Proposed && graph.standing(record).in_force() {
                    note(record, Involvement::Accepted, None);
                }
            }
            Some(_) => {}
        }
    }

    for scan in scanning::scan(
        &loader.engine.repo,
        &comparison.changes,
        &Scanner::for_nodes(graph, &loader.config, |_| true),
    )?
    .non_empty
    {
        for hit in scan.gained.iter().filter(|hit| !hit.is_history) {
            let (Target::Node(node), HitKind::Via(via)) = (&hit.target, hit.kind) else { continue };
            let how = if via == Via::Governs { Involvement::Governs } else { Involvement::Cited };
            graph.record_of(*node).into_iter().for_each(|record| note(record, how, Some(&scan.path)));
        }
    }
    let grounds = comparison.messages.iter().flat_map(|message| annotations::in_message(&message.text).0);
    grounds
        .filter_map(|id| graph.record_of(graph.representative(&graph.resolve_id(&id, ""))?))
        .for_each(|record| note(record, Involvement::Cited, None));

    let touched: BTreeSet<&str> =
        comparison.changes.iter().flat_map(|file| [&file.path, file.old_path()]).collect();
    let index = PathIndex::new(touched.iter().copied());
    for (record, mentions) in
        graph.decisions().zip(loader.engine.readings.mentions(&comparison.after.files, graph)?)
    {
        // A name alone, or a folder at the top, would bring its record into almost every change.
        let named = mentions
            .paths
            .iter()
            .filter(|mention| mention.strength >= LIKELY)
            .map(|mention| mention.named.as_str());
        let named = named
            .filter(|path| path.contains('/') || touched.contains(path))
            .filter_map(|path| index.only(path).map(str::to_owned));
        let declared = graph.records[record]
            .depends_on
            .iter()
            .filter_map(|dependency| dependency.text.strip_prefix("path:"))
            .map(|path| join("", path));
        for path in named.chain(declared.filter(|_| graph.standing(record).in_force())) {
            let below = touched
                .range(path.as_str()..)
                .take_while(|file| file.starts_with(&path))
                .filter(|file| is_within(file, &path));
            below.for_each(|file| note(record, Involvement::Named, Some(file)));
        }
    }
    let cited = found.iter_mut().filter(|(_, decision)| decision.how.contains(&Involvement::Cited));
    let (records, cited): (Vec<NodeId>, Vec<_>) = cited.map(|(record, decision)| (*record, decision)).unzip();
    for (decision, amended) in
        cited.into_iter().zip(relevance::amendments(graph, &comparison.after.files, &records)?)
    {
        decision.amended = amended;
    }
    for (record, added) in reviews {
        found.entry(record).and_modify(|decision| decision.reviewed = added);
    }
    let mut decisions: Vec<InvolvedDecision> = found.into_values().collect();
    decisions.sort_by_key(|decision| decision.how.first().copied());
    Ok(decisions)
}
