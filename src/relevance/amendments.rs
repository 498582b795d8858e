//! The sentences with which later records take back a part of one.

use std::collections::{BTreeMap, HashMap};

use super::quote::Quote;
use crate::git::Snapshot;
use crate::graph::Graph;
use crate::model::{Amendment, NodeId, Reference};
use crate::records::document::Document;
use crate::records::mentions::passages::{self, Passage};
use crate::records::{Located, Record};
use crate::util::error::Result;
use crate::util::text::clip;

/// Only this many are given: the latest.
const MOST_AMENDMENTS: usize = 3;

/// Parses a record's file for `read`. One that only a server has is empty.
pub fn with_document<T>(
    files: &dyn Snapshot,
    record: &Record,
    read: impl FnOnce(&Document<'_>) -> T,
) -> Result<T> {
    let text = files.text_or_empty(&record.path)?;
    Ok(read(&Document::parse(&record.path, &text)?))
}

/// That `later` amends the record at `position`, as one of the two says it.
struct Said<'g> {
    position: usize,
    later: NodeId,
    speaker: NodeId,
    claim: &'g Located<Reference>,
}

/// Those of each node. Each is quoted from the later record if that says so, and else from the earlier one's own note.
pub fn amendments(graph: &Graph, files: &dyn Snapshot, nodes: &[NodeId]) -> Result<Vec<Vec<Amendment>>> {
    let mut said = sayings(graph, nodes);
    // The records of a log share a file, which is parsed once.
    said.sort_by_key(|said| said.speaker);
    let path = |said: &Said<'_>| &graph.records[said.speaker].path;
    let mut found = vec![BTreeMap::new(); nodes.len()];
    for in_file in said.chunk_by(|a, b| path(a) == path(b)) {
        with_document(files, &graph.records[in_file[0].speaker], |document| {
            for own in in_file.chunk_by(|a, b| a.speaker == b.speaker) {
                let record = &graph.records[own[0].speaker];
                let passages = passages::of(record.blocks(document));
                for Said { position, later, claim, .. } in own {
                    let Quote { line, text: quote } = sentence_of(claim, &passages, document);
                    let by = graph.id(*later).to_owned();
                    found[*position]
                        .insert(*later, Amendment { by, record: record.path.clone(), line, quote });
                }
            }
        })?;
    }
    Ok(found.into_iter().map(|own| own.into_values().collect()).collect())
}

fn sayings<'g>(graph: &'g Graph, nodes: &[NodeId]) -> Vec<Said<'g>> {
    let by_object = |speaker: NodeId, claims: &'g [Located<Reference>]| -> HashMap<NodeId, _> {
        claims
            .iter()
            .rev()
            .filter_map(|claim| Some((graph.only_record(&claim.value, speaker)?, (speaker, claim))))
            .collect()
    };
    let (mut amends, mut said) = (HashMap::new(), Vec::new());
    for (position, &node) in nodes.iter().enumerate() {
        let amending = graph.nodes[node].amended_by.iter().copied();
        let amending =
            amending.filter(|later| graph.standing(*later).in_force() && graph.decisions().contains(later));
        for later in amending.rev().take(MOST_AMENDMENTS) {
            let its_own =
                amends.entry(later).or_insert_with(|| by_object(later, &graph.records[later].amends));
            let noted = || by_object(node, &graph.records[node].amended_by).remove(&later);
            let found = its_own.get(&node).copied().or_else(noted);
            said.extend(found.map(|(speaker, claim)| Said { position, later, speaker, claim }));
        }
    }
    said
}

/// The sentence on the claim's line that names the other record. A claim in front matter is its line.
fn sentence_of(claim: &Located<Reference>, passages: &[Passage], document: &Document<'_>) -> Quote {
    let number = claim.value.text().rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    let names_it = |passage: &&Passage| {
        number.is_none_or(|number| passage.text.contains(number.trim_start_matches('0')))
    };
    let is_above = |passage: &Passage| passage.line_at(passage.text.len().saturating_sub(1)) < claim.line;
    let from_there = passages[passages.partition_point(is_above)..].iter();
    let is_in_body = document.keys.iter().all(|key| key.line < claim.line)
        && document.blocks.first().is_some_and(|first| first.line <= claim.line);
    let found = from_there.take(3).find(names_it).filter(|_| is_in_body);
    found.map(Quote::of).unwrap_or_else(|| Quote {
        line: claim.line,
        text: clip(document.source.get(&document.source.line(claim.line)).trim(), 300),
    })
}
