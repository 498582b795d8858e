//! Finds the decisions on a subject: BM25 over their text, fused with PageRank over their links.

use std::collections::BTreeMap;

use bm25::{Document, Language, SearchEngineBuilder};

use crate::engine::LoadedRepo;
use crate::model::{Match, Matches, NodeId};
use crate::util::encoding::decode_lines;
use crate::util::error::Result;
use crate::util::rank::page_rank;

/// The usual constant of reciprocal rank fusion.
const FUSION: f64 = 60.0;
/// Links only reorder and extend what the words found.
const LINK_WEIGHT: f64 = 0.5;
const TITLE_WEIGHT: usize = 3;

pub fn search(loaded: &LoadedRepo<'_>, words: &str, limit: usize) -> Result<Matches> {
    let graph = &loaded.graph;
    let engine = SearchEngineBuilder::<NodeId>::with_documents(Language::English, documents(loaded)?).build();
    let mut by_words: Vec<(NodeId, f64)> =
        engine.search(words, None).into_iter().map(|hit| (hit.document.id, f64::from(hit.score))).collect();

    let mut weights = vec![0.0; graph.records.len()];
    by_words.iter().for_each(|(record, score)| weights[*record] = score.powi(2));
    let neighbours = |record: NodeId| {
        graph.nodes[record]
            .links
            .iter()
            .map(|link| link.to)
            .chain(graph.nodes[record].successors.iter().copied())
    };
    let edges = graph.decisions().flat_map(|record| {
        neighbours(record)
            .filter_map(|node| graph.record_of(node))
            .flat_map(move |other| [(record, other), (other, record)])
    });
    let mut by_links: Vec<(NodeId, f64)> = page_rank(&weights, &edges.collect::<Vec<_>>())
        .into_iter()
        .enumerate()
        .filter(|(_, rank)| *rank > 0.0)
        .collect();

    let mut fused: BTreeMap<NodeId, f64> = BTreeMap::new();
    for (ranking, weight) in [(&mut by_words, 1.0), (&mut by_links, LINK_WEIGHT)] {
        best_first(ranking);
        (1..).zip(&*ranking).for_each(|(place, (record, _))| {
            *fused.entry(*record).or_default() += weight / (FUSION + f64::from(place))
        });
    }
    // Whoever asks for an id wants that record, and not those that mention it most.
    for record in loaded.resolve(words).into_iter().filter_map(|node| graph.record_of(node)) {
        (weights[record], *fused.entry(record).or_default()) = (1.0, 1.0);
    }
    let mut fused = Vec::from_iter(fused);
    best_first(&mut fused);

    let (mut found, mut retired) = (Vec::<(NodeId, f64, Vec<String>)>::new(), Vec::new());
    for (record, score) in fused {
        let is_retired = graph.standing(record).is_retired();
        let matched = (is_retired && weights[record] > 0.0).then(|| graph.id(record).to_owned());
        let live = if is_retired { graph.live_successors(record) } else { std::slice::from_ref(&record) };
        retired.extend(matched.clone().filter(|_| live.is_empty() && found.len() < limit));
        for &answer in live {
            match found.iter().position(|(known, ..)| *known == answer) {
                Some(known) => found[known].2.extend(matched.clone()),
                None if found.len() < limit => found.push((answer, score, Vec::from_iter(matched.clone()))),
                None => {}
            }
        }
    }
    loaded.explain(&found.iter().map(|(record, ..)| *record).collect::<Vec<_>>())?;
    let records = found.into_iter().map(|(record, score, replaces)| Match {
        status: graph.status(record),
        score,
        replaces,
    });
    Ok(Matches { records: records.collect(), retired })
}

fn documents(loaded: &LoadedRepo<'_>) -> Result<Vec<Document<NodeId>>> {
    let mut documents = Vec::new();
    for file in loaded.graph.records.chunk_by(|a, b| a.path == b.path) {
        let text = loaded.snapshot().read(&file[0].path, usize::MAX)?.map(decode_lines).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        for (position, record) in file.iter().enumerate() {
            let end = file.get(position + 1).map_or(lines.len(), |next| next.line as usize - 1);
            let body = lines.get(record.line as usize - 1..end).unwrap_or_default().join("\n");
            documents.push(Document::new(
                documents.len(),
                format!("{} {}", format!("{} ", record.title).repeat(TITLE_WEIGHT), body),
            ));
        }
    }
    Ok(documents)
}

fn best_first(scores: &mut [(NodeId, f64)]) {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
}
