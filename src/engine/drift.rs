//! Finds all that has drifted in one state of the repository, and remembers it until a file changes.

use std::collections::HashMap;
use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3;

use super::LoadedRepo;
use super::departures::{self, Uncommitted};
use super::loader::RepoState;
use crate::departures::OldFiles;
use crate::gate::rules::drift::{self, DriftSearch, Drifts, Period};
use crate::git::{ChangedFile, Content, Oid, Repo};
use crate::graph::Graph;
use crate::premises::Evaluator;
use crate::util::error::Result;

const CACHE_NAME: &str = "drift";

/// A waiver beside the sentence, or turning the rule off, hides a drift.
pub fn in_history(
    loaded: &LoadedRepo<'_>,
    state: &RepoState<'_>,
    uncommitted: Uncommitted,
) -> Result<Drifts> {
    let (repo, graph) = (&loaded.engine().repo, &*loaded.graph);
    let Some(&tip) = state.tips.first().filter(|_| loaded.config().is_on(&drift::RULE)) else {
        return Ok(Drifts::default());
    };
    if !drift::names_something(loaded.mentions()?) {
        return Ok(Drifts::default());
    }
    let work = uncommitted.since(repo, tip)?;
    let key = state_key(repo, graph, tip, &work);
    let known = repo.history_cache.load::<(u128, Drifts)>(CACHE_NAME).filter(|(known, _)| *known == key);
    if let Some((_, drifts)) = known {
        return Ok(drifts);
    }

    let commits = loaded.commits();
    let search = DriftSearch {
        graph,
        mentions: loaded.mentions()?,
        departures: &departures::up_to_and(repo, Some(tip), &work)?,
        old_files: repo,
        evaluator: &Evaluator::new(&state.files, loaded.config(), &commits),
        period: Period::History,
    };
    let mut drifts = search.run()?;
    drifts.open.retain(|(record, found)| !drift::is_waived(graph, *record, found.line));
    let mut subjects = HashMap::new();
    for (_, found) in &mut drifts.open {
        let subject =
            |commit: &String| Some(repo.message_of(repo.id(commit).ok()?).ok()?.lines().next()?.to_owned());
        found.commit_subject = found
            .commit
            .clone()
            .and_then(|commit| subjects.entry(commit).or_insert_with_key(subject).clone());
    }
    // A partial clone can later gain old files, so its answer is not cached.
    if repo.setting("remote.origin.promisor")?.is_none() {
        repo.history_cache.store(CACHE_NAME, &(key, &drifts));
    }
    Ok(drifts)
}

/// A hash of all that the search reads. A server may have retired a record, so their standings are part of it.
fn state_key(repo: &Repo, graph: &Graph, tip: Oid, work: &[ChangedFile]) -> u128 {
    let mut hasher = Xxh3::new();
    tip.as_bytes().hash(&mut hasher);
    for file in work {
        (&file.path, &file.renamed_from, file.new.is_some()).hash(&mut hasher);
        match &file.new {
            Some(Content::Blob(id)) => id.as_bytes().hash(&mut hasher),
            Some(content) => OldFiles::text(repo, content).hash(&mut hasher),
            None => {}
        }
    }
    for (node, record) in graph.decisions().zip(&graph.records) {
        (record.fingerprint, &record.beside, graph.standing(node).name(), &graph.nodes[node].successors)
            .hash(&mut hasher);
    }
    hasher.digest128()
}
