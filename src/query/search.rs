//! Finds the decisions on a subject: BM25 over their index, fused with PageRank over their links.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::engine::LoadedRepo;
use crate::graph::Graph;
use crate::model::id::ForeignId;
use crate::model::{Match, Matches, NodeId, Standing, Status};
use crate::records::Record;
use crate::relevance::terms::{Stems, Term};
use crate::relevance::words::WordScores;
use crate::relevance::{self, Indexed};
use crate::text;
use crate::util::error::Result;
use crate::util::rank::page_rank;

/// The usual constant of reciprocal rank fusion.
const FUSION: f64 = 60.0;
/// Links only reorder and extend what the words found.
const LINK_WEIGHT: f64 = 0.5;

/// A record of this repository or of another. Each is known by its position among them all, with ours first.
struct Searched<'a> {
    id: &'a str,
    title: &'a str,
    standing: Standing,
    successors: Vec<usize>,
}

pub fn search(loaded: &LoadedRepo<'_>, words: &str, limit: usize) -> Result<Matches> {
    let graph = &*loaded.graph;
    let (elsewhere, other_index): (Vec<Status>, Vec<Arc<Indexed>>) =
        other_records(loaded)?.into_iter().unzip();
    let (records, index) = (searched(graph, &elsewhere), [loaded.index()?, other_index].concat());
    let mut stems = Stems::default();
    let terms = &stems.with_names(words) | &stems.with_names(&words.to_lowercase());
    let query = Vec::from_iter(terms.iter().map(|term| (*term, 1.0)));
    let WordScores { scores: by_words, rarities, .. } =
        relevance::words::score_with_names(&Vec::from_iter(index.iter().map(Arc::as_ref)), &query);

    // Whoever asks for an id or a title wants that record, retired or not, and not those that mention it most.
    let spelt = |text: &str| Vec::from_iter(text::words(text).map(str::to_lowercase));
    let named = loaded.resolve(words).into_iter().filter_map(|node| Some(graph.record_of(node)?.position()));
    let asked = spelt(words);
    let titled = (0..records.len()).filter(|at| !asked.is_empty() && spelt(records[*at].title) == asked);
    let exact = Vec::from_iter(named.chain(titled));

    let (mut found, mut retired) = (Vec::<(usize, f64, Vec<String>)>::new(), Vec::new());
    for (at, score) in exact.iter().map(|at| (*at, 1.0)).chain(fused(graph, &by_words)) {
        let (record, is_exact) = (&records[at], exact.contains(&at));
        let is_retired = record.standing.is_retired();
        let matched = (is_retired && (is_exact || by_words[at] > 0.0)).then(|| record.id.to_owned());
        retired.extend(
            matched.clone().filter(|_| record.successors.is_empty() && !is_exact && found.len() < limit),
        );
        let itself = (is_exact || !is_retired).then_some((at, None));
        let successors = record.successors.iter().filter(|_| is_retired).map(|next| (*next, matched.clone()));
        for (answer, replaced) in itself.into_iter().chain(successors) {
            match found.iter().position(|(known, ..)| *known == answer) {
                Some(known) => {
                    let replaces = &mut found[known].2;
                    replaces.extend(replaced.filter(|id| !replaces.contains(id)));
                }
                None if found.len() < limit => found.push((answer, score, Vec::from_iter(replaced))),
                None => {}
            }
        }
    }
    let own = found.iter().map(|(at, ..)| NodeId::at(*at)).filter(|node| graph.decisions().contains(node));
    loaded.find_breakages(&Vec::from_iter(own))?;
    let answer = |(at, score, replaces): (usize, f64, Vec<String>)| {
        let status = match at.checked_sub(graph.records.len()) {
            Some(other) => elsewhere[other].clone(),
            None => loaded.status_of(NodeId::at(at)).unwrap_or_else(|_| graph.status(NodeId::at(at))),
        };
        Match { status, score, replaces, sentence: None }
    };
    let mut records = Vec::from_iter(found.into_iter().map(answer));
    let rarities = Vec::from_iter(terms.into_iter().zip(rarities));
    add_sentences(loaded, None, &mut records, &rarities)?;
    for name in loaded.config().repos.keys() {
        if records.iter().any(|found| repo_of(found).as_ref() == Some(name))
            && let Some((other, head)) = loaded.engine().open_checkout(loaded.config(), name)?
        {
            add_sentences(&other.at(head)?, Some(name), &mut records, &rarities)?;
        }
    }
    Ok(Matches { records, retired })
}

