//! The sentences with which later records take back a part of one.

use std::collections::{BTreeMap, HashMap};

use super::quote::{Quote, is_lead};
use crate::git::Snapshot;
use crate::graph::Graph;
use crate::model::{Amendment, NodeId, Reference};
use crate::records::document::Document;
use crate::records::mentions::passages::{self, Passage};
use crate::records::{Located, Record};
use crate::text::words;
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
/// Where that is only a link, the opening of the later decision says more.
pub fn amendments(graph: &Graph, files: &dyn Snapshot, nodes: &[NodeId]) -> Result<Vec<Vec<Amendment>>> {
    let mut found = vec![BTreeMap::new(); nodes.len()];
    let mut keep = |said: &Said<'_>, Quote { line, text: quote }| {
        let (by, record) = (graph.id(said.later).to_owned(), graph.records[said.speaker].path.clone());
        found[said.position].insert(said.later, Amendment { by, record, line, quote });
    };
    let mut only_links = Vec::new();
    read_each(graph, files, sayings(graph, nodes), |said, passages, document| {
        let (quote, is_a_link) = sentence_of(said.claim, passages, document);
        only_links.extend(is_a_link.then_some(Said { speaker: said.later, ..*said }));
        keep(said, quote);
    })?;
    read_each(graph, files, only_links, |said, passages, _| {
        if let Some(lead) = passages.iter().position(is_lead) {
            keep(said, Quote::in_context(passages, lead));
        }
    })?;
    Ok(found.into_iter().map(|own| own.into_values().collect()).collect())
}

/// Calls `read` with each speaker's sentences. The records of a log share a file, which is parsed once.
fn read_each<'g>(
    graph: &Graph,
    files: &dyn Snapshot,
    mut said: Vec<Said<'g>>,
    mut read: impl FnMut(&Said<'g>, &[Passage], &Document<'_>),
) -> Result<()> {
    said.sort_by_key(|said| said.speaker);
    let path = |said: &Said<'_>| &graph.records[said.speaker].path;
    for in_file in said.chunk_by(|a, b| path(a) == path(b)) {
        with_document(files, &graph.records[in_file[0].speaker], |document| {
            for own in in_file.chunk_by(|a, b| a.speaker == b.speaker) {
                let passages = passages::of(graph.records[own[0].speaker].blocks(document));
                own.iter().for_each(|said| read(said, &passages, document));
            }
        })?;
    }
    Ok(())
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

/// The sentence on the claim's line that names the other record, and whether it does no more. A claim in front matter
/// is its line.
fn sentence_of(claim: &Located<Reference>, passages: &[Passage], document: &Document<'_>) -> (Quote, bool) {
    /// As in "Amended by ADR 12".
    const WORDS_OF_A_LINK: usize = 4;
    let number = claim.value.text().rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    let names_it = |passage: &&Passage| {
        number.is_none_or(|number| passage.text.contains(number.trim_start_matches('0')))
    };
    let is_above = |passage: &Passage| passage.line_at(passage.text.len().saturating_sub(1)) < claim.line;
    let from_there = passages[passages.partition_point(is_above)..].iter();
    let is_in_body = document.keys.iter().all(|key| key.line < claim.line)
        && document.blocks.first().is_some_and(|first| first.line <= claim.line);
    let found = from_there.take(3).find(names_it).filter(|_| is_in_body);
    let quote = found.map(Quote::of).unwrap_or_else(|| Quote {
        line: claim.line,
        text: clip(document.source.get(&document.source.line(claim.line)).trim(), 300),
    });
    let labels =
        found.iter().flat_map(|Passage { text, .. }| text.links().map(|(label, _)| &text[label.clone()]));
    let in_labels = labels.flat_map(words).count();
    let is_a_link = words(&quote.text).count() <= WORDS_OF_A_LINK + in_labels.saturating_sub(2);
    (quote, is_a_link)
}
