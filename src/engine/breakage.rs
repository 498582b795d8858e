//! Finds the commit that broke a premise.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::loader::{Loader, RepoState};
use crate::git::{Commit, Files, Oid, Snapshot};
use crate::graph::Graph;
use crate::model::{Condition, NodeId, PremiseState, PremiseStatus};
use crate::sources::commits::Commits;
use crate::sources::premises::{Breakage, Evaluator};
use crate::sources::record::Record;
use crate::util::error::Result;

const CACHE_NAME: &str = "breakages";
/// A premise that never held would otherwise cost the whole history.
const MOST_COMMITS: usize = 500;
const MOST_CACHED: usize = 1000;

/// The commit that a search started from, and what it found.
type Searched = (String, Option<Breakage>);

/// Fills in how the premises behind `nodes` broke. Walks history only if `search`.
pub fn explain(
    loader: &Loader<'_>,
    state: &RepoState<'_>,
    graph: &Graph,
    nodes: impl Iterator<Item = NodeId>,
    search: bool,
) -> Result<()> {
    let causes: BTreeSet<NodeId> = nodes.filter_map(|node| Some(graph.stale(node)?.cause)).collect();
    let premises: Vec<_> = causes
        .iter()
        .filter_map(|cause| Some((graph.id(*cause), graph.nodes[*cause].evaluated()?)))
        .collect();
    if premises.is_empty() {
        return Ok(());
    }
    let repo = &loader.engine.repo;
    let finder = Finder { loader, records: &graph.records, commits: loader.commits(state) };
    let tips =
        state.tips.iter().map(|tip| Ok((*tip, repo.files_at(Some(*tip))?))).collect::<Result<Vec<_>>>()?;
    let mut cached: HashMap<u128, Searched> = repo
        .cache
        .load(CACHE_NAME)
        .filter(|cached: &HashMap<_, _>| cached.len() < MOST_CACHED)
        .unwrap_or_default();
    let mut is_news = false;
    for (text, evaluated) in premises {
        let premise = &evaluated.condition;
        let breakage = match premise.kind().pathspecs(&premise.terms).is_empty() {
            true => premise
                .kind()
                .breakage(&premise.terms, &Evaluator::new(&state.files, &loader.config, &finder.commits)),
            false => match tips.iter().find(|(_, files)| finder.is_broken(premise, files)) {
                None => tips.first().and_then(|(_, files)| finder.evaluate(premise, files)).map(|held| {
                    Breakage { commit: None, was: held.value, became: evaluated.status.value.clone() }
                }),
                Some((tip, files)) => {
                    let key = cache_key(text, premise, files, *tip);
                    let still_counts = |(searched, found): &&Searched| {
                        found
                            .as_ref()
                            .and_then(|found| found.commit.as_ref())
                            .map_or(*searched == tip.to_string(), |commit| state.history.contains(&commit.id))
                    };
                    match cached.get(&key).filter(still_counts) {
                        Some((_, found)) => found.clone(),
                        None if search => {
                            is_news = true;
                            cached
                                .entry(key)
                                .insert_entry((tip.to_string(), finder.search(premise, *tip, files)?))
                                .get()
                                .1
                                .clone()
                        }
                        None => None,
                    }
                }
            },
        };
        breakage.map(|breakage| evaluated.breakage.set(breakage));
    }
    if is_news {
        repo.cache.store(CACHE_NAME, &cached);
    }
    Ok(())
}

fn cache_key(text: &str, premise: &Condition, files: &Files<'_>, tip: Oid) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(text.as_bytes());
    let deciding = files.indexed_paths().into_iter().filter(|path| premise.kind().reads(path));
    deciding
        .filter_map(|path| files.fingerprint(path))
        .for_each(|contents| hasher.update(&contents.to_le_bytes()));
    // With no manifest to tell, a path may have come back and gone again since the search.
    if !files.indexed_paths().iter().any(|path| premise.kind().reads(path)) {
        hasher.update(tip.as_bytes());
    }
    hasher.digest128()
}

struct Finder<'a> {
    loader: &'a Loader<'a>,
    records: &'a [Arc<Record>],
    commits: Commits<'a>,
}

impl Finder<'_> {
    /// `None` where an old commit cannot be read: its name is a courtesy, and no verdict needs it.
    fn evaluate(&self, premise: &Condition, files: &Files<'_>) -> Option<PremiseStatus> {
        Evaluator::new(files, &self.loader.config, &self.commits)
            .knowing(self.records, &self.loader.published.issues)
            .evaluate(premise)
            .ok()
    }

    fn is_broken(&self, premise: &Condition, files: &Files<'_>) -> bool {
        self.evaluate(premise, files).is_some_and(|status| status.state == PremiseState::Broken)
    }

    /// The newest commit at which the premise is broken, although it held in all its parents.
    fn search(&self, premise: &Condition, tip: Oid, files: &Files<'_>) -> Result<Option<Breakage>> {
        let repo = &self.loader.engine.repo;
        let broke = |commit: &Commit| {
            let id = repo.id(&commit.id).ok()?;
            let here = files.at(id).ok().filter(|here| self.is_broken(premise, here))?;
            let parents = repo
                .parents(id)
                .ok()?
                .into_iter()
                .map(|parent| self.evaluate(premise, &here.at(parent).ok()?));
            let held: Vec<PremiseStatus> = parents
                .map(|status| status.filter(|status| status.state != PremiseState::Broken))
                .collect::<Option<_>>()?;
            Some(Breakage {
                commit: Some(commit.clone()),
                was: held.into_iter().next()?.value,
                became: self.evaluate(premise, &here)?.value,
            })
        };
        // Exact paths let git skip whole trees; the pattern is for a file that is gone.

        let present = files.indexed_paths().into_iter().filter(|path| premise.kind().reads(path));
        let exact: Vec<String> = present.take(200).map(|path| format!(":(literal){path}")).collect();
        let anywhere = premise.kind().pathspecs(&premise.terms);
        let (tip, limit) = (tip.to_string(), format!("--max-count={MOST_COMMITS}"));
        let mut found = None;
        for paths in [exact, anywhere].iter().filter(|paths| !paths.is_empty()) {
            let arguments: Vec<&str> =
                [limit.as_str(), &tip, "--"].into_iter().chain(paths.iter().map(String::as_str)).collect();
            if found.is_none() {
                repo.each_commit(&arguments, |commit| {
                    found = broke(&commit);
                    found.is_none()
                })?;
            }
        }
        Ok(found)
    }
}
