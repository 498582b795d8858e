//! Finds the `reviewed` entries that were committed before their cause applied. They do not count, since nobody
//! can review what has not happened yet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::loader::{Loader, RepoState};
use crate::git::{Content, Files, Oid};
use crate::graph::Graph;
use crate::model::{NodeId, RECORDS_FILE};
use crate::premises::Evaluator;
use crate::records::{Record, beside};
use crate::util::encoding::decode_lines;
use crate::util::error::Result;

const CACHE_NAME: &str = "reviews";
const MOST_CACHED: usize = 64;

/// The keys of the entries that a commit has, each with whether it came too early.
type Dated = HashMap<u64, bool>;

/// An entry that is not committed yet is never early: it counts if its cause applies now.
pub fn mark_early(loader: &Loader<'_>, state: &RepoState<'_>, records: &mut [Arc<Record>]) -> Result<()> {
    if records.iter().all(|record| record.reviewed.is_empty() || record.depends_on.is_empty()) {
        return Ok(());
    }
    let known: Vec<(String, Dated)> = loader.engine.repo.history_cache.load(CACHE_NAME).unwrap_or_default();
    let mut dater = Dater { loader, state, known, last_files: None };
    let mut early = HashSet::new();
    for tip in &state.tips {
        early.extend(dater.at(*tip)?.into_iter().filter_map(|(key, is_early)| is_early.then_some(key)));
    }
    let has_early =
        |record: &&mut Arc<Record>| record.reviewed.iter().any(|entry| early.contains(&entry.key));
    for record in records.iter_mut().filter(has_early) {
        Arc::make_mut(record)
            .reviewed
            .iter_mut()
            .for_each(|entry| entry.is_early = early.contains(&entry.key));
    }
    Ok(())
}

struct Dater<'a, 'r> {
    loader: &'a Loader<'r>,
    state: &'a RepoState<'a>,
    /// By commit, the latest last.
    known: Vec<(String, Dated)>,
    /// The files of the last commit that was read. Those of the next are quickly found from them.
    last_files: Option<Files<'r>>,
}

impl Dater<'_, '_> {
    fn known(&self, commit: &str) -> Option<&Dated> {
        self.known.iter().find(|(known, _)| known == commit).map(|(_, dated)| dated)
    }

    fn at(&mut self, tip: Oid) -> Result<Dated> {
        if let Some(dated) = self.known(&tip.to_string()) {
            return Ok(dated.clone());
        }
        let dated = self.trace(tip)?;
        self.known.drain(..self.known.len().saturating_sub(MOST_CACHED));
        self.known.push((tip.to_string(), dated.clone()));
        self.loader.engine.repo.history_cache.store(CACHE_NAME, &self.known);
        Ok(dated)
    }

    /// Follows each entry down the parents that have it, to the commit that added it.
    fn trace(&mut self, tip: Oid) -> Result<Dated> {
        let repo = &self.loader.engine.repo;
        let keys_in = |file: &Option<Content>| -> Result<HashSet<u64>> {
            let bytes = file.as_ref().map_or(Ok(None), |content| repo.read(content))?;
            Ok(beside::review_keys(&bytes.map(decode_lines).unwrap_or_default()))
        };
        let file = repo.content_at(tip, RECORDS_FILE)?;
        let (mut dated, mut pending) = (Dated::new(), vec![(tip, keys_in(&file)?, file)]);
        while let Some((commit, mut keys, file)) = pending.pop() {
            if let Some(known) = self.known(&commit.to_string()) {
                dated.extend(keys.iter().filter_map(|key| Some((*key, *known.get(key)?))));
                continue;
            }
            let parents = repo.parents(commit)?.into_iter().filter(|parent| repo.has_object(*parent));
            for parent in parents {
                let earlier = repo.content_at(parent, RECORDS_FILE)?;
                let inherited = match earlier == file {
                    true => std::mem::take(&mut keys),
                    false => keys_in(&earlier)?.into_iter().filter(|key| keys.remove(key)).collect(),
                };
                pending.extend((!inherited.is_empty()).then_some((parent, inherited, earlier)));
            }
            if !keys.is_empty() {
                let timely = self.timely(commit, &keys)?;
                dated.extend(keys.into_iter().map(|key| (key, !timely.contains(&key))));
            }
        }
        Ok(dated)
    }

    /// Those of the entries whose cause made their record stale in the commit that added them.
    fn timely(&mut self, commit: Oid, added: &HashSet<u64>) -> Result<HashSet<u64>> {
        let (loader, repo) = (self.loader, &self.loader.engine.repo);
        let files = self.last_files.take().unwrap_or_else(|| Files::empty(repo)).at(commit)?;
        let state = RepoState { files: files.clone(), history: self.state.history.clone(), tips: Vec::new() };
        // The answer is cached, so it depends on that commit's settings and on no server.
        let loader = loader.alone_under(state.usable_config().unwrap_or_default());
        let mut records = loader.readable_records(&files).records;
        self.last_files = Some(files);
        let is_wanted = |record: &Record| record.reviewed.iter().any(|entry| added.contains(&entry.key));
        for record in records.iter_mut().filter(|record| !is_wanted(record) && !record.depends_on.is_empty())
        {
            Arc::make_mut(record).depends_on.retain(|dependency| dependency.premise.condition().is_none());
        }
        let graph = loader.graph_of(&state, records, &loader.published, &[])?;

        let commits = loader.commits(&state);
        let evaluator = Evaluator::new(&state.files, &loader.config, &commits);
        let mut timely = HashSet::new();
        for (entry, ground) in graph.decisions().flat_map(|record| graph.reviewed_links(record)) {
            // The graph was built with today's history, so a cause in a commit's message must not be later than
            // this commit.
            let had_fallen = match felled_by(&graph, ground, &evaluator) {
                Some(later) => repo.descends_from(commit, &later)?,
                None => graph.has_fallen(ground),
            };
            // A cause that only GitHub or another repository knows cannot be dated, so its entry counts.
            timely.extend((had_fallen || graph.why_unchecked(ground).is_some()).then_some(entry.key));
        }
        Ok(timely)
    }
}

/// The commit whose message retired or reverted `ground`, if one did.
fn felled_by(graph: &Graph, ground: NodeId, evaluator: &Evaluator<'_>) -> Option<String> {
    let cause = &graph.nodes[graph.stale(ground).filter(|_| graph.has_fallen(ground))?.cause];
    let reverted = || {
        let condition = &cause.evaluated()?.condition;
        condition.kind().breakage(&condition.terms, evaluator)?.commit
    };
    cause.retired_by.clone().or_else(reverted).map(|commit| commit.id)
}
