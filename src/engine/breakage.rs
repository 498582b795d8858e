//! Says how each broken premise broke, and remembers what it took a search to find.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

use super::bisect::Search;
use super::loader::{Loader, RepoState};
use crate::git::{Files, Oid, Snapshot};
use crate::graph::{EvaluatedPremise, Graph};
use crate::model::{Condition, NodeId, PremiseState, PremiseStatus};
use crate::premises::{Breakage, Evaluator};
use crate::records::paths;
use crate::util::error::Result;

const CACHE_NAME: &str = "breakages";
const MOST_CACHED: usize = 1000;
/// Each search walks the history. Past this many, a premise is reported without the commit that broke it.
const MOST_SEARCHES: usize = 50;

/// The commit that a search started from, and what it found.
type Searched = (String, Option<Breakage>);

/// Fills in how the premises behind `nodes` broke.
pub fn find(loader: &Loader<'_>, state: &RepoState<'_>, graph: &Graph, nodes: &[NodeId]) -> Result<()> {
    let causes: BTreeSet<NodeId> = nodes.iter().filter_map(|node| Some(graph.stale(*node)?.cause)).collect();
    let premises: Vec<_> = causes
        .iter()
        .filter_map(|cause| Some((graph.id(*cause), graph.nodes[*cause].evaluated()?)))
        .collect();
    if premises.is_empty() {
        return Ok(());
    }
    let (repo, commits) = (&loader.engine.repo, loader.commits(state));
    let tips = state.tips.iter().map(|tip| repo.files_at(Some(*tip))).collect::<Result<Vec<_>>>()?;
    let evaluator = |files| {
        Evaluator::new(files, &loader.config, &commits)
            .knowing(paths(&graph.records), &loader.published.issues)
    };
    let now = evaluator(&state.files);
    let conditions = Vec::from_iter(premises.iter().map(|(_, evaluated)| &evaluated.condition));
    let mut at_tips =
        Vec::from_iter(tips.iter().map(|files| evaluator(files).evaluate_all(&conditions).into_iter()));
    let mut cached: HashMap<u128, Searched> = repo
        .cache
        .load(CACHE_NAME)
        .filter(|cached: &HashMap<_, _>| cached.len() < MOST_CACHED)
        .unwrap_or_default();
    let mut seeds = HashMap::new();
    // Premises that the same files decide share one search.
    let mut unsearched: BTreeMap<_, Vec<(u128, &EvaluatedPremise)>> = BTreeMap::new();

    for (text, evaluated) in premises {
        let premise = &evaluated.condition;
        let pathspecs = premise.kind().pathspecs(&premise.terms);
        let at_tips = Vec::from_iter(at_tips.iter_mut().map(|statuses| statuses.next()?.ok()));
        let is_broken = |at: &Option<PremiseStatus>| {
            at.as_ref().is_some_and(|status| status.state == PremiseState::Broken)
        };
        let breakage = if pathspecs.is_empty() {
            premise.kind().breakage(&premise.terms, &now)
        } else if let Some(position) = at_tips.iter().position(is_broken) {
            let tip = state.tips[position];
            let seed = *seeds
                .entry((position, premise.kind))
                .or_insert_with(|| deciding_files(premise, &tips[position], tip));
            let key = xxh3_128_with_seed(text.as_bytes(), seed);
            let still_counts = |(searched, found): &&Searched| {
                found
                    .as_ref()
                    .and_then(|found| found.commit.as_ref())
                    .map_or(*searched == tip.to_string(), |commit| state.history.contains(&commit.id))
            };
            // Cached searches count towards the limit too, or each run would name more commits than the last.
            let search = (position, premise.kind, &premise.terms.folder, pathspecs);
            if unsearched.len() == MOST_SEARCHES && !unsearched.contains_key(&search) {
                continue;
            }
            let (group, known) =
                (unsearched.entry(search).or_default(), cached.get(&key).filter(still_counts));
            group.extend(known.is_none().then_some((key, evaluated)));
            known.and_then(|(_, found)| found.clone())
        } else {
            let held = at_tips.into_iter().next().flatten();
            held.map(|held| Breakage {
                commit: None,
                was: held.value,
                held_in: Some(held.source),
                became: evaluated.status.value.clone(),
            })
        };
        breakage.into_iter().for_each(|breakage| drop(evaluated.breakage.set(breakage)));
    }

    unsearched.retain(|_, group| !group.is_empty());
    for ((position, _, folder, _), group) in &unsearched {
        let (tip, premises) =
            (state.tips[*position], group.iter().map(|(_, evaluated)| &evaluated.condition).collect());
        let mut found = Search { known: &now, files: &tips[*position], repo, premises, folder }.run(tip)?;
        for (premise, (key, evaluated)) in group.iter().enumerate() {
            let breakage = found.remove(&premise);
            cached.insert(*key, (tip.to_string(), breakage.clone()));
            breakage.into_iter().for_each(|breakage| drop(evaluated.breakage.set(breakage)));
        }
    }
    if !unsearched.is_empty() {
        repo.cache.store(CACHE_NAME, &cached);
    }
    Ok(())
}

/// A hash of the files that decide premises of this kind.
fn deciding_files(premise: &Condition, files: &Files<'_>, tip: Oid) -> u64 {
    let mut hasher = Xxh3::new();
    let deciding: Vec<&str> =
        files.indexed_paths().into_iter().filter(|path| premise.kind().reads(path)).collect();
    deciding
        .iter()
        .filter_map(|path| files.fingerprint(path))
        .for_each(|contents| hasher.update(&contents.to_le_bytes()));
    // A premise with no manifest, such as a path, may have broken again since, so its answer holds for one tip only.
    if deciding.is_empty() {
        hasher.update(tip.as_bytes());
    }
    hasher.digest()
}