/// `None` for this one.
fn repo_of(found: &Match) -> Option<String> {
    ForeignId::parse(&found.status.id).map(|id| id.repo)
}

/// For the matches in the repository `repo`, which is the one that is `loaded`.
fn add_sentences(
    loaded: &LoadedRepo<'_>,
    repo: Option<&String>,
    matches: &mut [Match],
    rarities: &[(Term, f32)],
) -> Result<()> {
    let records: HashMap<_, &Record> = (loaded.graph.records.iter())
        .map(|record| ((Some(&record.path), Some(record.line)), &**record))
        .collect();
    let mut stems = Stems::default();
    for found in matches.iter_mut().filter(|found| repo_of(found).as_ref() == repo) {
        let Some(record) = records.get(&(found.status.record.as_ref(), found.status.line)).copied() else {
            continue;
        };
        found.sentence = relevance::matching_sentence(loaded.snapshot(), record, rarities, &mut stems)?;
    }
    Ok(())
}

fn searched<'a>(graph: &'a Graph, elsewhere: &'a [Status]) -> Vec<Searched<'a>> {
    let own = graph.decisions().map(|node| Searched {
        id: graph.id(node),
        title: &graph.records[node].title,
        standing: graph.standing(node),
        successors: graph
            .live_successors(node)
            .iter()
            .filter_map(|next| Some(graph.record_of(*next)?.position()))
            .collect(),
    });
    let positions: BTreeMap<&str, usize> =
        elsewhere.iter().map(|other| other.id.as_str()).zip(graph.records.len()..).collect();
    let others = elsewhere.iter().map(|other| Searched {
        id: &other.id,
        title: other.title.as_deref().unwrap_or_default(),
        standing: other.standing.unwrap_or_default(),
        successors: other
            .successors
            .iter()
            .filter_map(|next| positions.get(next.as_str()).copied())
            .collect(),
    });
    own.chain(others).collect()
}

/// The records that the words found or that are linked to those, best first.
fn fused(graph: &Graph, by_words: &[f32]) -> Vec<(usize, f64)> {
    let by_words = Vec::from_iter(by_words.iter().copied().map(f64::from));
    let edges = graph.decisions().flat_map(|record| {
        let node = &graph.nodes[record];
        let neighbours = node.links.iter().map(|link| link.to).chain(node.successors.iter().copied());
        let neighbours = neighbours.filter_map(|node| graph.record_of(node)).map(NodeId::position);
        neighbours.flat_map(move |other| [(record.position(), other), (other, record.position())])
    });
    let by_links =
        page_rank(&Vec::from_iter(by_words.iter().map(|score| score.powi(2))), &Vec::from_iter(edges));
    let mut fused: BTreeMap<usize, f64> = BTreeMap::new();
    for (scores, weight) in [(by_words, 1.0), (by_links, LINK_WEIGHT)] {
        for (place, (record, _)) in (1..).zip(best_first(scores.into_iter().enumerate())) {
            *fused.entry(record).or_default() += weight / (FUSION + f64::from(place));
        }
    }
    best_first(fused.into_iter())
}

/// Other repositories' records, each with its index: of all its text from a checkout, and of its title from a server.
fn other_records(loaded: &LoadedRepo<'_>) -> Result<Vec<(Status, Arc<Indexed>)>> {
    let (engine, config) = (loaded.engine(), loaded.config());
    let (mut records, mut known) = (Vec::new(), Vec::from_iter(loaded.graph.repo.clone()));
    for name in config.repos.keys() {
        let Some((other, head)) = engine.open_checkout(config, name)? else { continue };
        let other = other.at(head)?;
        let qualified = |id: &String| ForeignId::written_in(name, id).to_string();
        let named = |status: Status| Status {
            id: qualified(&status.id),
            cause: status.cause.as_ref().map(qualified),
            successors: status.successors.iter().map(qualified).collect(),
            help: None,
            ..status
        };
        records.extend(other.statuses()?.map(named).zip(other.index()?));
        known.push(name.clone());
    }
    let published =
        engine.options.server.as_ref().map(|server| server.records(config.graph())).transpose()?;
    let is_new = |status: &Status| ForeignId::parse(&status.id).is_some_and(|id| !known.contains(&id.repo));
    let with_title = |status: Status| {
        let indexed = Indexed::titled(status.title.as_deref().unwrap_or_default());
        (status, Arc::new(indexed))
    };
    records.extend(published.into_iter().flatten().filter(is_new).map(with_title));
    Ok(records)
}

fn best_first(scores: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut scores = Vec::from_iter(scores.filter(|(_, score)| *score > 0.0));
    scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    scores
}
